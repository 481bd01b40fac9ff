"""XPT2046 resistive touch.

Checked against: LovyanGFX; Sunton. In doubt: the end points, and all of the 3.5-inch board's range:
calibrate.
"""

from machine import Pin
from micropython import const

from sidelight_fw.drivers.pins import open_spi, output
from sidelight_fw.drivers.touch import Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MEGAHERTZ = const(2)
# Each leaves the converter on, and the pen line off, until one ends in 00.
_X = const(0xD1)
_Y = const(0x91)
_Z1 = const(0xB1)
_Z2 = const(0xC1)
_REST = const(0xD0)
_LEAST_PRESSURE = const(400)


class Driver(Touch):
    def __init__(
        self, wiring: "dict[str, Any]", display: "dict[str, Any]", shared_spi: "Any"
    ) -> None:
        super().__init__(wiring, display)
        self._select = output(wiring["cs"], 1)
        self._spi = shared_spi or open_spi(wiring, _MEGAHERTZ)
        self._display_hertz = int(display["mhz"] * 1_000_000) if shared_spi else 0
        self._pen_up = Pin(wiring["irq"], Pin.IN) if "irq" in wiring else None
        self._question, self._answer = bytearray(3), bytearray(3)
        self._measure()  # a reset in mid-reading leaves the pen line off

    def read_raw(self) -> "tuple[int, int] | None":
        # Changing a shared bus's speed rebuilds it, so that waits for the pen line.
        return None if self._pen_up is not None and self._pen_up() else self._measure()

    def _sample(self) -> "tuple[int, int] | None":
        return self.read_raw()

    def _measure(self) -> "tuple[int, int] | None":
        if self._display_hertz:
            self._spi.init(baudrate=_MEGAHERTZ * 1_000_000)
        self._select(0)
        try:
            if not self._is_pressed():
                return None
            x, y = self._median(_X), self._median(_Y)
            # A finger that lifts during the reading drags it towards an edge.
            return (x, y) if self._is_pressed() and 0 < x < 4095 and 0 < y < 4095 else None
        finally:
            self._convert(_REST)
            self._select(1)
            if self._display_hertz:
                self._spi.init(baudrate=self._display_hertz)

    def _is_pressed(self) -> bool:
        return self._convert(_Z1) + 4095 - self._convert(_Z2) > _LEAST_PRESSURE

    def _median(self, channel: int) -> int:
        self._convert(channel)  # the first has not settled
        return sorted(self._convert(channel) for _ in range(5))[2]

    def _convert(self, channel: int) -> int:
        self._question[0] = channel
        self._spi.write_readinto(self._question, self._answer)
        return (self._answer[1] << 8 | self._answer[2]) >> 3 & 4095
