"""Glyphs that the relay draws for us: which to ask for, and a bounded store of the answers."""

from binascii import a2b_base64

from sidelight_layouts.canvas import FONT_AT, GLYPHS, KIND, OP_BOTTOM, OP_DATA, OP_STYLE, OP_TOP
from sidelight_layouts.font import PIXELS_AT, RECORD_BYTES, record_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sidelight_layouts.canvas import DrawOp, Part
    from sidelight_layouts.font import Font

_LEAST_GLYPH_BYTES = 52  # of the buffer, which bounds the table of places
_ASKED_AT_ONCE = 48
_ASKED = -1
_KEPT = 1 << 24  # added for a moment to the place of each glyph on show
_KEY_BYTES = 3


class SentGlyphs:
    """A key is a code times 8 plus the number of its font. Keys and their records fill `buffer`.

    A glyph stays hidden until `reveal`, so that e-paper gets a batch in one refresh and the same
    picture on each pass of it. One that finds no room keeps its stand-in and is not asked for again
    while it stays on show. But an LCD keeps what is painted, so there the glyphs of the lines above
    `top` make way for the rest.
    """

    def __init__(self, fonts: "list[Font]", buffer: memoryview) -> None:
        self.arrived = False  # the last of a batch has come
        self.stale = True  # what is on show may have changed since `ask`
        self.missed = False  # a glyph has been looked for in vain
        self._is_full = self._is_waiting = False
        self.top = self.end = self._revealed = 0
        self._fonts, self._buffer = fonts, buffer
        self._most = len(buffer) // _LEAST_GLYPH_BYTES
        self._places: dict[int, int] = {}

    def find(self, font: "Font", code: int) -> int:
        """Its place in the buffer, or a negative number."""
        place = self._places.get(code * 8 + font.number, _ASKED)
        return place if place < self._revealed else _ASKED

    def painted_from(self, top: int) -> None:
        """Call this after painting an area, which may have needed glyphs that have made way."""
        if self.missed and top < self.top:
            self.top, self.stale = 0, True
        self.missed = False

    def ask(self, parts: "list[Part]", keeps_pixels: bool) -> "list[list[Any]]":
        """[font name, characters] for the relay."""
        if self._is_waiting:  # two batches on their way would each take the other's room
            return []
        self.stale = False
        if keeps_pixels and self._is_full:
            self._move_down(parts)
        fonts, places = self._fonts, self._places
        wanted: list[int] = []
        for key in self._keys(parts):
            if len(wanted) < _ASKED_AT_ONCE and key not in places and key not in wanted:
                wanted.append(key)
        # Room is made now, by a guess at their size, while it is known what is on show.
        size = sum(fonts[key & 7].size ** 2 // 3 + _KEY_BYTES + PIXELS_AT for key in wanted)
        if len(places) + len(wanted) > self._most or self.end + size > len(self._buffer):
            self._keep_only(parts)
        if keeps_pixels and wanted and len(self._places) >= self._most:
            self._move_down(parts)
            if not self._places:  # its new first line has lost the glyphs that it had
                return self.ask(parts, False)
        need: dict[str, bytes] = {}
        for key in wanted[: self._most - len(self._places)]:
            try:
                self._places[key] = _ASKED
            except MemoryError:  # no gap for a larger table; a stand-in is better than a restart
                self._most = len(self._places)
                break
            name = fonts[key & 7].name
            need[name] = need.get(name, b"") + _utf8(key >> 3)
        self._is_waiting = bool(need)
        return [[name, need[name].decode()] for name in sorted(need)]

    def add(self, payload: "Any") -> None:
        """Take [font name, code, record in base64, how many more are coming]."""
        name, code, text, more = payload[:4]
        if not more:
            self.arrived, self._is_waiting = True, False
        for font in self._fonts:
            key = code * 8 + font.number
            if font.name == name and self._places.get(key) == _ASKED:
                record = a2b_base64(text)
                size = len(record)
                whole = size > PIXELS_AT and size == record_size(record[0], record[1], font)
                if whole and size <= min(RECORD_BYTES, len(self._buffer) - self.end - _KEY_BYTES):
                    self._append(key, record)
                else:
                    self._is_full = True

    def reveal(self, parts: "list[Part]") -> "list[DrawOp]":
        """Let the new glyphs be drawn, and return the ops that have one."""
        first, self._revealed = self._revealed, self.end
        self.arrived, self.stale = False, True
        return [
            op
            for op in _wide_text_ops(parts, self.top)
            if any(self.find(self._font(op), code) >= first for code in op[OP_DATA])
        ]

    def forget_asked(self) -> None:
        """The relay has gone, and with it the rest of any answer."""
        self._is_waiting = False
        for key in [key for key, place in self._places.items() if place == _ASKED]:
            del self._places[key]
            self.arrived = self.stale = True

    def _font(self, op: "DrawOp") -> "Font":
        number: int = op[OP_STYLE] >> FONT_AT
        return self._fonts[number]

    def _keys(self, parts: "list[Part]") -> "Iterator[int]":
        for op in _wide_text_ops(parts, self.top):
            font = self._font(op)
            for code in op[OP_DATA]:
                if code >= font.baked:
                    yield code * 8 + font.number

    def _move_down(self, parts: "list[Part]") -> None:
        """Start again from the first line that lacks a glyph."""
        self._is_full = False
        for op in _wide_text_ops(parts, self.top):
            font = self._font(op)
            if any(code >= font.baked and self.find(font, code) < 0 for code in op[OP_DATA]):
                if op[OP_TOP] > self.top:
                    self.top = op[OP_TOP]
                    self._keep_only([])
                return

    def _keep_only(self, parts: "list[Part]") -> None:
        """Drop the glyphs that are not on show, and close the gaps.

        All in place, since a used heap has no gap for a second table.
        """
        places, buffer, end, revealed = self._places, self._buffer, self.end, self._revealed
        for key in self._keys(parts):
            if places.get(key, _KEPT) < _KEPT + _ASKED:
                places[key] += _KEPT
        self.end = self._revealed = start = 0
        while start < end:
            place = start + _KEY_BYTES
            key = int.from_bytes(buffer[start:place], "big")
            start = place + record_size(buffer[place], buffer[place + 1], self._fonts[key & 7])
            if places[key] < _KEPT:
                del places[key]
                continue
            self._append(key, bytes(buffer[place:start]))
            if place < revealed:
                self._revealed = self.end
        for key in [key for key in places if not 0 <= places[key] < self.end]:
            if places[key] == _ASKED:
                del places[key]
            else:
                places[key] = _ASKED

    def _append(self, key: int, record: bytes) -> None:
        start = self.end
        self._places[key] = start + _KEY_BYTES
        self.end += _KEY_BYTES + len(record)
        self._buffer[start : self.end] = key.to_bytes(_KEY_BYTES, "big") + record


def _utf8(code: int) -> bytes:
    """For a code above 127. MicroPython would keep the result of `chr` for ever."""
    tail, room = b"", 0x40
    while code >= room:
        tail = bytes((0x80 | code & 0x3F,)) + tail
        code, room = code >> 6, room >> 1
    return bytes((0x100 - 2 * room | code,)) + tail


def _wide_text_ops(parts: "list[Part]", top: int) -> "list[DrawOp]":
    """Those below `top` that may have a glyph from the relay, from the top down."""
    ops = []
    for part in parts:
        for op in part.ops:
            is_wide = op[OP_STYLE] & KIND == GLYPHS and not isinstance(op[OP_DATA], bytes)
            if is_wide and op[OP_BOTTOM] > top:
                ops.append(op)
    ops.sort(key=lambda op: op[OP_TOP])
    return ops
