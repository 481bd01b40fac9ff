"""Every shipped board, from boot to input, with the whole firmware on real MicroPython."""

import asyncio
from functools import cache

import pytest
from PIL import Image

from sidelight.settings.schema import DisplaySettings, Settings
from sidelight_layouts.local import Local
from sidelight_layouts.panel import Panel
from sidelight_sim.chips.facts import SHIPPED
from sidelight_sim.scenes import SceneDesk
from sidelight_sim.still import render
from tests.chips.bench import as_lit, same, within_circle
from tests.support.simulated import simulated


class TurningDesk(SceneDesk):
    def context(self, display):
        self._display, self._loop = display, asyncio.get_running_loop()
        return super().context(display)

    def turn(self, rotation):
        turned = DisplaySettings(id=self._display.hello.id, rotation=rotation)
        self.settings = Settings(displays={"desk": turned})
        self._loop.call_soon_threadsafe(self._display.wake)


def deck_as_seen(device, view, battery):
    board, local = device.board, Local()
    local.battery = battery
    panel = Panel(*device.circuit.size, board.dpi, board.kind, board.round, bool(board.touch))
    picture = render(view, panel, local)
    assert not same(picture, picture.rotate(180))
    return within_circle(picture) if board.round else picture


def wait_for_upright_deck(device):
    view = device.wait_for_view()
    assert view["shape"] in ("deck", "dial", "matrix")
    look = as_lit if device.board.kind == "matrix" else Image.Image.copy  # LEDs round their colors
    drawn = cache(lambda battery: look(deck_as_seen(device, view, battery)))

    def is_upright(picture):
        # The board adds its charge to the picture some time after it has measured it.
        charges = [news["battery"] for kind, news in device.wire.from_board if kind == "health"]
        return any(same(look(picture), drawn(charge)) for charge in (None, *charges))

    device.wait_for(is_upright, "the deck")


def wait_for_action(device, act):
    heard = device.wire.from_board
    before = len(heard)
    act()
    return device.wait_until(
        lambda: next((payload[1] for kind, payload in heard[before:] if kind == "act"), None)
    )


@pytest.mark.slow
@pytest.mark.parametrize("board_id", SHIPPED)
def test_it_draws_the_deck_upright_in_each_rotation_and_takes_input(micropython, board_id):
    desk = TurningDesk("design")
    with simulated(board_id, micropython, desk=desk, speed=2) as device:
        wait_for_upright_deck(device)
        for turn in (90, 180, 270):
            call = device.wire.hello["call"]
            device.circuit.rotation = (device.board.rotation + turn) % 360
            desk.turn(device.circuit.rotation)
            device.wait_until(lambda call=call: device.wire.hello["call"] != call, "a new hello")
            wait_for_upright_deck(device)
        if device.circuit.buttons:
            assert wait_for_action(device, lambda: device.press("next")) == "."
        if device.board.touch:
            x, y, width, height = device.targets["menu"]
            off_centre = (x + width // 4, y + height // 2)  # one board ignores its centre line
            assert wait_for_action(device, lambda: device.tap(off_centre)) == "menu"
