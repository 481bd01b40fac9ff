"""A matrix of WS2812 LEDs, chained from the top left.

Checked against: `rroels/ulanzi_tc001_hardware`. In doubt: the safe brightness is an estimate.
"""

from machine import Pin
from neopixel import NeoPixel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BRIGHTEST = 40  # of 255; more would overheat the case and overdraw a USB port


class Driver:
    kind = "matrix"
    width = height = 0

    def __init__(self, wiring: "dict[str, Any]", spi: None) -> None:
        self._columns, self._rows, self._snake = wiring["width"], wiring["height"], wiring["snake"]
        self._chain = NeoPixel(Pin(wiring["data"], Pin.OUT), self._columns * self._rows)
        self._colors = [0] * (self._columns * self._rows)  # RGB565, in the chain's order
        self._turns = self._level = 0
        self._asleep = False
        self.flush()  # the LEDs keep their last picture through a reset

    def configure(self, turns: int, settings: "dict[str, Any]") -> None:
        self._turns = turns
        size = (self._columns, self._rows)
        self.width, self.height = size[turns & 1], size[~turns & 1]

    def write(self, x: int, y: int, width: int, height: int, data: "Any") -> None:
        for index in range(width * height):
            place = self._place(x + index % width, y + index // width)
            self._colors[place] = data[2 * index] << 8 | data[2 * index + 1]

    def flush(self) -> None:
        level = 0 if self._asleep else self._level
        chain: Any = self._chain
        for place, color in enumerate(self._colors):
            # Rounded up, so that dimming changes no hue into another.
            chain[place] = (
                ((color >> 11) * level + 30) // 31,
                ((color >> 5 & 63) * level + 62) // 63,
                ((color & 31) * level + 30) // 31,
            )
        chain.write()

    def set_brightness(self, percent: int) -> None:
        self._level = percent and max(3, percent * _BRIGHTEST // 100)
        self.flush()

    def sleep(self, asleep: bool) -> None:
        self._asleep = asleep
        self.flush()

    def _place(self, x: int, y: int) -> int:
        right, bottom = self._columns - 1, self._rows - 1
        x, y = ((x, y), (right - y, x), (right - x, bottom - y), (y, bottom - x))[self._turns]
        return int(y * self._columns + (right - x if self._snake and y & 1 else x))
