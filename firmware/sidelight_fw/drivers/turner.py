"""Turning a one-bit picture, eight rows at a time, for chips that cannot."""

from framebuf import MONO_HLSB, MONO_VLSB, FrameBuffer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def _backwards(byte: int) -> int:
    return sum((byte >> bit & 1) << 7 - bit for bit in range(8))


class Turner:
    """`width` and `height` are the panel's own."""

    def __init__(self, width: int, height: int, turns: int) -> None:
        self._width, self._height, self._turns = width, height, turns
        self._across = height if turns & 1 else width
        self._columns = bytearray(self._across)
        self._flipped = bytearray(self._across)
        self._backwards = bytes(map(_backwards, range(256))) if turns >= 2 else b""

    def pieces(self, y: int, rows: int, data: "Any") -> "Iterator[tuple[int, int, int, int, Any]]":
        """A band of the turned picture as the panel's own windows: x, y, width, height, data."""
        width, height, across = self._width, self._height, self._across
        stride = (across + 7) // 8
        for row in range(0, rows, 8):
            count = min(8, rows - row)
            piece = data[row * stride : (row + count) * stride]
            if self._turns == 2:
                yield 0, height - y - row - count, width, count, self._flip(piece)
                continue
            # A vertical byte is eight rows of one column: one row of the panel's own.
            source: Any = (piece, across, count, MONO_HLSB)
            FrameBuffer(self._columns, across, 8, MONO_VLSB).blit(source, 0, 0)
            if self._turns == 1:
                yield width - 8 - y - row, 0, 8, height, self._columns
            else:
                yield y + row, 0, 8, height, self._flip(self._columns)

    def _flip(self, data: "Any") -> memoryview:
        """Half a turn is every bit in reverse order."""
        flipped, backwards, place = self._flipped, self._backwards, len(data)
        for byte in data:
            place -= 1
            flipped[place] = backwards[byte]
        return memoryview(flipped)[: len(data)]
