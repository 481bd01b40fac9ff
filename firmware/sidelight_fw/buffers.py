"""The two large buffers. A board takes them first and keeps them: a used heap has no such gaps."""

import sys
from io import BytesIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BAND_BYTES = 6400
GLYPH_BYTES = 4608


def buffers() -> "tuple[bytearray, Any]":
    """For a band and for glyphs. CPython may have several screens at once, so each gets its own."""
    return _kept or _new()


def _new() -> "tuple[bytearray, Any]":
    glyphs = BytesIO()
    glyphs.write(bytes(GLYPH_BYTES))
    return bytearray(BAND_BYTES), glyphs


_kept = _new() if sys.implementation.name == "micropython" else None
