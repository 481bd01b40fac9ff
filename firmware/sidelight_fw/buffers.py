"""The two large buffers. A board takes them first and keeps them: a used heap has no such gaps."""

from io import BytesIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GLYPH_BYTES = 4608
_LCD_BAND_BYTES = 4480  # a line of text, a third of the way across 320 pixels
_PAPER_BAND_BYTES = 2400  # 24 rows of 800 pixels

_kept: "Any" = None


def keep_buffers(kind: str) -> None:
    global _kept
    _kept = buffers(kind)


def buffers(kind: str) -> "Any":
    """For a band and for glyphs. The relay may have several screens at once, each with its own."""
    if _kept:
        return _kept
    glyphs = BytesIO()
    glyphs.seek(GLYPH_BYTES - 1)
    glyphs.write(bytes(1))
    return bytearray(_PAPER_BAND_BYTES if kind == "epaper" else _LCD_BAND_BYTES), glyphs
