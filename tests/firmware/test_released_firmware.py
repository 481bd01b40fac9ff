"""A `cyd` as the first release flashed it. The archive has its files, less the unchanged fonts."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from sidelight.boards.bundle import firmware_identity
from sidelight.boards.catalogue import find_board
from sidelight.settings.store import update_settings
from sidelight_layouts.font import FOLDER
from tests.support.flashing import flash
from tests.support.simulated import simulated

pytestmark = pytest.mark.slow

SETTINGS = {
    "version": 1,
    "rotation": 270,
    "invert": True,
    "calibration": [0, 3790, 250, 210, 3690],
}


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "flash"
    with zipfile.ZipFile(Path(__file__).with_name("released-cyd.zip")) as archive:
        archive.extractall(root)
    fonts = root / "sidelight" / "a" / "sidelight_layouts" / "fonts"
    shutil.copytree(FOLDER, fonts, ignore=shutil.ignore_patterns("ink*", "*.txt"))
    return root


def test_it_shows_todays_screens_and_takes_taps(root, micropython):
    with simulated("cyd", micropython, root=root, scene="design") as board:
        deck = board.wait_for_view(lambda view: view["shape"] == "deck")
        assert "features" not in board.wire.hello["capacity"]
        board.tap(deck["rows"][1])
        board.wait_for_view(lambda view: view["shape"] == "flow")


@pytest.mark.parametrize("over", ["usb", "wifi"])
def test_it_updates_with_its_settings_and_pairing_whole(root, micropython, over):
    options = {"root": root, "settings": SETTINGS, "plugged": over == "usb", "speed": 2}
    with simulated("cyd", micropython, link="wifi", remembered="desk", **options) as board:
        pairing = (root / "sidelight" / "pairing.json").read_bytes()
        update_settings(
            {("displays", "desk", key): SETTINGS[key] for key in ("rotation", "invert")}
        )
        if over == "usb":
            board.wait_until(lambda: board.usb.hello)
            flash("--yes", "--port", board.port, "--board", "cyd")
        else:
            flash("--display", "desk")
        heard = board.usb if over == "usb" else board.wire
        board.wait_until(lambda: heard.hello["firmware"] == firmware_identity(find_board("cyd")))
        assert board.air.station
    assert (root / "sidelight" / "pairing.json").read_bytes() == pairing
    stored = json.loads((root / "sidelight" / "settings.json").read_text())
    assert stored.items() >= SETTINGS.items()
