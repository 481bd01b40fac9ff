"""CST3530 capacitive touch."""

from micropython import const

from sidelight_fw.drivers.pins import pulse_reset
from sidelight_fw.drivers.touch import Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ADDRESS = const(0x58)
_READ = b"\xd0\x07\x00\x00"
_NEXT_REPORT = b"\xd0\x00\x02\xab"
_POINTS = const(0xFF)


class Driver(Touch):
    def __init__(self, wiring: "dict[str, Any]", display: "dict[str, Any]", i2c: "Any") -> None:
        super().__init__(wiring, display)
        self._i2c = i2c
        self._report = bytearray(14)  # a header, and room for a key before the first finger
        pulse_reset(wiring.get("reset"), 200, low_ms=200)

    def _sample(self) -> "tuple[int, int] | None":
        report = self._report
        self._i2c.writeto(_ADDRESS, _READ)
        self._i2c.readfrom_into(_ADDRESS, report)
        self._i2c.writeto(_ADDRESS, _NEXT_REPORT)
        if report[2] != _POINTS:
            return self._last_report()
        at = 4 + 5 * (report[3] >> 4)
        if not report[3] & 15 or at >= len(report) or not report[at + 4] >> 4:
            return self._reported(None)
        high = report[at + 3]
        return self._reported((report[at] | (high & 15) << 8, report[at + 1] | high >> 4 << 8))
