"""A board on the bench, driven by hand with byte sequences from public drivers."""

import struct

from PIL import Image, ImageDraw

from sidelight.boards.catalogue import find_board
from sidelight_sim.circuit import Circuit

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)


class Bench:
    def __init__(self, board, **options):
        self.board = find_board(board) if isinstance(board, str) else board
        self.circuit = Circuit(self.board, **options)
        self.now = 1.0
        self.at = self.board.display
        self.take_pins()

    def take_pins(self):
        at = self.at
        for pin in self.board.hold_high:
            self.out(pin, 1)
        for pin, level in ((self.board.buzzer, 0), (at.cs, 1), (at.dc, 0), (at.reset, 1)):
            if pin is not None:
                self.out(pin, level)
        if self.board.touch and self.board.touch.cs is not None:
            self.out(self.board.touch.cs, 1)
        if self.board.backlight:
            self.out(self.board.backlight.pin, 1)
        if at.sck is not None:
            self.circuit.spi_open(at.spi, int(at.mhz * 1e6), at.sck, at.mosi, at.miso, 0, 0)

    @property
    def complaints(self):
        self.circuit.busy(self.now)
        return "\n".join(self.circuit.complaints)

    def out(self, pin, level):
        self.circuit.pin_write(pin, level, self.now)
        self.circuit.pin_mode(pin, "out", None, self.now)

    def pulse(self, pin, then=0.02):
        self.out(pin, 0)
        self.now += 0.01
        self.out(pin, 1)
        self.now += then

    def send(self, command, *pieces):
        self.circuit.pin_write(self.at.cs, 0, self.now)
        for index, data in enumerate([bytes([command]), *pieces]):
            self.circuit.pin_write(self.at.dc, index > 0, self.now)
            self.circuit.spi_transfer(self.at.spi, data, self.now, False)
        self.circuit.pin_write(self.at.cs, 1, self.now)

    def run(self, script):
        """Steps parted by commas: hex bytes, "120ms", "reset", or "idle" to wait on BUSY."""
        for step in script.replace("\n", ",").split(","):
            step = step.strip()
            if step == "reset":
                self.pulse(self.at.reset)
            elif step == "idle":
                self.wait_until_idle()
            elif step.endswith("ms"):
                self.now += int(step[:-2]) / 1000
            elif step:
                data = bytes.fromhex(step)
                self.send(data[0], *filter(None, [data[1:]]))

    def wait_until_idle(self):
        busy_level = 0 if self.at.chip == "uc8179" else 1
        for _ in range(1000):
            self.now += 0.01
            if self.circuit.pin_read(self.at.busy, self.now) != busy_level:
                return
        raise TimeoutError

    def window(self, x, y, width, height):
        self.send(0x2A, struct.pack(">HH", x, x + width - 1))
        self.send(0x2B, struct.pack(">HH", y, y + height - 1))

    def picture(self, **options):
        return self.circuit.picture(self.now, **options)

    def i2c(self, at, address, data, count=0):
        self.circuit.i2c_write(at.sda, at.scl, address, bytes.fromhex(data), self.now)
        return self.circuit.i2c_read(at.sda, at.scl, address, count, self.now) if count else None


def pattern(size):
    """A picture that every mirroring, turn, shift, negative and color swap changes."""
    width, height = size
    image = Image.new("RGB", size, WHITE)
    image.paste(RED, (0, 0, width // 2, height // 2))
    image.paste(BLUE, (width // 2, height // 2, width, height))
    image.paste(GREEN, (width // 2, 0, width - 1, height // 3))
    image.paste(BLACK, (width // 3, height // 2 + 1, width // 2 + 3, height - 1))
    return image


def ink_pattern(size):
    return pattern(size).getchannel("G").convert("1")


def within_circle(image):
    disc = Image.new("1", image.size)
    ImageDraw.Draw(disc).ellipse((0, 0, image.width - 1, image.height - 1), fill=1)
    return Image.composite(image, Image.new("RGB", image.size), disc)


def as_lit(image):
    return image.point(lambda level: level and 255)


def rgb565(image):
    """High byte first, for pictures whose channels are all or nothing."""
    red, green, blue = image.split()
    high = Image.merge("RGB", (red, green, green)).convert("L", (0xF8 / 255, 0x07 / 255, 0, 0))
    low = Image.merge("RGB", (green, blue, blue)).convert("L", (0xE0 / 255, 0x1F / 255, 0, 0))
    return Image.merge("LA", (high, low)).tobytes()


def same(one, other):
    return one.size == other.size and one.convert("RGB").tobytes() == other.convert("RGB").tobytes()
