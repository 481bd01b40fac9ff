"""`config set` changes a running display, without reflashing."""

import pytest
from PIL import ImageStat

from tests.links.desk import connected, set_up, shows, start_session
from tests.support.commands import sidelight
from tests.support.flashing import files_in
from tests.support.simulated import running_relay, simulated


def lightness(picture):
    return ImageStat.Stat(picture.convert("L")).mean[0]


@pytest.mark.slow
def test_theme_brightness_rotation_projects_and_name_apply_at_once(usb):
    def change(key, value):
        sidelight("config", "set", f"displays.desk.{key}", value)

    with simulated() as board, running_relay() as relay:
        set_up(usb, "desk", board)
        installed = files_in(board.root / "sidelight" / "a")
        start_session("shop")
        start_session("blog")
        shows(board, "blog")
        assert lightness(board.still_picture()) < 80

        change("theme", "light")
        board.wait_for(lambda picture: lightness(picture) > 150)
        bright = board.circuit.brightness
        change("brightness", "20")
        board.wait_until(lambda: 0 < board.circuit.brightness < bright / 2)
        change("rotation", "0")
        board.wait_until(lambda: board.wire.hello["size"] == [240, 320])
        change("projects", "shop")
        board.wait_for_view(lambda view: "shop" in str(view) and "blog" not in str(view))
        change("name", "shelf")
        board.wait_until(lambda: connected(relay) == ["shelf"])

        assert board.chip.boots == 1
        assert files_in(board.root / "sidelight" / "a") == installed


@pytest.mark.slow
def test_a_change_made_while_it_was_away_applies_and_outlasts_the_relay(usb):
    with simulated() as board:
        set_up(usb, "desk", board)
        sidelight("config", "set", "displays.desk.theme", "light")
        with running_relay():
            board.wait_for_view()
        call = board.wire.hello["call"]
        board.reset()
        board.wait_until(lambda: board.wire.hello["call"] != call and board.chip.boots == 2)
        board.wait_for(lambda picture: lightness(picture) > 150)
