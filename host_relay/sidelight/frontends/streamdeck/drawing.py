"""Faces to pictures, in the board's own fonts and marks."""

import io
from base64 import b64decode, b64encode
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw

from sidelight.frontends.streamdeck.faces import COLORS, Box, Face, Mark, Text
from sidelight_layouts.font import FOLDER, INDEX_AT, MARKS, PIXELS_AT, RECORD_BYTES, Font, encode

if TYPE_CHECKING:
    from sidelight.frontends.glyphs import GlyphRenderer

_SPACE_DOT = "#6b7688"


@lru_cache(maxsize=256)
def data_uri(face: Face) -> str:
    return "data:image/png;base64," + b64encode(png(picture(face))).decode()


def png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def picture(face: Face) -> Image.Image:
    image = Image.new("RGB", (face.width, face.height), COLORS[face.fill])
    draw = ImageDraw.Draw(image)
    for op in face.ops:
        if isinstance(op, Mark):
            _stamp(image, op, op.x, MARKS + op.number)
        elif isinstance(op, Text):
            x = op.x
            for code in encode(op.text):
                if code != ord(" "):
                    _stamp(image, op, x, code)
                elif op.shows_spaces:
                    left, top = x + op.font.advance(code) // 2 - 1, op.y + op.font.ascent - 5
                    draw.rectangle((left, top, left + 1, top + 1), _SPACE_DOT)
                x += op.font.advance(code)
        elif isinstance(op, Box) and op.width:
            corners = op.x, op.y, op.x + op.width - 1, op.y + op.height - 1
            draw.rounded_rectangle(corners, op.radius, COLORS[op.color])
    return image


def _stamp(image: Image.Image, op: Text | Mark, x: int, code: int) -> None:
    ink, left, top = _glyph(op.font, code)
    image.paste(COLORS[op.color], (x + left - 1, op.y + top), ink)


@lru_cache(maxsize=1024)
def _glyph(font: Font, code: int) -> tuple[Image.Image, int, int]:
    """Its coverage, left and top, from the record that a board would draw."""
    if code < font.baked:
        data, index = _font_file(font.name), INDEX_AT + 2 * code
        start = int.from_bytes(data[index : index + 2], "little")
        record = data[start : start + RECORD_BYTES]
    else:
        record = b64decode(_renderer().render([[font.name, chr(code)]])[0][2])
    width, height, left, top = record[:4]
    return Image.frombytes("L", (width, height), record[PIXELS_AT:], "raw", "L;2R"), left, top


@cache
def _font_file(name: str) -> bytes:
    return Path(FOLDER, f"{name}.font").read_bytes()


@cache
def _renderer() -> "GlyphRenderer":
    from sidelight.frontends.glyphs import GlyphRenderer  # most text has no need of it

    return GlyphRenderer()
