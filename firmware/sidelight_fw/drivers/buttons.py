"""Buttons on pins of their own, or on a resistor ladder."""

import machine
from machine import Pin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BITS = {"next": 1, "select": 2, "back": 4}
_FIRST_WITHOUT_PULL = 34  # on the classic ESP32


class Buttons:
    def __init__(self, board: "dict[str, Any]") -> None:
        self._pins: list[tuple[int, Pin, bool]] = []
        self._rungs: list[tuple[int, machine.ADC, int, int]] = []
        self._last_rungs = 0
        for role, button in board["buttons"].items():
            number, pressed = button["pin"], button["active_high"]
            if "adc" in button:
                adc = machine.ADC(Pin(number), atten=machine.ADC.ATTN_11DB)
                self._rungs.append((_BITS[role], adc, button["adc"][0], button["adc"][1]))
            elif board["mcu"] == "esp32" and number >= _FIRST_WITHOUT_PULL:
                self._pins.append((_BITS[role], Pin(number, Pin.IN), pressed))
            else:
                pull = Pin.PULL_DOWN if pressed else Pin.PULL_UP
                self._pins.append((_BITS[role], Pin(number, Pin.IN, pull), pressed))
        self.count = len(board["buttons"])
        self.has_select = "select" in board["buttons"]

    def read(self) -> int:
        rungs = 0
        for bit, adc, low, high in self._rungs:
            if low <= adc.read_u16() >> 4 < high:
                rungs |= bit
        # On its way to one rung the voltage passes others, so it must be seen twice.
        bits, self._last_rungs = rungs & self._last_rungs, rungs
        for bit, pin, pressed in self._pins:
            if pin() == pressed:
                bits |= bit
        return bits
