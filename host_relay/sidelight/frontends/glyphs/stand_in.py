"""What is drawn for a character that none of this computer's fonts has."""

import unicodedata

import regex
from PIL import Image, ImageDraw

# 0 to F, three pixels by five, an octal digit a row.
_HEX = (
    "75557", "26227", "71747", "71317", "55711", "74717", "74757", "71122",
    "75757", "75717", "25755", "65656", "34443", "65556", "74647", "74644",
)  # fmt: skip
_LETTER = regex.compile(
    r"(?:LATIN|GREEK|CYRILLIC) (SMALL|CAPITAL) LETTER (?:\w+ )*?(\w+)(?: WITH .*)?"
)


def latin_for(character: str) -> str | None:
    """A Latin letter that sounds like it or that it is built on: "Светни" reads "Svetni"."""
    base = unicodedata.normalize("NFKD", character)[:1]
    if base.isascii() and base.isalnum():
        return base
    if not (found := _LETTER.fullmatch(unicodedata.name(character, ""))):
        return None
    case, name = found.groups()
    letter: str = name[1] if name in ("EF", "EL", "EM", "EN", "ER", "ES", "IE") else name[0]
    return letter.lower() if case == "SMALL" else letter


def number_box(code: int, width: int, height: int) -> Image.Image:
    """The character's number in hex, so that two unknown characters still look different."""
    digits = f"{code & 0xFFFF:04x}"
    rows = (digits[:2], digits[2:]) if width >= 7 else (digits[2], digits[3])
    across = 4 * len(rows[0]) - 1
    ink = Image.new("L", (across, 11))
    for row, text in enumerate(rows):
        for column, digit in enumerate(text):
            for y, bits in enumerate(_HEX[int(digit, 16)]):
                for x in range(3):
                    ink.putpixel((4 * column + x, 6 * row + y), 255 * (int(bits) >> 2 - x & 1))
    scale = max(1, min((width - 1) // across, height // 11))
    ink = ink.resize((across * scale, 11 * scale), Image.Resampling.NEAREST)
    if ink.width + 5 > width or ink.height + 4 > height:
        return ink
    box = Image.new("L", (ink.width + 4, ink.height + 4))
    ImageDraw.Draw(box).rectangle((0, 0, box.width - 1, box.height - 1), outline=140)
    box.paste(ink, (2, 2))
    return box
