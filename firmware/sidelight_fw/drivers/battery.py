"""A lithium cell's charge, estimated from its voltage.

Checked against: M5Unified (StickC Plus2); Meshtastic (E290); freeink-sdk (X4); CircuitPython for
pins. In doubt: the other ratios. With no cell, a charger's output can pass for a full one.
"""

import time

from machine import ADC, Pin

from sidelight_fw.drivers.pins import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CURVE = (3300, 3690, 3770, 3850, 4000, 4170)  # millivolts at each fifth of the charge
_PLAUSIBLE = (2900, 4350)  # anything else is an empty socket or the USB supply


def percent_at(millivolts: int) -> "int | None":
    if not _PLAUSIBLE[0] <= millivolts <= _PLAUSIBLE[1]:
        return None
    for step in range(5):
        low, high = _CURVE[step], _CURVE[step + 1]
        if millivolts < high:
            return max(0, 20 * step + 20 * (millivolts - low) // (high - low))
    return 100


class Divider:
    def __init__(self, wiring: "dict[str, Any]") -> None:
        self._adc = ADC(Pin(wiring["pin"]), atten=ADC.ATTN_11DB)
        self._ratio = wiring["divider"]
        self._enable = wiring.get("enable")
        output(self._enable, 0)

    def battery_percent(self) -> "int | None":
        output(self._enable, 1)
        time.sleep_ms(10)
        microvolts = sum(self._adc.read_uv() for _ in range(8)) // 8
        output(self._enable, 0)
        return percent_at(int(microvolts // 1000 * self._ratio))
