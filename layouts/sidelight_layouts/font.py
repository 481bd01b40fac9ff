"""A baked face's measurements. docs/reference/protocol.md describes the files.

Text is drawn from codes. A code is a character's number, except that 128 to 159 hold punctuation
and marks, so that nearly all text fits in bytes.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

FOLDER = __file__[: __file__.rfind("font.")] + "fonts/"
MAGIC = b"SLF1"
STAND_IN = 127
PUNCTUATION = "…•–—‘’“”‹›€→←−✓⋯"  # from 128
MARKS = 144  # then one for each state, and the icons
BACK, NEXT, UP, DOWN, MENU, WIFI, BLUETOOTH = range(8, 15)
LATIN_END = 0x180
# Greek and Cyrillic are drawn by the relay, in cells whose widths follow Latin's in the file.
GREEK, CYRILLIC_END = 0x370, 0x460
ADVANCES_AT = 10
# A glyph's record is its width, height, left, top and advance, and then its pixels.
GLYPH_HEIGHT, GLYPH_LEFT, GLYPH_TOP, PIXELS_AT = 1, 2, 3, 5
RECORD_BYTES = 400  # at most
INDEX_AT = ADVANCES_AT + LATIN_END + CYRILLIC_END - GREEK


class Font:
    """A line is `height` tall, with its baseline `ascent` down. A mark is a square of `size`."""

    def __init__(self, name: str, number: int = 0) -> None:
        self.name, self.number = name, number  # its place among a panel's fonts
        with self.open() as file:
            head: bytes = file.read(ADVANCES_AT)
            self.advances: bytes = file.read(256)
        if head[:4] != MAGIC:
            raise ValueError(name + " is not a font of this version")
        self.size, self.height, self.ascent, self.cap, self.bits = head[4:9]
        self.baked = head[9] * 128  # codes from here on come from the relay

    def open(self) -> "Any":
        return open(FOLDER + self.name + ".font", "rb")

    def width(self, text: str) -> int:
        codes = text.encode()
        if len(codes) != len(text):
            return self.measure(encode(text))
        width, advances = 0, self.advances
        for code in codes:
            width += advances[code]
        return width

    def fit(self, text: str, room: int) -> int:
        """How many of the characters fit."""
        return self._fit(encode(text), room)

    def centred(self, y: int, height: int) -> int:
        """Where a line starts whose capitals are in the middle of this strip."""
        return y + (height + self.cap + 1) // 2 - self.ascent

    def measure(self, codes: "Sequence[int]") -> int:
        width = 0
        if isinstance(codes, bytes):
            advances = self.advances
            for code in codes:
                width += advances[code]
        else:
            for code in codes:
                width += self.advance(code)
        return width

    def shortened(self, codes: "Sequence[int]", room: int) -> "Sequence[int]":
        """What fits before an ellipsis, which is nothing if that would stand alone."""
        end = self._fit(codes, room - self.advances[128])
        while end and codes[end - 1] in (32, 0xB7):
            end -= 1
        if not end:
            return b""
        return codes[:end] + b"\x80" if isinstance(codes, bytes) else tuple(codes[:end]) + (128,)

    def advance(self, code: int) -> int:
        """Known before a glyph arrives, so that the relay and the board agree and nothing moves."""
        if code < 256:
            return self.advances[code]
        if code < LATIN_END or GREEK <= code < CYRILLIC_END:
            if len(self.advances) == 256:
                with self.open() as file:
                    self.advances = file.read(INDEX_AT)[ADVANCES_AT:]
            return self.advances[code if code < LATIN_END else code - GREEK + LATIN_END]
        narrow = code < 0x900 or 0x1E00 <= code < 0x2100 or 0x2500 <= code < 0x25A0
        return self.advances[ord("d")] if narrow else self.size + 1

    def _fit(self, codes: "Sequence[int]", room: int) -> int:
        count, advances = 0, self.advances
        for code in codes:
            room -= advances[code] if code < 256 else self.advance(code)
            if room < 0:
                break
            count += 1
        return count


def record_size(width: int, height: int, font: Font) -> int:
    return PIXELS_AT + (width * font.bits + 7) // 8 * height


def encode(text: str) -> "Sequence[int]":
    """One code for each character: bytes where they will do, else a tuple."""
    data = text.encode()
    if len(data) != len(text):
        data = data.replace(b"\xc2\xb7", b"\xb7").replace(b"\xe2\x80\xa6", b"\x80")
    if len(data) == len(text):
        return data
    codes = _code_points(text)
    for index, code in enumerate(codes):
        if 128 <= code < 160:
            codes[index] = STAND_IN
        elif code in _PUNCTUATION_POINTS:
            codes[index] = 128 + _PUNCTUATION_POINTS.index(code)
    return bytes(codes) if max(codes) < 256 else tuple(codes)


def _code_points(text: str) -> list[int]:
    """MicroPython keeps for ever each character that is indexed or iterated, so this uses bytes."""
    points: list[int] = []
    for byte in text.encode():
        if byte & 0xC0 == 0x80:
            points[-1] = points[-1] << 6 | byte & 0x3F
        else:
            points.append(byte if byte < 0x80 else byte & (0x1F if byte < 0xF0 else 0x07))
    return points


_PUNCTUATION_POINTS = _code_points(PUNCTUATION)
