"""docs/reference/protocol.md is the contract with a board."""

import json
import re
from pathlib import Path

from sidelight.frontends.board.screens import SCREENS, build
from sidelight.frontends.board.screens.page import Route
from sidelight_layouts.capacity import capacity
from sidelight_sim.scenes import scene_context
from tests.support.drawing import faults, panel_named, texts
from tests.support.glass import CYD

PAGE = (Path(__file__).parents[2] / "docs/reference/protocol.md").read_text(encoding="utf-8")


def test_every_shape_and_key_is_described():
    used = set()
    for panel in map(panel_named, ("cyd", "round", "paper")):
        for scene in ("design", "one", "empty", "trouble"):
            ctx = scene_context(scene, capacity(panel), panel.one_bit, answering=True)
            for view in (build(Route(screen), ctx).view for screen in SCREENS):
                used |= {view["shape"], *(re.sub(r"^\d+", "KEY", key) for key in view)}
    assert {name for name in used if f"`{name}`" not in PAGE} == set()


def test_the_example_draws():
    view = json.loads(re.search(r"```json(.*?)```", PAGE, re.DOTALL)[1])
    assert faults(view, CYD) == []
    assert {"1 needs you", "0:42", "4m", "5h 62%"} <= set(texts(view, CYD))
