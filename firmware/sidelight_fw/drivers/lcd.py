"""What all the LCD controllers have in common."""

import struct
import time

from micropython import const

from sidelight_fw.drivers.commands import CommandBus
from sidelight_fw.drivers.pins import pulse_reset

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SWRESET = const(0x01)
_SLPIN = const(0x10)
_SLPOUT = const(0x11)
_INVOFF = const(0x20)
_INVON = const(0x21)
_DISPOFF = const(0x28)
_DISPON = const(0x29)
_CASET = const(0x2A)
_RASET = const(0x2B)
_RAMWR = const(0x2C)
_MADCTL = const(0x36)
_COLMOD = const(0x3A)
_BGR = const(0x08)
_SETTLE_MS = const(120)  # after a reset, and between sleeping and waking

# MY 80, MX 40 and MV 20 for each quarter turn.
_TURNS = b"\x00\x60\xc0\xa0"
_MIRRORED_TURNS = b"\x40\x20\x80\xe0"


class Lcd:
    kind = "lcd"
    width = height = 0

    def __init__(self, wiring: "dict[str, Any]", spi: "Any") -> None:
        self._wiring = wiring
        self._bus = bus = CommandBus(wiring, spi)
        self._range = bytearray(4)
        self._left = self._top = self._columns = self._rows = 0
        if "reset" in wiring:
            pulse_reset(wiring["reset"], _SETTLE_MS)
        else:
            bus.send(_SWRESET)
            time.sleep_ms(_SETTLE_MS)
        bus.send_all(self.setup(wiring["tuning"]))
        bus.send(_COLMOD, b"\x55")
        self.sleep(False)

    def setup(self, tuning: str) -> str:
        """The chip's own commands, for `CommandBus.send_all`."""
        raise NotImplementedError

    def configure(self, turns: int, settings: "dict[str, Any]") -> None:
        wiring = self._wiring
        width, height = wiring["width"], wiring["height"]
        self.width, self.height = (height, width) if turns & 1 else (width, height)
        # The memory that lies outside the panel on each side turns with the picture.
        margins = wiring["margins"]
        self._left, self._top = margins[turns], margins[(turns + 1) % 4]
        self._columns = self._rows = 0
        order = _BGR if settings.get("color_order", wiring["color_order"]) == "bgr" else 0
        scan = (_MIRRORED_TURNS if wiring["mirrored"] else _TURNS)[turns]
        self._bus.send(_MADCTL, bytes((scan | order,)))
        self._bus.send(_INVON if settings.get("invert", wiring["invert"]) else _INVOFF)

    def write(self, x: int, y: int, width: int, height: int, data: "Any") -> None:
        send, span = self._bus.send, self._range
        x += self._left
        y += self._top
        if x << 12 | width != self._columns:  # a command takes as long as a thousand pixels
            self._columns = x << 12 | width
            struct.pack_into(">HH", span, 0, x, x + width - 1)
            send(_CASET, span)
        if y << 12 | height != self._rows:
            self._rows = y << 12 | height
            struct.pack_into(">HH", span, 0, y, y + height - 1)
            send(_RASET, span)
        send(_RAMWR, data)

    def sleep(self, asleep: bool) -> None:
        if asleep:
            self._bus.send(_DISPOFF)
        self._bus.send(_SLPIN if asleep else _SLPOUT)
        time.sleep_ms(_SETTLE_MS)
        if not asleep:
            self._bus.send(_DISPON)
