"""Answers a board's "need" with a glyph for each character, sized to the cell it has kept."""

import threading
import unicodedata
from base64 import b64encode
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps, ImageStat

from sidelight.frontends.glyphs.host_fonts import HostFonts, font_folders
from sidelight.frontends.glyphs.record import baked_ink, record
from sidelight.frontends.glyphs.stand_in import latin_for, number_box
from sidelight_layouts.font import FOLDER, Font

_MOST_AT_ONCE = 128
_EMOJI_STRIKES = (109, 96, 64, 128)  # bitmap fonts open only at a size that they hold
Ink = tuple[Image.Image, int | None]  # coverage, and its top from the baseline unless centred


class GlyphRenderer:
    def __init__(self, folders: Iterable[Path] | None = None) -> None:
        self._fonts = HostFonts(font_folders() if folders is None else folders)
        self._lock = threading.Lock()  # displays ask from their own threads; FreeType minds
        self._glyph = lru_cache(maxsize=2048)(self._draw)

    def render(self, need: list[Any]) -> list[list[Any]]:
        """[[font name, characters], …] to [[font name, code, record, how many more], …]."""
        wanted: list[tuple[Font, str]] = []
        for entry in need[:_MOST_AT_ONCE]:
            match entry:
                case [str(name), str(characters)] if name in _baked():
                    wanted += [(_baked()[name], one) for one in characters[:_MOST_AT_ONCE]]
        wanted = wanted[:_MOST_AT_ONCE]
        with self._lock:
            return [
                [font.name, ord(character), self._glyph(font, character), len(wanted) - count]
                for count, (font, character) in enumerate(wanted, 1)
            ]

    def _draw(self, font: Font, character: str) -> str:
        width = font.advance(ord(character))
        cell = Image.new("L", (width + 2, font.height))
        if not character.isspace():
            ink, top = self._ink(font, character, width)
            size = min(ink.width, width), min(ink.height, font.height, font.size + 2)
            if size != ink.size:
                ink = ink.resize(size, Image.Resampling.LANCZOS)
                if font.bits == 1:  # a stroke that now straddles two pixels must not vanish
                    ink = ink.point(lambda value: min(255, value * 3 // 2))
            y = font.ascent + (-(font.cap + ink.height + 1) // 2 if top is None else top)
            y = max(0, min(y, font.height - ink.height))
            cell.paste(ink, (1 + (width - ink.width) // 2, y))
        return b64encode(record(cell, font.bits)).decode()

    def _ink(self, font: Font, character: str, width: int) -> Ink:
        bold = "bold" in font.name
        if unicodedata.category(character)[0] != "C":
            for path in self._fonts.having(ord(character), bold):
                ink = _from_outline(path, character, font) or _from_bitmap(path, character, font)
                if ink:
                    return ink
            if letter := latin_for(character):
                return baked_ink(font, letter)
        return number_box(ord(character), width, font.height), None


def _from_outline(path: Path, character: str, font: Font) -> Ink | None:
    face = _face(path, font.size)
    if face is None:
        return None
    sheet = Image.new("L", (4 * font.size, 4 * font.size))
    draw = ImageDraw.Draw(sheet)
    draw.fontmode = "1" if font.bits == 1 else "L"
    try:
        draw.text((font.size, 2 * font.size), character, 255, face, anchor="ls")
    except OSError:
        return None
    box = sheet.point(lambda value: value * (value > 38)).getbbox()
    return box and (sheet.crop(box), box[1] - 2 * font.size)


def _from_bitmap(path: Path, character: str, font: Font) -> Ink | None:
    """A colour emoji in one colour: its shape, less whatever stands out from its main shade."""
    face = next(filter(None, (_face(path, size) for size in _EMOJI_STRIKES)), None)
    if face is None:
        return None
    side = int(face.size)
    sheet = Image.new("RGBA", (3 * side, 3 * side))
    try:
        ImageDraw.Draw(sheet).text((side, side), character, "white", face, embedded_color=True)
    except OSError:
        return None
    if not (box := sheet.getbbox()):
        return None
    picture = sheet.crop(box)
    alpha, light = picture.getchannel("A"), picture.convert("L")
    usual = ImageStat.Stat(light, alpha).median[0]
    unlike = light.point(lambda value: max(0, min(255, 480 - 6 * abs(value - usual))))
    detailed = ImageChops.multiply(alpha, unlike)
    ink = detailed if _weight(detailed) > _weight(alpha) // 2 else alpha
    return ImageOps.contain(ink, (font.size, font.size), Image.Resampling.LANCZOS), None


def _weight(ink: Image.Image) -> int:
    return sum(level * count for level, count in enumerate(ink.histogram()))


@lru_cache(maxsize=16)
def _face(path: Path, size: int) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.FreeTypeFont(path, size, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        return None


@cache
def _baked() -> dict[str, Font]:
    return {path.stem: Font(path.stem) for path in Path(FOLDER).glob("*.font")}
