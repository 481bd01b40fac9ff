"""CST816S, T and D capacitive touch.

Checked against: ESPHome. In doubt: the boards' axes. One owner's phantom holds make us ignore the
2-inch Waveshare's centre line, so a real tap on that 1.4 mm strip is lost.
"""

from micropython import const

from sidelight_fw.drivers.pins import pulse_reset
from sidelight_fw.drivers.touch import Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ADDRESS = const(0x15)
_FINGERS = const(0x02)
_NO_AUTO_SLEEP = const(0xFE)


class Driver(Touch):
    def __init__(self, wiring: "dict[str, Any]", display: "dict[str, Any]", i2c: "Any") -> None:
        super().__init__(wiring, display)
        self._i2c = i2c
        self._report = bytearray(5)
        self._kept_awake = False
        pulse_reset(wiring.get("reset"), 60)
        self.read()

    def _sample(self) -> "tuple[int, int] | None":
        # Asleep, it answers nothing until touched: so this is tried until it takes.
        if not self._kept_awake:
            self._i2c.writeto_mem(_ADDRESS, _NO_AUTO_SLEEP, b"\x01")
            self._kept_awake = True
        report = self._report
        self._i2c.readfrom_mem_into(_ADDRESS, _FINGERS, report)
        if report[0] & 15 not in (1, 2):
            return None
        return (report[1] & 15) << 8 | report[2], (report[3] & 15) << 8 | report[4]
