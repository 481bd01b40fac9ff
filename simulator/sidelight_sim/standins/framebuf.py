"""MicroPython's `framebuf` for CPython: the part that the firmware uses, pixel for pixel."""

import struct
from collections.abc import Sequence
from typing import Any

MONO_VLSB, RGB565, MONO_HLSB, MONO_HMSB, GS2_HMSB = 0, 1, 3, 4, 5

# Where in a byte each of its pixels lies, for the formats that pack along a row.
_SHIFTS = {MONO_HLSB: (7, 6, 5, 4, 3, 2, 1, 0), MONO_HMSB: tuple(range(8)), GS2_HMSB: (0, 2, 4, 6)}
_MASKS = {MONO_HLSB: 1, MONO_HMSB: 1, GS2_HMSB: 3}
_UNPACKED = {
    format: [bytes(byte >> shift & _MASKS[format] for shift in shifts) for byte in range(256)]
    for format, shifts in _SHIFTS.items()
}
_PACKED = {
    format: {pixels: byte for byte, pixels in enumerate(table)}
    for format, table in _UNPACKED.items()
}


class FrameBuffer:
    def __init__(
        self, buffer: Any, width: int, height: int, format: int, stride: int | None = None
    ) -> None:
        stride = width if stride is None else stride
        if not (0 < width <= stride <= 0xFFFF and 0 < height <= 0xFFFF):
            raise ValueError
        if format == MONO_VLSB:
            self._pitch, needed = stride, (height - 1) // 8 * stride + width
        elif format == RGB565:
            self._pitch, needed = 2 * stride, 2 * ((height - 1) * stride + width)
        elif format in _SHIFTS:
            per_byte = len(_SHIFTS[format])
            self._pitch = -(-stride // per_byte)
            needed = (height - 1) * self._pitch - (-width // per_byte)
        else:
            raise ValueError("invalid format")
        self._buffer = memoryview(buffer).cast("B")
        if len(self._buffer) < needed:
            raise ValueError
        self._width, self._height, self._format = width, height, format

    def fill(self, color: int) -> None:
        self.fill_rect(0, 0, self._width, self._height, color)

    def fill_rect(self, x: int, y: int, width: int, height: int, color: int) -> None:
        left, right = max(0, x), min(self._width, x + width)
        if left >= right:
            return
        rows = range(max(0, y), min(self._height, y + height))
        if self._format == RGB565:
            run = struct.pack("<H", color & 0xFFFF) * (right - left)
            for row in rows:
                start = row * self._pitch + 2 * left
                self._buffer[start : start + len(run)] = run
        else:
            pixels = [self._stored(color)] * (right - left)
            for row in rows:
                self._write(left, row, pixels)

    def pixel(self, x: int, y: int, color: int | None = None) -> int | None:
        if 0 <= x < self._width and 0 <= y < self._height:
            if color is None:
                return self._read(x, y, 1)[0]
            self._write(x, y, [self._stored(color)])
        return None

    def blit(self, source: Any, x: int, y: int, key: int = -1, palette: Any = None) -> None:
        if not isinstance(source, FrameBuffer):
            source = FrameBuffer(*source)
        left, right = max(0, x), min(self._width, x + source._width)
        if left >= right:
            return
        colors = palette and palette._read(0, 0, palette._width)
        stored = colors and [self._stored(color) for color in colors]
        for row in range(max(0, y), min(self._height, y + source._height)):
            new = source._read(left - x, row - y, right - left)
            pairs = zip(new, self._read(left, row, right - left))
            if colors:
                pixels = [old if colors[new] == key else stored[new] for new, old in pairs]
            else:
                pixels = [old if new == key else self._stored(new) for new, old in pairs]
            self._write(left, row, pixels)

    def _stored(self, color: int) -> int:
        if self._format == RGB565:
            return color & 0xFFFF
        return color & 3 if self._format == GS2_HMSB else int(color != 0)

    def _read(self, x: int, y: int, count: int) -> Sequence[int]:
        if self._format == RGB565:
            return struct.unpack_from(f"<{count}H", self._buffer, y * self._pitch + 2 * x)
        if self._format == MONO_VLSB:
            start = y // 8 * self._pitch + x
            return [byte >> y % 8 & 1 for byte in self._buffer[start : start + count]]
        _, skipped, pixels = self._unpack(x, y, count)
        return pixels[skipped : skipped + count]

    def _write(self, x: int, y: int, pixels: list[int]) -> None:
        buffer, count = self._buffer, len(pixels)
        if self._format == RGB565:
            struct.pack_into(f"<{count}H", buffer, y * self._pitch + 2 * x, *pixels)
        elif self._format == MONO_VLSB:
            bit = y % 8
            for at, pixel in enumerate(pixels, y // 8 * self._pitch + x):
                buffer[at] = buffer[at] & ~(1 << bit) | pixel << bit
        else:
            start, skipped, old = self._unpack(x, y, count)
            row = old[:skipped] + bytes(pixels) + old[skipped + count :]
            per_byte, packed = len(_SHIFTS[self._format]), _PACKED[self._format]
            data = bytes([packed[row[at : at + per_byte]] for at in range(0, len(row), per_byte)])
            buffer[start : start + len(data)] = data

    def _unpack(self, x: int, y: int, count: int) -> tuple[int, int, bytes]:
        """The whole bytes that hold a run: their offset, the pixels before it, and all of them."""
        per_byte, table = len(_SHIFTS[self._format]), _UNPACKED[self._format]
        start, end = y * self._pitch + x // per_byte, y * self._pitch - (-(x + count) // per_byte)
        return start, x % per_byte, b"".join([table[byte] for byte in self._buffer[start:end]])
