"""SSD1677 e-paper, as wired to the XTeink X4's panel: its top row is the last in memory.

Checked against: GxEPD2 `426_GDEQ0426T82`; CircuitPython; freeink-sdk. In doubt: the factory
firmware sets another border. The button ladder has one source.
"""

import struct

from micropython import const

from sidelight_fw.drivers.ssd import Ssd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_X_RANGE = const(0x44)
_Y_RANGE = const(0x45)
_X_CURSOR = const(0x4E)
_Y_CURSOR = const(0x4F)


class Driver(Ssd):
    # Temperature sensor, booster, border, and rows that count down.
    setup_script = "1880 0CAEC7C3C080 3C01 1101"
    gate_order = 2

    def _choose_waveform(self, slow: bool, full: bool) -> str:
        if slow:
            return "214000 22F7"
        return "214000 1A5A 22D7" if full else "210000 22FC"

    def _write(self, plane: int, x: int, y: int, width: int, height: int, data: "Any") -> None:
        send = self._bus.send
        x += self._wiring["offset"][0]
        columns = struct.pack("<HH", x, x + width - 1)
        top = self._wiring["height"] - 1 - y
        rows = struct.pack("<HH", top, top - height + 1)
        send(_X_RANGE, columns)
        send(_Y_RANGE, rows)
        send(_X_CURSOR, columns[:2])
        send(_Y_CURSOR, rows[:2])
        send(plane, data)
