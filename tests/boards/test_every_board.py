"""The whole firmware of every board on real MicroPython, behind the strict chip models."""

import pytest
from PIL import Image, ImageChops, ImageDraw

from sidelight.boards.catalogue import shipped_boards
from sidelight.settings.schema import DisplaySettings, Settings
from sidelight_layouts.local import Local
from sidelight_layouts.panel import Panel
from sidelight_sim.scenes import SceneDesk
from sidelight_sim.still import render
from tests.support.simulated import simulated


def shows(picture, view, model):
    """Whether the glass equals the view as drawn with no driver and no chip."""
    local = Local()
    local.link = "usb"
    panel = Panel(*picture.size, model.dpi, model.kind, model.round, bool(model.touch))
    wrong = ImageChops.difference(picture, render(view, panel, local)).convert("L")
    if model.round:
        glass = Image.new("L", picture.size)
        ImageDraw.Draw(glass).ellipse((2, 2, picture.width - 3, picture.height - 3), 255)
        wrong = ImageChops.darker(wrong, glass)
    return wrong.getextrema()[1] < 40


@pytest.mark.parametrize("board_id", shipped_boards())
def test_it_draws_the_deck_upright_in_each_rotation_and_takes_input(board_id, micropython):
    desk = SceneDesk("design")
    with simulated(board_id, micropython, desk=desk, speed=2) as board:
        model = board.board
        board.settle()
        for turn in (0, 90, 180, 270):
            if turn:
                call = board.wire.hello["call"]
                board.circuit.rotation = rotation = (model.rotation + turn) % 360
                own = DisplaySettings(id=board.wire.hello["id"], rotation=rotation)
                desk.settings = Settings(displays={"desk": own})
                board.wait_until(lambda call=call: board.wire.hello["call"] != call)
            view = board.wait_for_view()
            board.wait_for(lambda picture, view=view: shows(picture, view, model), timeout=15)

        if model.touch:
            action = list(board.targets)[-1]
            board.tap(action)
        else:
            action = "."
            board.press("next")
        board.wait_until(lambda: ("act", [view["at"], action]) in board.wire.from_board)
