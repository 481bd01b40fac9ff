"""`neopixel`, which stock builds have frozen in as Python."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class NeoPixel:
    ORDER = (1, 0, 2, 3)

    def __init__(self, pin: "Any", n: int, bpp: int = 3) -> None:
        self.pin, self.n, self.bpp = pin, n, bpp
        self.buf = bytearray(n * bpp)
        pin.init(pin.OUT)

    def __len__(self) -> int:
        return self.n

    def __setitem__(self, index: int, color: tuple[int, ...]) -> None:
        for channel in range(self.bpp):
            self.buf[index * self.bpp + self.ORDER[channel]] = color[channel]

    def fill(self, color: tuple[int, ...]) -> None:
        for index in range(self.n):
            self[index] = color

    def write(self) -> None:
        __import__("machine").bitstream(self.pin, 0, (400, 850, 800, 450), self.buf)
