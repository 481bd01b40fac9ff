"""A view as a picture, through the board's own screen and painter but with no board."""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from PIL import Image

from sidelight.frontends.glyphs import GlyphRenderer
from sidelight_layouts.local import Local
from sidelight_layouts.panel import Panel
from sidelight_sim.standins import framebuf

Need = list[list[Any]]


class Still:
    """A screen whose panel is an image. `writes` are the rectangles of the last `show`."""

    def __init__(self, panel: Panel, buffer: bytearray | None = None) -> None:
        sys.modules.setdefault("framebuf", framebuf)
        self.panel = panel
        self.screen = import_module("sidelight_fw.screen").Screen(self, panel, buffer)
        self.picture = Image.new("RGB", (panel.width, panel.height))
        self.writes: list[tuple[int, int, int, int]] = []

    def show(self, view: dict[str, Any], local: Local | None = None) -> Image.Image:
        local, self.writes = local or Local(), []
        if not self.panel.one_bit:
            self.screen.show(view, local)
        elif self.screen.differs(view, local):
            for y, rows, data in self.screen.bands(view, local):
                self._paste(0, y, Image.frombytes("1", (self.panel.width, rows), bytes(data)))
        return self.picture

    def settle(
        self,
        view: dict[str, Any],
        local: Local | None = None,
        glyphs: Callable[[Need], Need] | None = None,
    ) -> Image.Image:
        self.show(view, local)
        while need := self.screen.missing_glyphs():
            for glyph in (glyphs or _host_glyphs().render)(need):
                self.screen.add_glyph(glyph)
            self.show(view, local)
        return self.picture

    def write(self, x: int, y: int, width: int, height: int, data: memoryview) -> None:
        swapped = bytearray(len(data))
        swapped[0::2], swapped[1::2] = data[1::2], data[0::2]
        self._paste(x, y, Image.frombytes("RGB", (width, height), swapped, "raw", "BGR;16"))

    def flush(self) -> None:
        """An image shows what is written at once."""

    def _paste(self, x: int, y: int, band: Image.Image) -> None:
        self.picture.paste(band, (x, y))
        self.writes.append((x, y, *band.size))


def render(
    view: dict[str, Any],
    panel: Panel,
    local: Local | None = None,
    glyphs: Callable[[Need], Need] | None = None,
) -> Image.Image:
    """The settled picture, with the glyphs that it lacks drawn from this computer's fonts."""
    return Still(panel).settle(view, local, glyphs)


@cache
def _host_glyphs() -> GlyphRenderer:
    return GlyphRenderer()
