"""What a board offers beyond the first release, on every panel that says it has it."""

import pytest

from sidelight.frontends.board.screens import build
from sidelight.frontends.board.screens.page import Route
from sidelight_layouts.capacity import capacity
from sidelight_layouts.shapes.request import Plan
from sidelight_layouts.theme import FAILED
from sidelight_sim.scenes import scene_context
from sidelight_sim.still import render
from tests.support.drawing import GLASSES, faults, laid_out, panel_named

PANELS = {
    name + "-turned" * turned: panel_named(name, turned)
    for name in GLASSES
    for turned in (False, True)
}
REQUEST = {
    "shape": "request",
    "title": "api",
    "note": "1:00",
    "tool": ["Bash", "x failed", FAILED],
    "text": ["cls"],
    "deny": ["No", "?deny"],
    "main": ["Hold", "!allow"],
}


@pytest.mark.parametrize(
    "name", [name for name in PANELS if "menu_key" in capacity(PANELS[name])["features"]]
)
def test_the_menu_key_has_a_place_of_its_own(name):
    text = {"shape": "text", "text": [], "title": "a-long-project-name", "info": "Opus · 2m"}
    for view in (text, text | {"page": [10, 12]}, REQUEST, REQUEST | {"dense": 1}):
        view = view | {"menu": "more"}
        assert faults(view, PANELS[name]) == []
        assert "more" in [target[-1] for target in laid_out(view, PANELS[name])[1]]


@pytest.mark.parametrize("name", PANELS)
def test_a_dense_request_holds_no_less_and_fits_when_full(name):
    panel = PANELS[name]
    usual, dense = Plan(panel), Plan(panel, dense=True)
    assert dense.room // dense.pitch >= usual.room // usual.pitch
    full = REQUEST | {"dense": 1, "text": ["cÅgy"] * (dense.room // dense.pitch)}
    assert faults(full, panel) == []


@pytest.mark.parametrize("name", ["cyd", "large"])
def test_a_dim_row_looks_different_and_stays_legible(name):
    panel = PANELS[name]
    deck = build(Route(), scene_context("design", capacity(panel))).view
    dimmed = deck | {"dim": deck["rows"][1:]}
    assert faults(dimmed, panel) == []
    assert render(dimmed, panel).tobytes() != render(deck | {"dim": []}, panel).tobytes()
