"""A chain of WS2812 LEDs, laid out in rows."""

from PIL import Image

from sidelight_sim.chips.base import Chip
from sidelight_sim.chips.panel import Panel, mirror

_USUAL_LEVEL = 40
_HOTTEST_MEAN_LEVEL = 48


class Matrix(Chip):
    def __init__(self, panel: Panel, snake: bool, complaints: list[str]) -> None:
        super().__init__("WS2812", complaints)
        self.panel = panel
        self.revision = 0
        self._snake = snake
        self._chain = bytearray(panel.width * panel.height * 3)

    @property
    def brightness(self) -> float:
        return min(1.0, max(self._chain) / _USUAL_LEVEL)

    def receive(self, data: bytes) -> None:
        size = len(self._chain)
        if len(data) != size:
            self.complain(f"a chain of {size} bytes got {len(data)}")
        self._chain[: len(data)] = data[:size]
        if sum(self._chain) > _HOTTEST_MEAN_LEVEL * size:
            self.complain("lit so brightly that it would overheat")
        self.revision += 1

    def picture(self) -> Image.Image:
        """Scaled as the eye would, so that the brightest LED is at full level."""
        green, red, blue = Image.frombytes("RGB", self.panel.size, bytes(self._chain)).split()
        image = Image.merge("RGB", (red, green, blue))
        if self._snake:
            for row in range(1, image.height, 2):
                box = (0, row, image.width, row + 1)
                image.paste(mirror(image.crop(box), columns=True, rows=False), box)
        peak = max(self._chain) or 1
        return image.point(lambda level: min(255, level * 255 // peak))
