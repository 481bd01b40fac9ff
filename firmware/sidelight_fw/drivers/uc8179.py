"""UC8179 e-paper, with the waveforms built into its panel.

Checked against: GxEPD2 `750_GDEY075T7`; trmnl-firmware, AgentDeck and CircuitPython for pins. In
doubt: older panels lack the quick waveforms: set `full_refresh_only`.
"""

import struct

from micropython import const

from sidelight_fw.drivers.paper import Paper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sidelight_fw.drivers.paper import Bands

_RESOLUTION = const(0x61)
_WINDOW = const(0x90)
_WINDOW_IN = const(0x91)
_WINDOW_OUT = const(0x92)
_NEW_PLANE = b"\x13"
_BOTH_PLANES = b"\x10\x13"

_POWER_SETUP = "001F 0107073F3F09 0617172817"
# 5029: 1 is white, and each refresh copies the new plane to the old.
_DATA_SETUP = "1500 502907 6022 E322"
# The quick waveforms are chosen by claiming a temperature.
_SLOW_FULL = "E000 4100"
_QUICK_FULL = "E002 E55A"
_PARTIAL = "E002 E56E"
_POWER_ON = "04"
_REFRESH = "12"


class Driver(Paper):
    busy_level = 0
    power_off_script = "02"

    def _show(self, bands: "Bands", fresh: bool, full: bool) -> "Iterator[None]":
        bus, wiring = self._bus, self._wiring
        if fresh:
            bus.send_all(_POWER_SETUP)
            bus.send(_RESOLUTION, struct.pack(">HH", wiring["width"], wiring["height"]))
            bus.send_all(_DATA_SETUP)
        yield from self._load(bands, _BOTH_PLANES if fresh else _NEW_PLANE)
        bus.send_all(_SLOW_FULL if fresh or self._full_only else _QUICK_FULL if full else _PARTIAL)
        self._powered = True
        yield from self._run(_POWER_ON)
        yield from self._run(_REFRESH)
        yield from self._power_down()

    def _write(self, plane: int, x: int, y: int, width: int, height: int, data: "Any") -> None:
        send = self._bus.send
        send(_WINDOW_IN)
        send(_WINDOW, struct.pack(">HHHHB", x, x + width - 1, y, y + height - 1, 1))
        send(plane, data)
        send(_WINDOW_OUT)
