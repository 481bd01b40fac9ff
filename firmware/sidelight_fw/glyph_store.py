"""The glyphs last used, in one block, so that painting seldom waits for flash or allocates."""

from sidelight_fw.buffers import GLYPH_BYTES
from sidelight_layouts.font import INDEX_AT, STAND_IN, record_size
from sidelight_layouts.font import RECORD_BYTES as RECORD_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.font import Font


class GlyphStore:
    """`sent` is None until a glyph is found lacking, since most boards never show one."""

    def __init__(self, fonts: "list[Font]", block: "Any") -> None:
        self.block = block
        self.places: dict[Font, dict[int, int]] = {font: {} for font in fonts}
        self.sent: Any = None
        self._fonts = fonts
        self._end = 0
        self._file: Any = None
        self._file_of: Font | None = None

    def load(self, font: "Font", code: int) -> int:
        """Where in the block to find a glyph that is not in `places`."""
        places = self.places[font]
        if code < font.baked:
            record = self._read(font, code)
        else:
            if self.sent is None:
                from sidelight_fw.sent_glyphs import SentGlyphs

                self.sent = SentGlyphs(self._fonts)
            record = self.sent.find(font, code)
            if not record:
                return places[STAND_IN] if STAND_IN in places else self.load(font, STAND_IN)
        if self._end + len(record) > GLYPH_BYTES:
            self.forget()
        try:
            places[code] = self._end
        except MemoryError:  # a used heap may have no gap for a larger table
            self.forget()
            places[code] = 0
        place = self._end
        self.block.seek(place)
        self._end += self.block.write(record)
        return place

    def forget(self) -> None:
        for places in self.places.values():
            places.clear()
        self._end = 0

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = self._file_of = None

    def _read(self, font: "Font", code: int) -> bytes:
        if font is not self._file_of:
            self.close()
            self._file, self._file_of = font.open(), font
        file = self._file
        file.seek(INDEX_AT + 2 * code)
        file.seek(int.from_bytes(file.read(2), "little"))
        head: bytes = file.read(2)
        rest: bytes = file.read(record_size(head[0], head[1], font) - 2)
        return head + rest
