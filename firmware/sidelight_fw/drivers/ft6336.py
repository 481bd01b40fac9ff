"""FT6336 capacitive touch.

Checked against: LovyanGFX; M5GFX.
"""

from micropython import const

from sidelight_fw.drivers.pins import pulse_reset
from sidelight_fw.drivers.touch import Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ADDRESS = const(0x38)
_FINGERS = const(0x02)
_LIFTED = const(1)


class Driver(Touch):
    def __init__(self, wiring: "dict[str, Any]", display: "dict[str, Any]", i2c: "Any") -> None:
        super().__init__(wiring, display)
        self._i2c = i2c
        self._report = bytearray(5)
        pulse_reset(wiring.get("reset"), 300)

    def _sample(self) -> "tuple[int, int] | None":
        report = self._report
        self._i2c.readfrom_mem_into(_ADDRESS, _FINGERS, report)
        if report[0] & 15 not in (1, 2) or report[1] >> 6 == _LIFTED:
            return None
        return (report[1] & 15) << 8 | report[2], (report[3] & 15) << 8 | report[4]
