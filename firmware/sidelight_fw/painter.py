"""Draw ops to pixels, one band at a time."""

from struct import pack

from framebuf import GS2_HMSB, MONO_HLSB, RGB565, FrameBuffer

from sidelight_layouts.canvas import (
    BACKGROUND_AT,
    BOX,
    COLOR_AT,
    CUSTOM,
    FONT_AT,
    GLYPHS,
    KIND,
    OP_BOTTOM,
    OP_DATA,
    OP_LEFT,
    OP_PAINT,
    OP_RIGHT,
    OP_STYLE,
    OP_TOP,
    ROLE,
)
from sidelight_layouts.font import GLYPH_HEIGHT, GLYPH_LEFT, GLYPH_TOP, PIXELS_AT
from sidelight_layouts.theme import BACKGROUND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sidelight_fw.glyph_store import GlyphStore
    from sidelight_layouts.canvas import DrawOp, Part
    from sidelight_layouts.panel import Panel

_ONE_BIT_ROWS = 32
_CLEAR = 0x2000  # a colour that nothing uses, which `blit` skips


class Painter:
    """A custom op may use `band`, which covers `left`, `top`, `right` and `bottom`."""

    def __init__(self, panel: "Panel", glyphs: "GlyphStore") -> None:
        self._panel = panel
        self._glyphs = glyphs
        self._source: Any = [None, 0, 0, MONO_HLSB if panel.one_bit else GS2_HMSB]
        self._inks = [self._blend(color, color, 3) for color in panel.colors]
        self._mixed: dict[int, FrameBuffer] = {}
        self._corners: dict[int, memoryview] = {}
        self._corner: Any = [None, 0, 0, GS2_HMSB]
        self._line_rows = 2 * panel.strong.height if panel.fonts else panel.height
        self.band: Any = None
        self.left = self.top = self.right = self.bottom = 0

    def forget(self) -> None:
        self._mixed.clear()
        self._corners.clear()

    def bands(
        self, parts: "list[Part]", top: int, bottom: int, left: int, right: int
    ) -> "Iterator[tuple[int, int, int, int, memoryview]]":
        """Paint a rectangle, yielding each band's x, y, width, height and bytes.

        An LCD's rectangle is cut into as few columns as let a band hold two lines of text.
        """
        one_bit, glyphs = self._panel.one_bit, self._glyphs
        while top < bottom:
            buffer = glyphs.buffer[glyphs.band_at :]
            if one_bit:
                most = min(_ONE_BIT_ROWS, len(buffer) // ((right + 7) & -8) * 8)
            else:
                pixels = len(buffer) // 2
                columns = (right - left) * self._line_rows // pixels + 1
                most = pixels // ((right - left) // columns + 2)
            end = cut = min(bottom, top + most)
            ops = []
            for part in parts:
                if part.top < end and part.bottom > top:
                    for op in part.ops:
                        if op[OP_TOP] < end and op[OP_BOTTOM] > top:
                            ops.append(op)
                            # Text that a band cuts through is painted twice.
                            if op[OP_BOTTOM] > end and top + most // 2 < op[OP_TOP] < cut:
                                is_text = op[OP_STYLE] & KIND == GLYPHS and len(op[OP_DATA]) > 1
                                cut = op[OP_TOP] if is_text else cut
            if end < bottom and not one_bit:
                end = cut
            self.top, self.bottom, rows, x = top, end, end - top, left
            while x < right:
                # An even width spares the SPI driver a copy.
                width = right - x if one_bit else min(right - x, pixels // rows & -2)
                self.left, self.right = x, x + width
                self.band = FrameBuffer(buffer, width, rows, MONO_HLSB if one_bit else RGB565)
                self._paint(ops)
                size = ((width + 7) // 8 if one_bit else 2 * width) * rows
                yield x, top, width, rows, buffer[:size]
                x += width
            top = end

    def palette(self, color: int, background: int) -> FrameBuffer:
        """Nothing, then a third, two thirds and all of the colour."""
        shades = self._mixed.get(color * 32 + background)
        if shades is None:
            ink, under = self._panel.colors[color], self._panel.colors[background]
            levels = [self._blend(ink, under, level) for level in (1, 2, 3)]
            shades = FrameBuffer(bytearray(pack("<4H", _CLEAR, *levels)), 4, 1, RGB565)
            self._mixed[color * 32 + background] = shades
        return shades

    def _paint(self, ops: "list[DrawOp]") -> None:
        """One function, since a call with this many variables takes its frame from the heap."""
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        blit, fill, inks, mixed = self.band.blit, self.band.fill_rect, self._inks, self._mixed
        source, records = self._source, self._glyphs.buffer
        self.band.fill(inks[BACKGROUND])
        for op in ops:
            if op[OP_RIGHT] < left or op[OP_LEFT] > right or op[OP_TOP] >= bottom:
                continue
            style = op[OP_STYLE]
            if style == CUSTOM:
                op[OP_PAINT](self, op)
                continue
            x, y, color = op[OP_LEFT] - left, op[OP_TOP] - top, style >> COLOR_AT & ROLE
            if style & KIND == BOX:
                width, height = op[OP_RIGHT] - op[OP_LEFT], op[OP_BOTTOM] - op[OP_TOP]
                radius = op[OP_DATA]
                if not radius or (y + radius <= 0 and op[OP_BOTTOM] - radius >= bottom):
                    fill(x, y, width, height, inks[color])
                    continue
            background = style >> BACKGROUND_AT & ROLE
            palette = mixed.get(color * 32 + background) or self.palette(color, background)
            if style & KIND == BOX:
                fill(x, y + radius, width, height - 2 * radius, inks[color])
                if radius not in self._corners:
                    self._corners[radius] = _corners(radius, self._panel.one_bit)
                corners, corner = self._corners[radius], self._corner
                size = len(corners) // 4
                corner[1] = corner[2] = radius
                for start in (0, 2 * size):
                    if -radius < y < bottom - top:
                        fill(x + radius, y, width - 2 * radius, radius, inks[color])
                        corner[0] = corners[start:]
                        blit(corner, x, y, _CLEAR, palette)
                        corner[0] = corners[start + size :]
                        blit(corner, x + width - radius, y, _CLEAR, palette)
                    y += height - radius
                continue
            font, x, width = self._panel.fonts[style >> FONT_AT], x - 1, right - left
            places, advances = self._glyphs.places[font], font.advances
            for code in op[OP_DATA]:
                after = x + (advances[code] if code < 256 else font.advance(code))
                if after > -2 and code != 32:
                    at = places[code] if code in places else self._glyphs.load(font, code)
                    source[0] = records[at + PIXELS_AT :]
                    source[1] = records[at]
                    source[2] = records[at + GLYPH_HEIGHT]
                    across, down = records[at + GLYPH_LEFT], records[at + GLYPH_TOP]
                    blit(source, x + across, y + down, _CLEAR, palette)
                    if after >= width:
                        break
                x = after

    def _blend(self, color: int, background: int, thirds: int) -> int:
        if self._panel.one_bit:
            return color & 1
        red, green, blue = [
            ((color >> shift & 255) * thirds + (background >> shift & 255) * (3 - thirds)) // 3
            for shift in (16, 8, 0)
        ]
        # `framebuf` stores the low byte first, and panels want the high one.
        return red & 0xF8 | green >> 5 | (green & 0x1C) << 11 | (blue & 0xF8) << 5


def _corners(radius: int, crisp: bool) -> memoryview:
    """Top left, top right, bottom left and bottom right, one under another, as coverage."""
    corners = bytearray((radius + 3) // 4 * radius * 4)
    pixel = FrameBuffer(corners, radius, 4 * radius, GS2_HMSB).pixel
    last, edge = radius - 1, 6 * radius
    for y in range(radius):
        for x in range(radius):
            distance = (6 * x + 3) ** 2 + (6 * y + 3) ** 2  # squared, in sixths of a pixel
            level = 3 * (distance < edge * edge)
            if not crisp:
                level = level // 3 + (distance < (edge - 2) ** 2) + (distance < (edge + 2) ** 2)
            pixel(last - x, last - y, level)
            pixel(x, radius + last - y, level)
            pixel(last - x, 2 * radius + y, level)
            pixel(x, 3 * radius + y, level)
    return memoryview(corners)
