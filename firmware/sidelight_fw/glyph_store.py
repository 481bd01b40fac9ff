"""The glyphs in memory: those that the relay sent, and after them a cache of the baked ones.

One block holds both, so neither a new script nor a busy screen makes the heap grow.
"""

from binascii import a2b_base64
from io import BytesIO

from sidelight_layouts.font import INDEX_AT, STAND_IN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.font import Font

RECORD_BYTES = 400
_BLOCK_BYTES = 10_240
_SENT_BYTES = _BLOCK_BYTES - 4 * RECORD_BYTES
_MOST_SENT = 160
_ASKED_AT_ONCE = 64


class GlyphStore:
    """A sent glyph's key is its code times 8 plus the number of its font."""

    def __init__(self, fonts: "list[Font]") -> None:
        self.block = BytesIO()
        self.block.write(bytes(_BLOCK_BYTES))
        self.record = bytearray(RECORD_BYTES)
        self.places: dict[Font, dict[int, int]] = {font: {} for font in fonts}
        self.changed = False  # the last glyph of a batch has come
        self._fonts = fonts
        self._sent: dict[int, int] = {}
        self._asked: set[int] = set()
        self._sent_end = self._end = 0
        self._file: Any = None
        self._file_of: Font | None = None
        self._two = bytearray(2)

    def load(self, font: "Font", code: int) -> int:
        """Where in the block to find a glyph that is not in `places`."""
        places = self.places[font]
        if code >= font.baked:
            key = self.key(font, code)
            if key in self._sent and key not in self._asked:
                return self._sent[key]
            return places[STAND_IN] if STAND_IN in places else self.load(font, STAND_IN)
        if font is not self._file_of:
            self.close()
            self._file, self._file_of = open(font.path, "rb"), font
        file, two = self._file, self._two
        file.seek(INDEX_AT + 2 * code)
        file.readinto(two)
        file.seek(two[0] | two[1] << 8)
        file.readinto(two)
        size = _size(two, font)
        if self._end + size > _BLOCK_BYTES:
            self.forget_baked()
        place = places[code] = self._end
        self.block.seek(place)
        self.block.write(two)
        self.block.write(file.read(size - 2))
        self._end += size
        return place

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = self._file_of = None

    def forget_baked(self) -> None:
        for places in self.places.values():
            places.clear()
        self._end = self._sent_end

    def key(self, font: "Font", code: int) -> int:
        return code * 8 + self._fonts.index(font)

    def ask(self, shown: set[int]) -> "list[list[Any]]":
        """[font name, characters] to ask the relay for. What stays on show is asked for once."""
        self._asked = {key for key in self._asked if key in shown}
        wanted = sorted(key for key in shown if key not in self._sent and key not in self._asked)
        wanted = wanted[: max(0, min(_ASKED_AT_ONCE, 2 * _MOST_SENT - len(self._asked)))]
        if not wanted:
            return []
        # Room is made now, by a guess at their size, while it is known what is on show.
        size = sum(5 + self._fonts[key & 7].size ** 2 // 3 for key in wanted)
        if self._sent_end + size > _SENT_BYTES or len(self._sent) + len(wanted) > _MOST_SENT:
            self._keep_only(shown)
        self._asked.update(wanted)
        return [
            [font.name, "".join(chr(key >> 3) for key in wanted if key & 7 == number)]
            for number, font in enumerate(self._fonts)
            if any(key & 7 == number for key in wanted)
        ]

    def add(self, payload: "Any") -> None:
        """Take [font name, code, record in base64, how many more are coming]."""
        name, code, text, more = payload[:4]
        self.changed = self.changed or not more
        for font in self._fonts:
            key = self.key(font, code)
            if font.name == name and key in self._asked and key not in self._sent:
                record = a2b_base64(text)
                fits = self._sent_end + len(record) <= _SENT_BYTES and len(self._sent) < _MOST_SENT
                if fits and 5 < len(record) == _size(record, font) <= RECORD_BYTES:
                    self._append(key, record)
                    self.forget_baked()

    def reveal(self) -> None:
        """Let new glyphs be drawn. Never called between two passes over one e-paper picture."""
        self._asked = {key for key in self._asked if key not in self._sent}
        self.changed = False

    def forget_asked(self) -> bool:
        asked = bool(self._asked)
        self.changed = self.changed or any(key in self._sent for key in self._asked)
        self._asked.clear()
        return asked

    def _keep_only(self, shown: set[int]) -> None:
        kept = sorted((place, key) for key, place in self._sent.items() if key in shown)
        self._sent, self._sent_end = {}, 0
        for place, key in kept:
            self.block.seek(place)
            record = self.block.read(RECORD_BYTES)
            self._append(key, record[: _size(record, self._fonts[key & 7])])
        self.forget_baked()

    def _append(self, key: int, record: bytes) -> None:
        self.block.seek(self._sent_end)
        self.block.write(record)
        self._sent[key] = self._sent_end
        self._sent_end += len(record)


def _size(record: "bytes | bytearray", font: "Font") -> int:
    return 5 + (record[0] * font.bits + 7) // 8 * record[1]
