"""CST226SE capacitive touch.

Checked against: ESPHome; SensorLib; LilyGo's touch example. In doubt: our driver also wants the
CST328's "pressed" code, which neither checks.
"""

from micropython import const

from sidelight_fw.drivers.pins import pulse_reset
from sidelight_fw.drivers.touch import Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ADDRESS = const(0x5A)
_REPORT = const(0x00)
_SYNC = const(0xAB)
_HOME_KEY = const(0x80)
_PRESSED = const(6)


class Driver(Touch):
    def __init__(self, wiring: "dict[str, Any]", display: "dict[str, Any]", i2c: "Any") -> None:
        super().__init__(wiring, display)
        self._i2c = i2c
        self._report = bytearray(28)
        pulse_reset(wiring.get("reset"), 100)

    def _sample(self) -> "tuple[int, int] | None":
        report = self._report
        self._i2c.readfrom_mem_into(_ADDRESS, _REPORT, report)
        if report[6] != _SYNC or report[0] == _SYNC or report[5] == _HOME_KEY:
            return None
        if not 1 <= report[5] & 0x7F <= 5:
            self._i2c.writeto_mem(_ADDRESS, _REPORT, b"\xab")
            return None
        if report[0] & 15 != _PRESSED:
            return None
        return report[1] << 4 | report[3] >> 4, report[2] << 4 | report[3] & 15
