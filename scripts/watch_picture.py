"""Retake docs/images/watch.png: python -m scripts.watch_picture

It needs the DejaVu Sans Mono font. The relay that it starts has a home of its own.
"""

import asyncio
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from textual.strip import Strip

from tests.support.watching import relay_with, viewing

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "watch.png"
_SIZE, _CELL, _LINE, _MARGIN = 20, 12, 24, 12  # pixels


def picture(strips: Sequence[Strip]) -> Image.Image:
    """Cell by cell, as a terminal would draw it."""
    fonts = [ImageFont.truetype(f"DejaVuSansMono{face}.ttf", _SIZE) for face in ("", "-Bold")]
    image = Image.new("RGB", (strips[0].cell_length * _CELL, len(strips) * _LINE))
    draw = ImageDraw.Draw(image)
    for row, strip in enumerate(strips):
        x, y = 0, row * _LINE
        for text, style, _ in strip:
            assert style
            ink, fill = (it.get_truecolor().hex if it else 0 for it in (style.color, style.bgcolor))
            draw.rectangle((x, y, x + cell_len(text) * _CELL, y + _LINE - 1), fill)
            for character in text:
                draw.text((x, y), character, ink, fonts[bool(style.bold)])
                x += cell_len(character) * _CELL
    size = (image.width + 2 * _MARGIN, image.height + 2 * _MARGIN)
    framed = Image.new("RGB", size, image.getpixel((0, 0)))
    framed.paste(image, (_MARGIN, _MARGIN))
    return framed


async def _take() -> None:
    async with relay_with("design"), viewing(size=(132, 36)) as viewer:
        await viewer.press("down", "down", "enter", "enter", "home", *["down"] * 13, *["up"] * 6)
        picture(viewer.strips).save(PICTURE, optimize=True)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="sl-") as home:
        for name in ("HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_DATA_HOME"):
            os.environ[name] = home
        os.environ |= {"SIDELIGHT_HOME": f"{home}/sidelight", "TZ": "UTC"}
        asyncio.run(_take())


if __name__ == "__main__":
    main()
