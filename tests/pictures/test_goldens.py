import re
from pathlib import Path

import pytest
from PIL import Image, ImageChops

from scripts import gallery
from scripts.goldens import FOLDER, GOLDENS, matches, save_small

FAILURES = Path(__file__).parent / "failures"


def comparison(golden, drawn):
    """The golden, what was drawn, and in magenta where they differ."""
    width, height = drawn.size
    golden = golden.convert("RGB").crop((0, 0, width, height))
    red, green, blue = ImageChops.difference(golden, drawn).split()
    changed = ImageChops.lighter(ImageChops.lighter(red, green), blue).point(
        lambda v: 255 * (v > 0)
    )
    marked = drawn.point(lambda value: value // 3)
    marked.paste("magenta", mask=changed)
    sheet = Image.new("RGB", (3 * width + 16, height), "grey")
    for index, picture in enumerate((golden, drawn, marked)):
        sheet.paste(picture, (index * (width + 8), 0))
    return sheet


@pytest.mark.parametrize("golden", GOLDENS, ids=lambda golden: golden.path.stem)
def test_a_screen_looks_as_it_did(golden):
    drawn, failure = golden.draw(), FAILURES / golden.path.name
    failure.unlink(missing_ok=True)
    if not matches(drawn, golden.path):
        FAILURES.mkdir(exist_ok=True)
        comparison(Image.open(golden.path) if golden.path.exists() else drawn, drawn).save(failure)
        pytest.fail(f"See {failure}. If that is meant, run: python scripts/goldens.py")


def test_one_slightly_wrong_pixel_is_noticed_and_marked(tmp_path):
    picture = GOLDENS[0].draw()
    save_small(picture, tmp_path / "a.png")
    assert matches(picture, tmp_path / "a.png")
    changed = picture.copy()
    red, green, blue = changed.getpixel((9, 9))
    changed.putpixel((9, 9), (red, green, blue ^ 1))
    assert not matches(changed, tmp_path / "a.png")
    assert comparison(picture, changed).getpixel((2 * (picture.width + 8) + 9, 9)) == (255, 0, 255)


def test_no_picture_is_left_over_or_missing():
    assert set(FOLDER.iterdir()) == {golden.path for golden in GOLDENS}
    page = (gallery.FOLDER.parent / "guides/screens.md").read_text(encoding="utf-8")
    assert set(re.findall(r"images/([\w-]+)\.png", page)) == set(gallery.PICTURES)
    assert {path.stem for path in gallery.FOLDER.iterdir()} >= set(gallery.PICTURES)


def test_each_picture_in_the_gallery_shows_something_else():
    pictures = {(gallery.FOLDER / f"{name}.png").read_bytes() for name in gallery.PICTURES}
    assert len(pictures) == len(gallery.PICTURES)
