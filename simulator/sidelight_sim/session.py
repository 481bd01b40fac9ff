"""One run of `sidelight sim`: a board, what it is plugged into, and a window or none."""

import threading
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Literal

from sidelight.api.client import find_relay
from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.relay.background import in_background
from sidelight_sim.device import Device
from sidelight_sim.hosts import Host, on_desk, on_relay, wait_until_settled
from sidelight_sim.interpreter import Interpreter
from sidelight_sim.wireless import paired


@dataclass(frozen=True)
class Plan:
    board: Board
    interpreter: Interpreter = field(default_factory=Interpreter)
    settings: dict[str, object] = field(default_factory=dict)
    link: Literal["usb", "wifi", "ble"] = "usb"
    screen: str = "deck"
    demo: bool = False
    scene: str | None = None
    answers: bool = False
    headless: bool = False
    screenshot: Path | None = None
    zoom: int | None = None
    timeout: float = 60


class _Stopped(Exception):
    """The user has had enough."""


def simulate(plan: Plan, stop: threading.Event, say: Callable[[str], None]) -> None:
    with ExitStack() as stack:
        # The same name on every run, so that the settings file can speak of it.
        serial = zlib.crc32(plan.board.id.encode()) & 0xFFFFFF
        device = Device(
            plan.board,
            plan.interpreter,
            settings=plan.settings,
            serial=serial,
            plugged=plan.link == "usb",
        )
        stack.callback(device.clear_up)
        # Around the relay, which must never find the computer's own Bluetooth in its place.
        pairing = None if plan.link == "usb" else stack.enter_context(paired(device, plan.link))
        plug_into = _start_host(plan, stack)
        stack.enter_context(device)
        host = stack.enter_context(plug_into(device.port, pairing=pairing))
        if plan.headless or plan.screenshot:
            _run_headless(plan, device, host, stop, say)
        else:
            from sidelight_sim.window import Window

            Window(device, plan.zoom).run(stop)


def _start_host(plan: Plan, stack: ExitStack) -> Callable[..., AbstractContextManager[Host]]:
    if plan.scene:
        from sidelight_sim.scenes import SceneDesk

        desk = SceneDesk(
            plan.scene,
            answering=plan.answers or plan.screen == "request",
            steering=plan.screen == "actions",
        )
        return partial(on_desk, desk=desk, screen=plan.screen)
    if plan.demo:
        from sidelight_sim.demo import demo_relay

        stack.enter_context(demo_relay())
    elif not find_relay():
        from sidelight.relay.app import Options, run_relay

        use_own = not plan.screenshot and plan.link != "ble"
        options = Options(simulators_may_answer=plan.answers, use_own_displays=use_own)
        stack.enter_context(in_background(partial(run_relay, options)))
    elif plan.link == "ble":
        raise UserError(
            "A relay is already running, and it cannot reach a simulated Bluetooth adapter. Stop "
            "it, or add --demo."
        )
    elif plan.answers:
        raise UserError(
            "A relay is already running, and only it can let a simulator answer. Stop it, or "
            "start it with `sidelight run --simulator-answers` and leave the flag out here."
        )
    return partial(on_relay, find=find_relay, screen=plan.screen)


def _run_headless(
    plan: Plan, device: Device, host: Host, stop: threading.Event, say: Callable[[str], None]
) -> None:
    def check() -> None:
        if problems := device.problems:
            raise UserError("\n".join(["The simulated board failed.", *problems]).rstrip())
        if host.error:
            raise host.error
        if stop.is_set():
            raise _Stopped

    try:
        wait_until_settled(device, host, check, plan.timeout)
        if plan.screenshot:
            picture = BytesIO()
            device.still_picture(plan.timeout).save(picture, "PNG")
            check()
            _write(plan.screenshot, picture.getvalue())
            return
        say(f"A simulated {plan.board.id} is running on {device.port}")
        while True:
            stop.wait(0.25)
            check()
    except TimeoutError as error:
        raise UserError(str(error)) from error
    except _Stopped:
        if plan.screenshot:
            raise UserError("Stopped before the picture had settled.") from None


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
