"""CST3530 capacitive touch.

Checked against: SensorLib; Hynitron's driver and owners' projects, in part. In doubt: its axes, and
whether it answers polling after a long rest.
"""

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
        self._report = bytearray(9)  # a checksum, a kind, a count and one finger
        pulse_reset(wiring.get("reset"), 200, low_ms=200)

    def _sample(self) -> "tuple[int, int] | None":
        report = self._report
        self._i2c.writeto(_ADDRESS, _READ)
        self._i2c.readfrom_into(_ADDRESS, report)
        self._i2c.writeto(_ADDRESS, _NEXT_REPORT)
        if report[2] != _POINTS:
            return self._last_report()
        if report[3] != 1:  # no finger, several, or a key
            return self._reported(None)
        if 0x55 + sum(report[4:]) != report[0] | report[1] << 8:
            return self._last_report()
        point = (report[4] | (report[7] & 15) << 8, report[5] | report[7] >> 4 << 8)
        return self._reported(point if report[8] >> 4 else None)
