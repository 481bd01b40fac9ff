"""One glyph as a board keeps it, whether baked into a font or sent by the relay."""

from PIL import Image

from sidelight_layouts.font import INDEX_AT, RECORD_BYTES, Font

# A little heavier than linear, since thin light strokes on a dark LCD otherwise look faint.
_LEVELS = [min(3, (3 * value + 140) // 255) for value in range(256)]


def record(cell: Image.Image, bits: int) -> bytes:
    """Width, height, left, top and advance, then rows as `framebuf` reads them.

    `cell` is the glyph's coverage, a line tall and an advance wide, plus a column on each side
    for ink that overhangs.
    """
    levels = cell.point(_LEVELS if bits == 2 else [0] * 128 + [1] * 128)
    left, top, right, bottom = levels.getbbox() or (0, 0, 1, 1)
    width, per_byte = right - left, 8 // bits
    rows = bytearray()
    pixels = levels.crop((left, top, right, bottom)).tobytes()
    for start in range(0, len(pixels), width):
        row = pixels[start : start + width]
        for x in range(0, width, per_byte):
            places = enumerate(row[x : x + per_byte])
            rows.append(sum(level << _shift(i, bits) for i, level in places))
    data = bytes((width, bottom - top, left, top, cell.width - 2)) + rows
    if len(data) > RECORD_BYTES:
        raise ValueError(f"a glyph of {len(data)} bytes is too big for a board")
    return data


def baked_ink(font: Font, letter: str) -> tuple[Image.Image, int]:
    """A Latin letter's coverage, from the board's own font, and its top from the baseline."""
    with font.open() as file:
        file.seek(INDEX_AT + 2 * ord(letter))
        file.seek(int.from_bytes(file.read(2), "little"))
        width, height, _, top, _ = file.read(5)
        rows = file.read(RECORD_BYTES)
    per_byte, most = 8 // font.bits, 2**font.bits - 1
    stride = -(-width // per_byte)
    levels = bytes(
        (rows[y * stride + x // per_byte] >> _shift(x % per_byte, font.bits) & most) * 255 // most
        for y in range(height)
        for x in range(width)
    )
    return Image.frombytes("L", (width, height), levels), top - font.ascent


def _shift(place: int, bits: int) -> int:
    return 2 * place if bits == 2 else 7 - place
