"""What a simulated board is plugged into: a relay, or a fixed scene."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import msgspec

from sidelight.api.client import RelayClient, RelayGone
from sidelight.errors import UserError
from sidelight.frontends.board.connection import Connection
from sidelight.frontends.board.display import Display, DisplayHost
from sidelight.frontends.board.ports import Ports
from sidelight.frontends.board.radios import Radios
from sidelight.frontends.board.screens.page import Route
from sidelight.links.pairings import Pairing
from sidelight.relay.background import in_background
from sidelight_sim.device import Device

_RETRY_SECONDS = 1.0
_RESTS = 3  # turns of the firmware's loop with nothing to do; the first may have begun earlier


class Host:
    def __init__(self) -> None:
        self.is_settled: Callable[[], bool] = lambda: False  # the panel shows all there is to show
        self.error: Exception | None = None


@contextmanager
def on_desk(
    port: str, desk: DisplayHost, screen: str = "deck", pairing: Pairing | None = None
) -> Iterator[Host]:
    """Serve a desk over the relay's own links, with no relay behind it."""
    host = Host()
    displays: list[Display] = []
    host.is_settled = lambda: any(display.settled for display in displays[-1:])

    async def talk(call: Connection, _: str) -> None:
        display = Display(call, desk, Route(screen))
        displays.append(display)
        try:
            await display.run()
        except Exception as error:
            if not call.abandoned and not isinstance(error, OSError):
                host.error = error
            raise
        finally:
            displays.remove(display)

    async def serve(stop: asyncio.Event, ready: Callable[[Any], None]) -> None:
        ports = Ports([port], tuple, talk)
        radios = Radios(tuple, talk, ports.is_plugged_in)
        with radios.also([pairing] if pairing else []):
            keeping = [asyncio.create_task(links.run()) for links in (ports, radios)]
            ready(None)
            await stop.wait()
            for task in keeping:
                task.cancel()
            await asyncio.gather(*keeping, return_exceptions=True)

    with in_background(serve):
        yield host


@contextmanager
def on_relay(
    port: str,
    find: Callable[[], RelayClient | None],
    screen: str = "deck",
    pairing: Pairing | None = None,
) -> Iterator[Host]:
    """Stay attached to the relay that `find` gives, and to its successor if it restarts."""
    host, leaving = Host(), threading.Event()
    progress = {"settled": False}
    host.is_settled = lambda: progress["settled"]

    def stay() -> None:
        wish = {"port": port, "screen": screen, "pairing": msgspec.to_builtins(pairing)}
        while not leaving.is_set():
            try:
                if relay := find():
                    with suppress(RelayGone), closing(relay.stream("/v1/simulators", wish)) as news:
                        for event in news:
                            progress.update(event)
                            if leaving.is_set():
                                return
            except UserError as error:
                host.error = error
            progress["settled"] = False
            leaving.wait(_RETRY_SECONDS)

    # Not joined: it learns that it may go only from the relay's next word, once the port is gone.
    threading.Thread(target=stay, name="attachment", daemon=True).start()
    try:
        yield host
    finally:
        leaving.set()


def wait_until_settled(
    device: Device, host: Host, check: Callable[[], None], timeout: float
) -> None:
    """Until the relay has sent all, and the firmware has painted it and asks for no more.

    `check` raises if there is no point in waiting on.
    """
    deadline, progress, rests = time.monotonic() + timeout, None, 0
    while True:
        check()
        with device.chip.lock:
            latest = device.progress if host.is_settled() else None
            if latest is None or latest != progress:
                progress, rests = latest, device.chip.rests
            elif device.chip.rests - rests >= _RESTS:
                return
        if time.monotonic() > deadline:
            raise TimeoutError(f"The picture had not settled after {timeout:g} seconds.")
        time.sleep(0.02)
