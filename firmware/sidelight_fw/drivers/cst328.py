"""CST328 capacitive touch.

Checked against: ESPHome; micropython-touch; BambuHelper. In doubt: ESPHome acknowledges each
report. The other two and our driver do not.
"""

from micropython import const

from sidelight_fw.drivers.pins import pulse_reset
from sidelight_fw.drivers.touch import Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ADDRESS = const(0x1A)
_REPORT = const(0xD000)
_PRESSED = const(6)


class Driver(Touch):
    def __init__(self, wiring: "dict[str, Any]", display: "dict[str, Any]", i2c: "Any") -> None:
        super().__init__(wiring, display)
        self._i2c = i2c
        self._report = bytearray(7)
        pulse_reset(wiring.get("reset"), 300)

    def _sample(self) -> "tuple[int, int] | None":
        report = self._report
        self._i2c.readfrom_mem_into(_ADDRESS, _REPORT, report, addrsize=16)
        if report[0] & 15 != _PRESSED:
            return None
        return report[1] << 4 | report[3] >> 4, report[2] << 4 | report[3] & 15
