"""A simulated board as its user has it: a panel, a few controls, a USB cable and radios."""

import json
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from PIL import Image

from sidelight.boards.schema import Board, Role
from sidelight_sim.cable import make_cable
from sidelight_sim.chip import Chip
from sidelight_sim.interpreter import Interpreter, compile_standins, install_firmware
from sidelight_sim.processor import Processor
from sidelight_sim.wiretap import Wiretap

Point = tuple[int, int]
# Hears each run of bytes on the cable, and whether the board sent it.
Listener = Callable[[bytes, bool], None]

TAP_SECONDS = 0.08


class Device:
    """Runs inside a `with` block.

    Without a `root`, its files are the firmware in a scratch folder. A given `root` is used as it
    is, empty or not, and outlives the board. `settings` are stored on it before it starts.
    If it is not `plugged` in, it starts on a battery.
    """

    def __init__(
        self,
        board: Board,
        interpreter: Interpreter | None = None,
        *,
        root: Path | None = None,
        settings: dict[str, object] | None = None,
        serial: int | None = None,
        over_socket: bool = False,
        plugged: bool = True,
    ) -> None:
        self.board = board
        self.is_patient = True  # whether input waits for the firmware: see UserInput
        self.wiretaps = [Wiretap()]  # on the cable, and on any radio
        self.listeners: list[Listener] = [self.wiretaps[0]]
        self._interpreter = interpreter or Interpreter()
        self._scratch = Path(tempfile.mkdtemp(prefix="sidelight-"))
        self._bare = root is not None
        self._settings = settings or {}
        self.root = (root or self._scratch / "flash").absolute()
        # A pty that is not there yet cannot be shown to a relay as a simulator's.
        self._cable = make_cable(self._scratch, over_socket or not plugged)
        self.port = self._cable.name
        self.plugged = plugged
        serial = secrets.randbits(24) if serial is None else serial
        self.chip = Chip(board, self._interpreter, serial, self._transmit)
        self.circuit, self.air = self.chip.circuit, self.chip.air
        self._closing = False
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        try:
            self._fill_root()
            compiled = self._interpreter.micropython
            rom = compile_standins(self._scratch / "rom") if compiled else None
            if self.plugged:
                self._cable.plug()
        except BaseException:
            self.clear_up()
            raise
        self._threads = [
            threading.Thread(
                target=Processor(self.chip).run, args=(self.root, rom), name="board", daemon=True
            ),
            threading.Thread(target=self._receive, name="cable", daemon=True),
        ]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self.chip.restart(powered=False, for_good=True)
        for thread in self._threads:
            thread.join()
        self.clear_up()

    @property
    def now(self) -> float:
        """Seconds on the board's clock, which goes on across resets."""
        return self.chip.clock.now

    @property
    def busy(self) -> bool:
        """Whether e-paper is refreshing."""
        with self.chip.lock:
            return self.circuit.busy(self.now)

    @property
    def progress(self) -> int | None:
        """A count of what it has been sent to show, or None while any of that is under way."""
        with self.chip.lock:
            wiretap = max(self.wiretaps, key=lambda wiretap: wiretap.last_heard)
            return wiretap.changes if wiretap.is_quiet and not self.busy else None

    @property
    def problems(self) -> list[str]:
        """The firmware's exceptions and oversized buffers, and the chips' complaints."""
        with self.chip.lock:
            self.circuit.busy(self.now)  # some complaints come only with time
            return [*self.chip.faults, *self.circuit.complaints]

    def picture(self, ghosts: bool = False) -> Image.Image:
        """The panel this instant, which may be half painted."""
        with self.chip.lock:
            return self.circuit.picture(self.now, ghosts=ghosts)

    def still_picture(self, timeout: float = 30) -> Image.Image:
        """The panel when the firmware next rests."""
        taken: list[Image.Image] = []
        with self.chip.lock:
            over = self.chip.user_input.add(
                lambda: taken.append(self.circuit.picture(self.now)), 0, is_patient=True
            )
        if not over.wait(timeout):
            raise TimeoutError("The firmware never came to rest.")
        return taken[0]

    def do(
        self, action: Callable[[], object], lasts: float = 0.0, presses: bool = False
    ) -> threading.Event:
        """Queue a step behind the touches and presses so far. The event is set when it is over."""
        with self.chip.lock:
            patient = self.is_patient
            return self.chip.user_input.add(action, lasts, patient, presses and patient)

    def set_finger(self, point: Point | None, lasts: float = TAP_SECONDS) -> threading.Event:
        return self.do(lambda: self.circuit.touch(point), lasts, point is not None)

    def set_button(self, role: Role, down: bool, lasts: float = TAP_SECONDS) -> threading.Event:
        return self.do(lambda: self.circuit.press(role, down), lasts, down)

    def set_speed(self, speed: float) -> None:
        """Run the board's clock and its serial line so many times faster than real time.

        A relay beats once a real second, so above 2 the board thinks that it has gone.
        """
        with self.chip.lock:
            self.chip.clock.set_speed(speed)
            self.chip.lock.notify_all()

    def reset(self) -> None:
        self.chip.restart()

    def lose_power(self) -> None:
        """Stay off until `reset` or `plug`."""
        self.chip.restart(powered=False)

    def unplug(self, on_battery: bool = False) -> None:
        with self.chip.lock:
            is_tinyusb = self.board.mcu == "esp32s3" and self.chip.uart.native_usb
            self.chip.usb_stalls = is_tinyusb and self.plugged and on_battery
            self.plugged = False
            self._cable.unplug()
            if not on_battery:
                self.lose_power()

    def plug(self) -> None:
        with self.chip.lock:
            self.plugged, self.chip.usb_stalls = True, False
            self._cable.plug()
            if not self.chip.powered:
                self.reset()

    def clear_up(self) -> None:
        """Leaving the block does this. It is for a board that may never be started."""
        self._cable.close()
        self.air.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _fill_root(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        if not self._bare:
            install_firmware(self.root, self.board, bool(self._interpreter.micropython))
        if self._settings:
            (self.root / "sidelight").mkdir(exist_ok=True)
            (self.root / "sidelight" / "settings.json").write_text(json.dumps(self._settings))
            if isinstance(rotation := self._settings.get("rotation"), int):
                self.circuit.rotation = rotation

    def _transmit(self, data: bytes) -> None:
        for listener in self.listeners:
            listener(data, True)
        self._cable.write(data)

    def _receive(self) -> None:
        chip = self.chip
        while not self._closing:
            if chip.uart.backed_up:
                time.sleep(0.005)
                continue
            self._cable.wait()
            with chip.lock:
                if data := self._cable.read():
                    for listener in self.listeners:
                        listener(data, False)
                    chip.uart.put_on_line(data, max(chip.clock.now, chip.clock.due()))
                    chip.lock.notify_all()
