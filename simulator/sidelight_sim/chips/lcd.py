"""The MIPI command set that all the LCD controllers share, and the memory behind it."""

import math
import struct
from array import array
from collections import deque

from PIL import Image, ImageChops

from sidelight_sim.chips.base import SLACK, CommandChip, Size, noise
from sidelight_sim.chips.lcd_models import LCD_MODELS
from sidelight_sim.chips.panel import Panel, mirror

_SWRESET, _SLPIN, _SLPOUT, _INVOFF, _INVON = 0x01, 0x10, 0x11, 0x20, 0x21
_DISPOFF, _DISPON, _CASET, _RASET, _RAMWR = 0x28, 0x29, 0x2A, 0x2B, 0x2C
_MADCTL, _COLMOD, _RAMWRC, _DISCTRL = 0x36, 0x3A, 0x3C, 0xB6
_MY, _MX, _MV, _BGR = 0x80, 0x40, 0x20, 0x08
_GS, _SS = 0x40, 0x20
_SETTLE = 0.005
_SLEEP_GAP = 0.120


class Lcd(CommandChip):
    streams = frozenset({_RAMWR, _RAMWRC})
    spi_modes = (0, 3)

    def __init__(
        self, controller: str, panel: Panel, complaints: list[str], memory: Size | None = None
    ) -> None:
        super().__init__(controller.upper(), complaints)
        self._model = LCD_MODELS[controller]
        self.counts = self._model.counts
        self.fastest_hertz = self._model.fastest_hertz
        self.panel = panel
        self.writes: deque[tuple[int, int, int, int]] = deque(maxlen=4096)
        self._size = memory or self._model.memory
        self.power_up(-math.inf)

    def power_up(self, now: float) -> None:
        columns, rows = self._size
        self._memory = Image.frombytes("RGB", self._size, noise(columns * rows * 3, 1))
        self.restart(now)

    def restart(self, now: float) -> None:
        self.forget_command()
        self.registers = {}
        self._asleep, self._shown, self._inverting = True, False, False
        self._keys = b""
        self._vendor_set: set[int] = set()
        self._deaf_until = now + _SETTLE
        self._sleep_changed_at = self._reset_at = now
        self._window = (0, 0, *self._size)
        self._pixels_done = 0
        self._odd_bytes = b""
        self.revision += 1

    def refusal(self, command: int, now: float) -> str | None:
        if now + SLACK < self._deaf_until:
            return "came within 5 ms of a reset or of entering or leaving sleep"
        changes_sleep = command == (_SLPOUT if self._asleep else _SLPIN)
        if changes_sleep and now + SLACK < self._sleep_changed_at + _SLEEP_GAP:
            return "came within 120 ms of a reset or of entering or leaving sleep"
        if command in self._model.locked and not self._keys.endswith(self._model.key):
            return "came while the vendor registers are locked"
        if command in self._model.locked and now + SLACK < self._reset_at + self._model.loads_in:
            return "came while a reset is still loading the vendor registers"
        return None

    def execute(self, command: int, parameters: bytes, now: float) -> None:
        if command == _SWRESET:
            self.restart(now)
        elif command in (_SLPIN, _SLPOUT):
            if self._asleep != (command == _SLPIN):
                self._asleep, self._sleep_changed_at = command == _SLPIN, now
            self._deaf_until = now + _SETTLE
        elif command in (_INVOFF, _INVON):
            self._inverting = command == _INVON
        elif command in (_DISPOFF, _DISPON):
            self._shown = command == _DISPON
            if self._shown and (missing := self._model.needed - self._vendor_set):
                self.complain(f"turned on without vendor set-up {bytes(sorted(missing)).hex(' ')}")
        elif command in self._model.key_commands:
            self._keys = self._keys[-4:] + bytes([command]) + parameters
        self._vendor_set.add(command)
        if command not in (_CASET, _RASET):
            self.revision += 1

    def open_stream(self, command: int) -> None:
        if self._bytes_per_pixel() != 2:
            self.complain("pixels came before the 16-bit format was chosen with 3A")
        if command == _RAMWRC:
            return
        columns, rows = self._turned(*self._size)
        x0, x1 = struct.unpack(">HH", self.registers.get(_CASET, struct.pack(">I", columns - 1)))
        y0, y1 = struct.unpack(">HH", self.registers.get(_RASET, struct.pack(">I", rows - 1)))
        self._pixels_done = 0
        if not (x0 <= x1 < columns and y0 <= y1 < rows):
            self.complain(f"window {x0}-{x1}, {y0}-{y1} is not within its {columns}x{rows} memory")
            self._window = (0, 0, 0, 0)
            return
        self._window = (x0, y0, x1 - x0 + 1, y1 - y0 + 1)
        left, top = self._first_visible()
        self.writes.append((x0 - left, y0 - top, *self._window[2:]))

    def stream(self, data: bytes) -> None:
        x, y, width, height = self._window
        if not width:
            return
        step = self._bytes_per_pixel()
        data = self._odd_bytes + data
        count = len(data) // step
        self._odd_bytes = data[count * step :]
        if self._pixels_done + count > width * height:
            self.complain("got more pixels than the window holds")
        at = 0
        while at < count:
            row, column = divmod(self._pixels_done % (width * height), width)
            whole_rows = 0 if column else min((count - at) // width, height - row)
            size = (width, whole_rows) if whole_rows else (min(count - at, width - column), 1)
            taken = size[0] * size[1]
            self._store(x + column, y + row, _decode(data[at * step : (at + taken) * step], size))
            at += taken
            self._pixels_done += taken
        self.revision += 1

    def close_stream(self) -> None:
        if self._odd_bytes:
            self.complain("the pixel data ended in the middle of a pixel")
        self._odd_bytes = b""

    def picture(self) -> Image.Image:
        if self._asleep or not self._shown or self.in_reset:
            return Image.new("RGB", self.panel.size)
        scan = self.registers.get(_DISCTRL, b"\0\0")[1]
        seen = self.panel.view_of(mirror(self._memory, bool(scan & _SS), bool(scan & _GS)))
        if bool(self._madctl & _BGR) != self.panel.bgr:
            seen = Image.merge("RGB", seen.split()[::-1])
        return ImageChops.invert(seen) if self._inverting != self.panel.inverted else seen

    @property
    def _madctl(self) -> int:
        return self.registers.get(_MADCTL, b"\0")[0]

    def _bytes_per_pixel(self) -> int:
        return 2 if self.registers.get(_COLMOD, b"\x66")[0] & 7 == 5 else 3

    def _turned(self, x: int, y: int) -> tuple[int, int]:
        return (y, x) if self._madctl & _MV else (x, y)

    def _mirrored(self, x: int, y: int, width: int, height: int) -> tuple[int, int]:
        columns, rows = self._size
        return (
            columns - x - width if self._madctl & _MX else x,
            rows - y - height if self._madctl & _MY else y,
        )

    def _first_visible(self) -> tuple[int, int]:
        return self._turned(*self._mirrored(self.panel.left, self.panel.top, *self.panel.size))

    def _store(self, x: int, y: int, patch: Image.Image) -> None:
        if self._madctl & _MV:
            patch = patch.transpose(Image.Transpose.TRANSPOSE)
        patch = mirror(patch, bool(self._madctl & _MX), bool(self._madctl & _MY))
        self._memory.paste(patch, self._mirrored(*self._turned(x, y), *patch.size))


def _decode(data: bytes, size: Size) -> Image.Image:
    if len(data) == size[0] * size[1] * 3:
        return Image.frombytes("RGB", size, data)
    # The chip takes the high byte first, and Pillow only the low.
    pixels = array("H", data)
    pixels.byteswap()
    return Image.frombytes("RGB", size, pixels.tobytes(), "raw", "BGR;16")
