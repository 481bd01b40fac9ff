"""Retake the simulator's pictures in docs/images: python scripts/gallery.py [NAME...]"""

import subprocess
import sys
from pathlib import Path

from PIL import Image

_LED = 8  # pixels
FOLDER = Path(__file__).parent.parent / "docs" / "images"
SCREENS = ("deck", "menu", "flow", "agents", "agent", "call", "timeline", "usage", "today")
# What each adds to `sidelight sim --scene design`.
PICTURES = {
    **{screen: f"--screen {screen}" for screen in SCREENS},
    "request": "--screen request",
    "actions": "--screen actions",
    "workflow": "--screen workflow",
    "workflow-crowd": "--screen workflow --scene crowd",
    "deck-one": "--scene one",
    "deck-trouble": "--scene trouble",
    "deck-light": "--theme light --scene two",
    "deck-scripts": "--scene scripts",
    "flow-light": "--screen flow --size 240x320 --theme light",
    "deck-round": "--board waveshare-1.28",
    "flow-round": "--board waveshare-1.28 --screen flow",
    "deck-small": "--board t-display",
    "flow-small": "--board t-display --screen flow",
    "flow-long": "--board t-display-s3-pro --screen flow",
    "deck-large": "--board sunton-35c",
    "flow-tag": "--board heltec-e290 --screen flow",
    "epaper": "--board trmnl",
    "usage-paper": "--board trmnl --screen usage",
    "deck-matrix": "--board tc001",
}


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or PICTURES:
        command = [sys.executable, "-m", "sidelight", "sim", "--scene", "design"]
        path = FOLDER / f"{name}.png"
        subprocess.run([*command, *PICTURES[name].split(), "--screenshot", str(path)], check=True)
        if name == "deck-matrix":
            _as_leds(path)


def _as_leds(path: Path) -> None:
    """Enlarged, with a gap around each, since a browser would blur them."""
    with Image.open(path) as small:
        large = small.resize((small.width * _LED, small.height * _LED), Image.Resampling.NEAREST)
    for x in range(0, large.width, _LED):
        large.paste("black", (x, 0, x + 1, large.height))
    for y in range(0, large.height, _LED):
        large.paste("black", (0, y, large.width, y + 1))
    large.save(path)


if __name__ == "__main__":
    main()
