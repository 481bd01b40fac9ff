"""Bake layouts/sidelight_layouts/fonts/*.font. Run it after changing a face, a size or a mark.

apt install fonts-inter fonts-jetbrains-mono fonts-dejavu-core
python scripts/bake_fonts.py [FOLDER WITH THOSE FONTS]
"""

import io
import re
import struct
import sys
from math import ceil
from pathlib import Path

from bake_marks import MARKS, mark
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from sidelight.frontends.glyphs.record import record
from sidelight_layouts import font as layout
from sidelight_layouts.style import font_names

_SOURCES = {
    "sans": "Inter-Medium.otf",
    "bold": "Inter-Bold.otf",
    "mono": "JetBrainsMono-Regular.ttf",
    "ink": "Inter-Medium.otf",
    "inkbold": "Inter-Bold.otf",
    "inkmono": "JetBrainsMono-Medium.ttf",
}
# Without grey, small type is only legible from outlines that were hinted for it.
_HINTED = {
    "ink": "DejaVuSans.ttf",
    "inkbold": "DejaVuSans-Bold.ttf",
    "inkmono": "DejaVuSansMono.ttf",
}
_HINTED_BELOW = 16
_LATIN_1_ONLY_FROM = 28  # the largest faces leave rarer letters to the relay


class Face:
    def __init__(self, name: str, folder: Path) -> None:
        family, size = re.findall(r"[a-z]+|\d+", name)
        self.size = int(size)
        self.bits = 1 if family.startswith("ink") else 2
        self._mode = "1" if self.bits == 1 else "L"
        sources = _HINTED if self.bits == 1 and self.size < _HINTED_BELOW else _SOURCES
        outlines = TTFont(next(folder.rglob(sources[family])))
        self._known = set(outlines.getBestCmap())
        self._tabular = family in ("sans", "ink") and sources is _SOURCES
        if self._tabular:
            _use_tabular_digits(outlines)
        file = io.BytesIO()
        outlines.save(file)
        file.seek(0)
        self._font = ImageFont.truetype(file, self.size, layout_engine=ImageFont.Layout.BASIC)
        self.cap = self._reach("H")[0]
        self.ascent = max(self._reach("É")[0], self._reach("(")[0])
        self.height = self.ascent + self._reach("gyp_(|")[1]

    def advance(self, character: str) -> int:
        shown = character if ord(character) in self._known else "n"
        length = self._font.getlength(shown, self._mode)
        if self._tabular and character == " ":  # rounding down would run small words together
            return ceil(self._exact(" "))
        if self._tabular and character in "0123456789":  # their cells are wider than they need be
            return round(self._exact(character) * 0.94)
        return round(length)

    def _exact(self, character: str) -> float:
        return self._font.font_variant(size=1000).getlength(character) * self.size / 1000

    def cell(self, code: int) -> Image.Image:
        if 0 <= code - layout.MARKS < len(MARKS):
            cell = Image.new("L", (self.size + 2, self.size))
            cell.paste(mark(code - layout.MARKS, self.size), (1, 0))
            return cell
        punctuation = 0 <= code - 128 < len(layout.PUNCTUATION)
        character = layout.PUNCTUATION[code - 128] if punctuation else chr(max(code, 32))
        character = {"\xad": "-", "⋯": "…"}.get(character, character)
        cell = Image.new("L", (self.advance(character) + 2, self.height))
        if ord(character) in self._known and not 127 <= ord(character) < 160:
            self._draw(cell, character)
        else:
            box = (2, self.ascent - self.cap, cell.width - 3, self.ascent - 1)
            ImageDraw.Draw(cell).rectangle(box, outline=255, width=1 + self.size // 24)
        return cell

    def _draw(self, cell: Image.Image, character: str) -> None:
        """Ink that would leave the cell is moved in, and a tall accent pressed down."""
        ink, (x, y) = self._ink(character)
        x, y = x + 1, y + self.ascent
        if y < 0 < ink.height + y:
            ink, y = ink.resize((ink.width, ink.height + y), Image.Resampling.BOX), 0
        cell.paste(ink, (max(0, min(x, cell.width - ink.width)), y))

    def _ink(self, text: str) -> tuple[Image.Image, tuple[int, int]]:
        origin = 2 * self.size
        sheet = Image.new("L", ((len(text) + 4) * self.size, 2 * origin))
        draw = ImageDraw.Draw(sheet)
        draw.fontmode = self._mode
        draw.text((origin, origin), text, 255, self._font, anchor="ls")
        box = sheet.point(lambda value: value * (value > 38)).getbbox() or (origin,) * 4
        return sheet.crop(box), (box[0] - origin, box[1] - origin)

    def _reach(self, text: str) -> tuple[int, int]:
        ink, (_, y) = self._ink(text)
        return -y, y + ink.height


def _use_tabular_digits(outlines: TTFont) -> None:
    """So that a timer does not shiver as it ticks."""
    table = outlines["GSUB"].table
    mapping: dict[str, str] = {}
    for feature in table.FeatureList.FeatureRecord:
        if feature.FeatureTag == "tnum":
            for index in feature.Feature.LookupListIndex:
                for rule in table.LookupList.Lookup[index].SubTable:
                    mapping |= getattr(rule, "ExtSubTable", rule).mapping
    for cmap in outlines["cmap"].tables:
        for code in set(b"0123456789") & set(cmap.cmap):
            cmap.cmap[code] = mapping.get(cmap.cmap[code], cmap.cmap[code])


def bake(name: str, folder: Path) -> bytes:
    face = Face(name, folder)
    baked = 256 if face.size >= _LATIN_1_ONLY_FROM else layout.LATIN_END
    records = [record(face.cell(code), face.bits) for code in range(baked)]
    others = [*range(baked, layout.LATIN_END), *range(layout.GREEK, layout.CYRILLIC_END)]
    advances = [each[4] for each in records] + [face.advance(chr(code)) for code in others]
    head = layout.MAGIC + bytes(
        (face.size, face.height, face.ascent, face.cap, face.bits, baked // 128, *advances)
    )
    places: dict[bytes, int] = {}
    body = b""
    for each in dict.fromkeys(records):
        places[each] = len(head) + 2 * baked + len(body)
        body += each
    return head + struct.pack(f"<{baked}H", *(places[each] for each in records)) + body


def main(folder: Path) -> None:
    glasses = [(side, side, 100, kind) for side in (128, 480) for kind in ("lcd", "epaper")]
    for old in Path(layout.FOLDER).glob("*.font"):
        old.unlink()
    for name in sorted({name for glass in glasses for name in font_names(*glass)}):
        size = Path(layout.FOLDER, f"{name}.font").write_bytes(bake(name, folder))
        print(f"{name}: {size} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/fonts"))
