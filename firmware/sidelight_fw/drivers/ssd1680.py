"""SSD1680 e-paper.

Checked against: GxEPD2 `290_BS`; Meshtastic; CircuitPython. In doubt: the partial waveform is
GxEPD2's, and Meshtastic runs another on the E290.
"""

import struct

from micropython import const

from sidelight_fw.drivers.ssd import Ssd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WAVEFORM = const(0x32)
_X_RANGE = const(0x44)
_Y_RANGE = const(0x45)
_X_CURSOR = const(0x4E)
_Y_CURSOR = const(0x4F)


def _depg0290bs_partial() -> bytearray:
    """This panel has no partial waveform of its own. The table must never go to another."""
    table = bytearray(153)
    table[1] = table[24] = table[25] = 0x40  # voltages
    table[12] = table[13] = table[37] = 0x80
    table[60], table[66], table[67], table[74] = 10, 2, 1, 1  # frames and repeats
    table[144:150] = b"\x22" * 6  # frame rate
    return table


class Driver(Ssd):
    # Border, temperature sensor, and rows that count up.
    setup_script = "3C05 1880 1103"

    def _choose_waveform(self, slow: bool, full: bool) -> str:
        if full:
            return "22F7"
        if self._wiring["tuning"] == "depg0290bs":
            self._bus.send(_WAVEFORM, _depg0290bs_partial())
            return "22CC"
        return "22FC"

    def _write(self, plane: int, x: int, y: int, width: int, height: int, data: "Any") -> None:
        send = self._bus.send
        first = (x + self._wiring["offset"][0]) // 8
        rows = struct.pack("<HH", y, y + height - 1)
        send(_X_RANGE, bytes((first, first + width // 8 - 1)))
        send(_Y_RANGE, rows)
        send(_X_CURSOR, bytes((first,)))
        send(_Y_CURSOR, rows[:2])
        send(plane, data)
