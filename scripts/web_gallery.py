"""Retake the page's pictures in docs/images: python -m scripts.web_gallery [--all FOLDER]

With --all, it makes contact sheets of every view in that folder instead. It needs Chromium, and
the pictures use the Inter font where that is installed.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import product
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page, ViewportSize

from sidelight.sources.clients import CLIENTS
from sidelight_sim.scenes import SCENES
from tests.support import answering, web
from tests.support.histories import history
from tests.support.page_scenes import SceneRelay, links, scene_clock, scene_relay, visit, write_past

FOLDER = Path(__file__).parent.parent / "docs" / "images"
PHONE = ViewportSize(width=390, height=760)
DESKTOP = ViewportSize(width=1280, height=760)
_GAP = 24  # pixels
_CLEAR = 255  # the last of the palette
_OLD = "export function total(cart) {\n  return sum(cart.lines.map(round));\n}"
_NEW = "export function total(cart) {\n  const exact = sum(cart.lines);\n  return round(exact);\n}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    folder = parser.parse_args().all
    with _paired_page() as (relay, page):
        if folder:
            _contact_sheets(relay, page, folder)
        else:
            _pictures(relay, page)


@contextmanager
def _paired_page() -> Iterator[tuple[SceneRelay, Page]]:
    with tempfile.TemporaryDirectory(prefix="sl-") as home:
        os.environ.update({it.variable: f"{home}/{name}" for name, it in CLIENTS.items()})
        os.environ.update(SIDELIGHT_HOME=home, TZ="UTC")
        time.tzset()
        answering.turn_on_approvals()
        web.turn_on_page()
        with scene_clock(), scene_relay() as relay, web.chromium() as browser:
            page = browser.new_page(**web.PHONE, locale="en-GB", timezone_id="UTC")
            web.pair(page, "--here")
            page.get_by_role("switch").wait_for()
            yield relay, page


def _pictures(relay: SceneRelay, page: Page) -> None:
    write_past(90)
    history()
    relay.show(scene := SCENES["design"]())
    infra = links(scene, "infra")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(DESKTOP)
    _save([_shot(page, infra["session"])], FOLDER / "web.png")
    page.emulate_media(color_scheme="light")
    _save([_shot(page, "history")], FOLDER / "web-history.png")

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    session, deck = _shot(page, infra["session"]), _shot(page, "deck")
    relay.show(SCENES["empty"]())
    edit = {"file_path": "/home/dev/shop-api/src/cart.ts", "old_string": _OLD, "new_string": _NEW}
    with answering.asking(tool_name="Edit", tool_input=edit):
        page.get_by_role("button", name="Hold to allow", disabled=False).wait_for()
        _save([deck, session, _shot(page, page.url.partition("#")[2])], FOLDER / "phone.png")


def _contact_sheets(relay: SceneRelay, page: Page, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    casts = {"empty": None, "design": "shop-api", "trouble": "scanner", "crowd": "monorepo"}
    for name, project in casts.items():
        relay.show(scene := SCENES[name]())
        views = links(scene, project) if project else links(SCENES["one"](), "infra")
        if name == "design":
            write_past(250)
            history()
        page.reload()  # which forgets the history that it has read
        for size, is_dark in product((PHONE, DESKTOP), (True, False)):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme="dark" if is_dark else "light")
            shots = [_shot(page, address) for address in views.values()]
            file = f"{name}-{size['width']}-{'dark' if is_dark else 'light'}.png"
            _save(shots, folder / file, columns=7 if size is PHONE else 3)


def _shot(page: Page, address: str) -> Image.Image:
    visit(page, address)
    page.wait_for_timeout(300)  # the list beside a view may come after it
    return Image.open(BytesIO(page.screenshot(style=".toasts { display: none }")))


def _save(shots: list[Image.Image], path: Path, columns: int = 3) -> None:
    """Side by side, with round corners and few colours."""
    width, height = shots[0].size
    corners = Image.new("1", (width, height))
    ImageDraw.Draw(corners).rounded_rectangle((0, 0, width - 1, height - 1), 14, fill=1)
    columns, rows = min(columns, len(shots)), -(-len(shots) // columns)
    size = columns * (width + _GAP) - _GAP, rows * (height + _GAP) - _GAP
    sheet, outside = Image.new("RGB", size), Image.new("1", size, 1)
    for place, shot in enumerate(shots):
        row, column = divmod(place, columns)
        corner = column * (width + _GAP), row * (height + _GAP)
        sheet.paste(shot, corner)
        outside.paste(0, corner, corners)
    sheet = sheet.quantize(_CLEAR, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    sheet.paste(_CLEAR, mask=outside)
    sheet.save(path, optimize=True, transparency=_CLEAR)


if __name__ == "__main__":
    main()
