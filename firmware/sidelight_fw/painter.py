"""Strokes to pixels, one band at a time, with nothing allocated for a glyph."""

from framebuf import GS2_HMSB, MONO_HLSB, RGB565, FrameBuffer

from sidelight_layouts.canvas import BOX, WORDS
from sidelight_layouts.theme import BACKGROUND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sidelight_fw.glyph_store import GlyphStore
    from sidelight_layouts.canvas import Part, Stroke
    from sidelight_layouts.panel import Panel

_BAND_BYTES = 10_240
_CLEAR = 0x2000  # a colour that nothing uses, which `blit` skips


class Painter:
    """A custom stroke may use `band`, which covers `left`, `top`, `right` and `bottom`."""

    def __init__(self, panel: "Panel", glyphs: "GlyphStore") -> None:
        self._panel = panel
        self._glyphs = glyphs
        stride = (panel.width + 7) // 8
        whole = 2 * panel.width * panel.height
        self._buffer = bytearray(stride * 32 if panel.one_bit else min(whole, _BAND_BYTES))
        self._source: list[Any] = [memoryview(glyphs.record)[5:], 0, 0, 0]
        self._source[3] = MONO_HLSB if panel.one_bit else GS2_HMSB
        self._inks = [self._blend(color, color, 3) for color in panel.colors]
        self._palettes: dict[int, FrameBuffer] = {}
        self._corners: dict[int, list[FrameBuffer]] = {}
        self.left = self.top = self.right = self.bottom = 0

    def forget(self) -> None:
        self._palettes.clear()
        self._corners.clear()

    def bands(
        self, parts: "list[Part]", top: int, bottom: int, left: int, right: int
    ) -> "Iterator[tuple[int, int, memoryview]]":
        """Paint a rectangle, yielding each band's y, rows and bytes."""
        one_bit, width = self._panel.one_bit, right - left
        stride = (width + 7) // 8 if one_bit else 2 * width
        most = len(self._buffer) // stride
        self.left, self.right = left, right
        while top < bottom:
            end = min(bottom, top + most)
            strokes = []
            for part in parts:
                if part.top < end and part.bottom > top:
                    for stroke in part.strokes:
                        if stroke[0] < end and stroke[1] > top and stroke[2] <= right:
                            strokes.append(stroke)
            if end < bottom and not one_bit:
                end = _between_lines(strokes, top, end)
            self.top, self.bottom = top, end
            self.band = FrameBuffer(
                self._buffer, width, end - top, MONO_HLSB if one_bit else RGB565
            )
            self.band.fill(self._inks[BACKGROUND])
            for stroke in strokes:
                if stroke[0] >= end or stroke[3] < left:
                    continue
                if stroke[4] == WORDS:
                    self._words(stroke)
                elif stroke[4] == BOX:
                    self._box(stroke)
                else:
                    stroke[7](self, stroke)
            yield top, end - top, memoryview(self._buffer)[: stride * (end - top)]
            top = end
        self._glyphs.close()

    def palette(self, color: int, ground: int) -> FrameBuffer:
        """Nothing, then a third, two thirds and all of the colour."""
        palette = self._palettes.get(color * 32 + ground)
        if palette is None:
            colors = self._panel.colors
            palette = self._palettes[color * 32 + ground] = FrameBuffer(bytearray(8), 4, 1, RGB565)
            palette.pixel(0, 0, _CLEAR)
            for level in (1, 2, 3):
                palette.pixel(level, 0, self._blend(colors[color], colors[ground], level))
        return palette

    def _words(self, stroke: "Stroke") -> None:
        y, _, x, _, _, color, ground, font, codes = stroke
        x, y = x - self.left - 1, y - self.top
        glyphs, source, palette = self._glyphs, self._source, self.palette(color, ground)
        record, find, blit = glyphs.record, glyphs.places[font].get, self.band.blit
        seek, read, latin = glyphs.block.seek, glyphs.block.readinto, isinstance(codes, bytes)
        for code in codes:
            place = find(code)
            seek(glyphs.load(font, code) if place is None else place)
            read(record)
            if code != 32:
                source[1] = record[0]
                source[2] = record[1]
                blit(source, x + record[2], y + record[3], _CLEAR, palette)
            x += record[4] if latin else font.advance(code)

    def _box(self, stroke: "Stroke") -> None:
        top, bottom, left, right, _, color, ground, radius = stroke
        band, ink, width = self.band, self._inks[color], right - left
        x, y, height = left - self.left, top - self.top, bottom - top
        band.fill_rect(x, y + radius, width, height - 2 * radius, ink)
        if radius and y + radius > 0:
            self._cap(x, y, width, radius, 0, color, ground)
        if radius and bottom - radius < self.bottom:
            self._cap(x, y + height - radius, width, radius, 2, color, ground)

    def _cap(
        self, x: int, y: int, width: int, radius: int, end: int, color: int, ground: int
    ) -> None:
        corners = self._corners.get(radius)
        if corners is None:
            corners = self._corners[radius] = _corners(radius, self._panel.one_bit)
        band, palette = self.band, self.palette(color, ground)
        band.fill_rect(x + radius, y, width - 2 * radius, radius, self._inks[color])
        band.blit(corners[end], x, y, _CLEAR, palette)
        band.blit(corners[end + 1], x + width - radius, y, _CLEAR, palette)

    def _blend(self, color: int, ground: int, thirds: int) -> int:
        if self._panel.one_bit:
            return color & 1
        red, green, blue = [
            ((color >> shift & 255) * thirds + (ground >> shift & 255) * (3 - thirds)) // 3
            for shift in (16, 8, 0)
        ]
        # `framebuf` stores the low byte first, and panels want the high one.
        return red & 0xF8 | green >> 5 | (green & 0x1C) << 11 | (blue & 0xF8) << 5


def _between_lines(strokes: "list[Stroke]", top: int, end: int) -> int:
    """End a band above text that it would cut, which would otherwise be painted twice."""
    cut = end
    for stroke in strokes:
        if stroke[4] == WORDS and stroke[1] > end and top + 3 < stroke[0] < cut:
            cut = stroke[0] if len(stroke[8]) > 3 else cut
    return cut


def _corners(radius: int, crisp: bool) -> "list[FrameBuffer]":
    """Top left, top right, bottom left and bottom right, as coverage."""
    size = (radius + 3) // 4 * radius
    corners = [FrameBuffer(bytearray(size), radius, radius, GS2_HMSB) for _ in range(4)]
    last, edge = radius - 1, 6 * radius
    for y in range(radius):
        for x in range(radius):
            distance = (6 * x + 3) ** 2 + (6 * y + 3) ** 2  # squared, in sixths of a pixel
            level = 3 * (distance < edge * edge)
            if not crisp:
                level = level // 3 + (distance < (edge - 2) ** 2) + (distance < (edge + 2) ** 2)
            corners[0].pixel(last - x, last - y, level)
            corners[1].pixel(x, last - y, level)
            corners[2].pixel(last - x, y, level)
            corners[3].pixel(x, y, level)
    return corners
