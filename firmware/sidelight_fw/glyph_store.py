"""The paint buffer: glyphs from the relay, then the baked glyphs last used, then the band.

The more of it the relay's glyphs take, the smaller the band, and the slower a paint. So no text
needs more heap than another.
"""

from sidelight_layouts.font import INDEX_AT, PIXELS_AT, RECORD_BYTES, STAND_IN, record_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.font import Font

_LEAST_BAND_BYTES = 2400  # 24 rows of 800 one-bit pixels
_LEAST_BAKED_BYTES = 1024
_BAKED_BYTES_PER_POINT = 400  # of the smallest type; this holds the glyphs of a screen


class GlyphStore:
    """`sent` is None until a glyph is found lacking, since most boards never show one."""

    def __init__(self, fonts: "list[Font]", buffer: bytearray) -> None:
        self.buffer = memoryview(buffer)
        self.places: dict[Font, dict[int, int]] = {font: {} for font in fonts}
        self.sent: Any = None
        self._fonts = fonts
        self._files: dict[Font, Any] = {}
        wanted = fonts[0].size * _BAKED_BYTES_PER_POINT if fonts else 0
        self._baked_bytes = min(len(buffer) // 2, wanted)
        self.forget()

    def load(self, font: "Font", code: int) -> int:
        """Where in the buffer to find a glyph that is not in `places`."""
        places = self.places[font]
        if code >= font.baked:
            if self.sent is None:
                from sidelight_fw.sent_glyphs import SentGlyphs

                room = len(self.buffer) - _LEAST_BAND_BYTES - _LEAST_BAKED_BYTES
                self.sent = SentGlyphs(self._fonts, self.buffer[:room])
            place: int = self.sent.find(font, code)
            if place >= 0:
                return place
            self.sent.missed = True
            return places[STAND_IN] if STAND_IN in places else self.load(font, STAND_IN)
        if self._end + RECORD_BYTES > self.band_at:
            self._clear()
        try:
            places[code] = self._end
        except MemoryError:  # a used heap may have no gap for a larger table
            self._clear()
            places[code] = self._end
        file, buffer, place = self.open(font), self.buffer, self._end
        file.seek(INDEX_AT + 2 * code)
        file.readinto(buffer[place : place + 2])
        file.seek(buffer[place] | buffer[place + 1] << 8)
        file.readinto(buffer[place : place + PIXELS_AT])
        self._end += record_size(buffer[place], buffer[place + 1], font)
        file.readinto(buffer[place + PIXELS_AT : self._end])
        return place

    def forget(self) -> None:
        """Drop the baked glyphs, and share out again what the relay's leave. Not within a band."""
        self._start = start = self.sent.end if self.sent else 0
        wanted = start + max(_LEAST_BAKED_BYTES, self._baked_bytes - start // 4)
        self.band_at = min(wanted, len(self.buffer) - _LEAST_BAND_BYTES) & -4  # aligned, for DMA
        self._clear()

    def open(self, font: "Font") -> "Any":
        if font not in self._files:
            self._files[font] = font.open()
        return self._files[font]

    def close(self) -> None:
        """An open font takes 260 bytes, and opening it takes 10 ms."""
        while self._files:
            self._files.popitem()[1].close()

    def _clear(self) -> None:
        for places in self.places.values():
            places.clear()
        self._end = self._start
