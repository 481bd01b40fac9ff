"""GT911 capacitive touch.

Checked against: ESPHome; Sunton for its axes.
"""

from machine import Pin
from micropython import const

from sidelight_fw.drivers.pins import output, pulse_reset
from sidelight_fw.drivers.touch import Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ADDRESS = const(0x5D)
_OTHER_ADDRESS = const(0x14)
_STATUS = const(0x814E)
_READY = const(0x80)


class Driver(Touch):
    def __init__(self, wiring: "dict[str, Any]", display: "dict[str, Any]", i2c: "Any") -> None:
        super().__init__(wiring, display)
        self._i2c = i2c
        self._address = _ADDRESS
        self._report = bytearray(6)
        if "reset" in wiring:
            # Its interrupt line, as it leaves reset, chooses its address.
            interrupt = output(wiring.get("irq"), 0)
            pulse_reset(wiring["reset"], 60)
            if interrupt is not None:
                interrupt.init(Pin.IN)

    def _sample(self) -> "tuple[int, int] | None":
        report = self._report
        try:
            self._i2c.readfrom_mem_into(self._address, _STATUS, report, addrsize=16)
        except OSError:  # on some boards that line is not connected
            self._address ^= _ADDRESS ^ _OTHER_ADDRESS
            raise
        if not report[0] & _READY:
            return self._last_report()
        self._i2c.writeto_mem(self._address, _STATUS, b"\x00", addrsize=16)
        point = (report[2] | report[3] << 8, report[4] | report[5] << 8)
        return self._reported(point if report[0] & 15 else None)
