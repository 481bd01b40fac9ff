"""One glyph as a board keeps it, whether baked into a font or sent by the relay."""

from PIL import Image

from sidelight_fw.glyph_store import RECORD_BYTES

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
            rows.append(sum(level << (2 * i if bits == 2 else 7 - i) for i, level in places))
    data = bytes((width, bottom - top, left, top, cell.width - 2)) + rows
    if len(data) > RECORD_BYTES:
        raise ValueError(f"a glyph of {len(data)} bytes is too big for a board")
    return data
