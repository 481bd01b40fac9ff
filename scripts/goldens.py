"""Renew the golden pictures that tests/pictures compares against: python scripts/goldens.py"""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from sidelight.frontends.board.screens import SCREENS, build
from sidelight.frontends.board.screens.page import Route
from sidelight.frontends.glyphs import GlyphRenderer
from sidelight_layouts.capacity import capacity
from sidelight_layouts.local import Local
from sidelight_layouts.panel import Panel
from sidelight_layouts.theme import DONE
from sidelight_sim.scenes import scene_context
from sidelight_sim.still import render

FOLDER = Path(__file__).parent.parent / "tests" / "pictures" / "golden"
PANELS = {
    "320x240": Panel(320, 240, 143, "lcd", False, True),
    "240x320-light": Panel(240, 320, 143, "lcd", False, True, "light"),
    "240x135": Panel(240, 135, 242, "lcd", False, False),
    "135x240": Panel(135, 240, 242, "lcd", False, False),
    "round": Panel(240, 240, 188, "lcd", True, True),
    "480x222": Panel(480, 222, 227, "lcd", False, True),
    "480x320": Panel(480, 320, 165, "lcd", False, True),
    "296x128-paper": Panel(296, 128, 112, "epaper", False, False),
    "800x480-paper": Panel(800, 480, 124, "epaper", False, False),
    "matrix": Panel(32, 8, 5, "matrix"),
}


class Golden(NamedTuple):
    screen: str
    scene: str
    panel: str
    state: str = ""  # private, stale or toast

    @property
    def path(self) -> Path:
        return FOLDER / f"{'-'.join(filter(None, self))}.png"

    def draw(self) -> Image.Image:
        panel = PANELS[self.panel]
        ctx = scene_context(
            self.scene, capacity(panel), panel.one_bit, self.screen in ("request", "actions")
        )
        view = build(Route(self.screen), replace(ctx, privacy=self.state == "private")).view
        local = Local()
        if self.state == "stale":
            local.banner = (
                "Offline since 25 Dec 14:31" if panel.one_bit else "Stale since 14:31 · 4m"
            )
        elif self.state == "toast":
            view["toast"] = [DONE, "15 agents done · 4m 12s · 1 refused"]
        # With no fonts to draw from, other scripts get the same stand-ins on every computer.
        return render(view, panel, local, GlyphRenderer([]).render)


GOLDENS = [
    *(
        Golden(screen, "design", panel)
        for screen in SCREENS
        for panel in ("320x240", "240x135", "round", "800x480-paper")
    ),
    *(
        Golden(screen, "design", panel)
        for screen in ("deck", "flow", "request")
        for panel in ("240x320-light", "135x240", "480x222", "480x320", "296x128-paper")
    ),
    *(Golden("deck", scene, "320x240") for scene in ("empty", "one", "two", "scripts", "trouble")),
    *(Golden("deck", "design", "320x240", state) for state in ("private", "stale", "toast")),
    Golden("deck", "design", "296x128-paper", "stale"),
    Golden("deck", "one", "800x480-paper"),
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
