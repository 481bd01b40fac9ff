"""Renew the golden pictures that tests/pictures compares against: python scripts/goldens.py"""

from pathlib import Path
from typing import NamedTuple

from PIL import Image

from sidelight.views.page import Route
from sidelight.views.screens import build
from sidelight_layouts.capacity import capacity
from sidelight_layouts.panel import Panel
from sidelight_sim.scenes import scene_context
from sidelight_sim.still import render

FOLDER = Path(__file__).parent.parent / "tests" / "pictures" / "golden"
PANELS = {
    "320x240": Panel(320, 240, 143, "lcd", False, True),
    "240x320-light": Panel(240, 320, 143, "lcd", False, True, "light"),
    "240x135": Panel(240, 135, 242, "lcd", False, False),
    "round": Panel(240, 240, 188, "lcd", True, True),
    "480x222": Panel(480, 222, 227, "lcd", False, True),
    "480x320": Panel(480, 320, 165, "lcd", False, True),
    "296x128-paper": Panel(296, 128, 112, "epaper", False, False),
    "800x480-paper": Panel(800, 480, 124, "epaper", False, False),
    "matrix": Panel(32, 8, 5, "matrix"),
}
SCREENS = (
    "deck", "menu", "flow", "agents", "workflow", "agent", "call", "timeline", "usage", "today",
)  # fmt: skip


class Golden(NamedTuple):
    screen: str
    scene: str
    panel: str

    @property
    def path(self) -> Path:
        return FOLDER / f"{'-'.join(self)}.png"

    def draw(self) -> Image.Image:
        panel = PANELS[self.panel]
        ctx = scene_context(self.scene, capacity(panel), panel.one_bit, self.screen == "request")
        # No glyph is supplied, so the picture owes nothing to this computer's fonts.
        return render(build(Route(self.screen), ctx).view, panel, glyphs=lambda need: [])


GOLDENS = [
    *(
        Golden(screen, "design", panel)
        for screen in SCREENS
        for panel in ("320x240", "240x135", "round", "800x480-paper")
    ),
    *(
        Golden(screen, "design", panel)
        for screen in ("deck", "flow")
        for panel in ("240x320-light", "480x222", "480x320", "296x128-paper")
    ),
    *(Golden("deck", scene, "320x240") for scene in ("empty", "one", "two", "scripts", "trouble")),
    Golden("deck", "design", "matrix"),
    Golden("deck", "crowd", "800x480-paper"),
    Golden("call", "design", "240x320-light"),
    Golden("flow", "trouble", "320x240"),
    Golden("usage", "trouble", "320x240"),
    Golden("workflow", "crowd", "320x240"),
    Golden("workflow", "crowd", "296x128-paper"),
]


def save_small(picture: Image.Image, path: Path) -> None:
    """With a palette, if that loses nothing."""
    colors = picture.getcolors(256)
    if colors:
        picture = picture.convert("P", palette=Image.Palette.ADAPTIVE, colors=len(colors))
    picture.save(path, optimize=True)


def matches(picture: Image.Image, path: Path) -> bool:
    if not path.exists():
        return False
    with Image.open(path) as saved:
        return saved.size == picture.size and saved.convert("RGB").tobytes() == picture.tobytes()


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for golden in GOLDENS:
        picture = golden.draw()
        if not matches(picture, golden.path):
            save_small(picture, golden.path)
            print("renewed", golden.path.name)
    for path in set(FOLDER.glob("*.png")) - {golden.path for golden in GOLDENS}:
        path.unlink()
        print("removed", path.name)


if __name__ == "__main__":
    main()
