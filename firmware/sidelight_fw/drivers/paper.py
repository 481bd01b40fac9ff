"""What the e-paper controllers have in common: waiting without blocking, and turning."""

import time

from machine import Pin

from sidelight_fw.drivers.commands import CommandBus
from sidelight_fw.drivers.pins import pulse_reset

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    Bands = Callable[[], Iterable[tuple[int, int, Any]]]

_LONGEST_WAIT_MS = 10_000


class Paper:
    """A chip's driver supplies `_show`, `_write` and the two attributes below."""

    kind = "epaper"
    width = height = 0
    busy_level = 1
    power_off_script = ""

    def __init__(self, wiring: "dict[str, Any]", spi: "Any") -> None:
        self._wiring = wiring
        self._bus = CommandBus(wiring, spi)
        self._busy = Pin(wiring["busy"], Pin.IN)
        self._turner: Any = None
        self._full_only = False
        self._powered = False
        self._in_step = False  # the chip is set up, and its old plane is what the panel shows
        # If the board restarted during a refresh, the high voltage is still on.
        pulse_reset(wiring["reset"], 20)

    def configure(self, turns: int, settings: "dict[str, Any]") -> None:
        width, height = self._wiring["width"], self._wiring["height"]
        self.width, self.height = (height, width) if turns & 1 else (width, height)
        self._full_only = bool(settings.get("full_refresh_only"))
        self._turner = None
        if turns:
            from sidelight_fw.drivers.turner import Turner

            self._turner = Turner(width, height, turns)

    def refresh(self, bands: "Bands", full: bool) -> "Iterator[None]":
        fresh, self._in_step = not self._in_step, False
        if fresh:
            pulse_reset(self._wiring["reset"], 20)
            yield from self._wait()
        yield from self._show(bands, fresh, full or fresh or self._full_only)
        self._in_step = True

    def power_off(self) -> None:
        """High voltage left on harms the panel for good, so this ends in a reset if it must."""
        if self._powered:
            try:
                for steps in (self._wait(), self._power_down()):
                    for _ in steps:
                        time.sleep_ms(5)
            finally:
                if self._powered:
                    pulse_reset(self._wiring["reset"], 20)
                    self._powered = False

    def _show(self, bands: "Bands", fresh: bool, full: bool) -> "Iterator[None]":
        """Load the picture, refresh and power down. `fresh` says that the chip was just reset."""
        raise NotImplementedError

    def _write(self, plane: int, x: int, y: int, width: int, height: int, data: "Any") -> None:
        raise NotImplementedError

    def _load(self, bands: "Bands", planes: bytes) -> "Iterator[None]":
        width = self._wiring["width"]
        for y, rows, data in bands():
            data = memoryview(data)[: rows * ((self.width + 7) // 8)]
            turner = self._turner
            for piece in turner.pieces(y, rows, data) if turner else [(0, y, width, rows, data)]:
                for plane in planes:
                    self._write(plane, *piece)
            yield

    def _run(self, script: str) -> "Iterator[None]":
        self._bus.send_all(script)
        yield from self._wait()

    def _power_down(self) -> "Iterator[None]":
        yield from self._run(self.power_off_script)
        self._powered = False

    def _wait(self) -> "Iterator[None]":
        time.sleep_ms(2)  # the line rises late
        began = time.ticks_ms()
        while self._busy() == self.busy_level:
            if time.ticks_diff(time.ticks_ms(), began) > _LONGEST_WAIT_MS:
                raise OSError("the e-paper stays busy: check its cable")
            yield
