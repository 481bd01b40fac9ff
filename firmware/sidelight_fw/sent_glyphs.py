"""Glyphs that the relay draws for us: which to ask for, and a bounded store of the answers."""

import gc
from binascii import a2b_base64

from sidelight_layouts.canvas import FONT_AT, GLYPHS, KIND, OP_DATA, OP_STYLE
from sidelight_layouts.font import RECORD_BYTES, record_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import DrawOp, Part
    from sidelight_layouts.font import Font

_PAGE_BYTES = 1024  # taken one at a time, since a used heap has no large gaps
_MOST_PAGES = 8
_SURE_PAGES = 4  # which hold a page of a request
_SPARE_BYTES = 8192  # that any further one must leave free
_MOST_GLYPHS = 160
_ASKED_AT_ONCE = 48


class SentGlyphs:
    """A key is a code times 8 plus the number of its font.

    A glyph stays hidden until `reveal`, so that e-paper gets a batch in one refresh and the same
    picture on each pass of it. One that finds no room keeps its stand-in and is not asked for again
    while it stays on show.
    """

    def __init__(self, fonts: "list[Font]") -> None:
        self.arrived = False  # the last of a batch has come
        self.stale = True  # what is on show may have changed since `ask`
        self._fonts = fonts
        self._pages: list[bytearray] = []
        self._end = 0
        self._places: dict[int, int] = {}
        self._asked: set[int] = set()

    def find(self, font: "Font", code: int) -> "bytearray | None":
        key = code * 8 + font.number
        return self._record(key) if key in self._places and key not in self._asked else None

    def ask(self, parts: "list[Part]") -> "list[list[Any]]":
        """[font name, characters] for the relay."""
        self.stale = False
        fonts, shown = self._fonts, set()
        for op in wide_text_ops(parts):
            font = fonts[op[OP_STYLE] >> FONT_AT]
            shown.update([code * 8 + font.number for code in op[OP_DATA] if code >= font.baked])
        self._asked = {key for key in self._asked if key in shown}
        wanted = sorted(key for key in shown if key not in self._places and key not in self._asked)
        wanted = wanted[: max(0, min(_ASKED_AT_ONCE, _MOST_GLYPHS - len(self._asked)))]
        # Room is made now, by a guess at their size, while it is known what is on show.
        size = sum(fonts[key & 7].size ** 2 // 3 + 5 for key in wanted)
        crowded = len(self._places) + len(wanted) > _MOST_GLYPHS
        if wanted and (crowded or self._end + size > _MOST_PAGES * _PAGE_BYTES):
            kept = sorted((place, key) for key, place in self._places.items() if key in shown)
            self._end, self._places = 0, {key: place for place, key in kept}
            for _, key in kept:
                self._put(key, self._record(key))
        self._asked.update(wanted)
        need = [
            [font.name, "".join(chr(key >> 3) for key in wanted if key & 7 == number)]
            for number, font in enumerate(fonts)
        ]
        return [[name, characters] for name, characters in need if characters]

    def add(self, payload: "Any") -> None:
        """Take [font name, code, record in base64, how many more are coming]."""
        name, code, text, more = payload[:4]
        self.arrived = self.arrived or not more
        for number, font in enumerate(self._fonts):
            key = code * 8 + number
            if font.name == name and key in self._asked and key not in self._places:
                record = a2b_base64(text)
                whole = len(record) > 5 and len(record) == record_size(record[0], record[1], font)
                if whole and len(record) <= RECORD_BYTES and len(self._places) < _MOST_GLYPHS:
                    self._put(key, record)

    def reveal(self, parts: "list[Part]") -> "list[DrawOp]":
        """Let the new glyphs be drawn, and return the ops that have one."""
        new = {key >> 3 for key in self._asked if key in self._places}
        self._asked = {key for key in self._asked if key not in self._places}
        self.arrived, self.stale = False, True
        return [op for op in wide_text_ops(parts) if any(code in new for code in op[OP_DATA])]

    def forget_asked(self) -> None:
        """The relay has gone, and with it the rest of any answer."""
        if self._asked:
            self._asked = {key for key in self._asked if key in self._places}
            self.arrived = self.stale = True

    def _record(self, key: int) -> bytearray:
        number, start = divmod(self._places[key], _PAGE_BYTES)
        page = self._pages[number]
        return page[start : start + record_size(page[start], page[start + 1], self._fonts[key & 7])]

    def _put(self, key: int, record: "bytes | bytearray") -> None:
        number, start = divmod(self._end, _PAGE_BYTES)
        if start + len(record) > _PAGE_BYTES:
            number, start = number + 1, 0
        if number >= _MOST_PAGES:
            return
        try:
            if number == len(self._pages):
                if number >= _SURE_PAGES and hasattr(gc, "mem_free"):
                    gc.collect()
                    if gc.mem_free() < _SPARE_BYTES:
                        return
                self._pages.append(bytearray(_PAGE_BYTES))
            self._places[key] = number * _PAGE_BYTES + start
        except MemoryError:  # a stand-in is better than a restart
            return
        self._pages[number][start : start + len(record)] = record
        self._end = self._places[key] + len(record)


def wide_text_ops(parts: "list[Part]") -> "list[DrawOp]":
    words = [op for part in parts for op in part.ops if op[OP_STYLE] & KIND == GLYPHS]
    return [op for op in words if not isinstance(op[OP_DATA], bytes)]
