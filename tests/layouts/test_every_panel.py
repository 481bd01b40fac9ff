"""Every shape on any panel: nothing off the glass, overlapping, faint or too small to touch."""

import json
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sidelight.frontends.board.screens import SCREENS, build, relay_pages
from sidelight.frontends.board.screens.page import Route
from sidelight_fw.wire import MESSAGE_BYTES
from sidelight_layouts.capacity import capacity
from sidelight_layouts.panel import Panel
from sidelight_sim.scenes import SCENES, scene_context
from tests.support.drawing import GLASSES, faults, laid_out, local_with, panel_named

NOTICES = [
    relay_pages.invitation().view,
    relay_pages.mismatch(board_is_older=False).view,
    {"shape": "notice", "state": 1, "title": "Crashed", "lines": ["MemoryError", "x y" * 40]},
    {"shape": "card"},
]


@cache
def scene(name):
    return scene_context(name, {}, answering=True)


def context(name, panel, **changes):
    return replace(scene(name), capacity=capacity(panel), epaper=panel.one_bit, **changes)


@st.composite
def glasses(draw):
    """Panel's arguments. Glass that is under three fingers wide has buttons instead."""
    kind = draw(st.sampled_from(["lcd", "lcd", "epaper"]))
    is_round = kind == "lcd" and draw(st.integers(0, 4)) == 4
    short = draw(st.integers(200 if is_round else 120, 480))
    long = short if is_round else draw(st.integers(max(short, 200), 800))
    dpi = draw(st.integers(100, 250))
    touch = kind == "lcd" and draw(st.booleans()) and short * 25.4 / dpi >= 24
    size = draw(st.permutations([long, short]))
    return (*size, dpi, kind, is_round, touch, draw(st.sampled_from([None, "dark", "light"])))


def a_moment(data, view, panel):
    """The view and local state with something pressed, in focus, or covering the header."""
    actions = st.sampled_from([None, *(target[4] for target in laid_out(view, panel)[1])])
    local = local_with(
        pressed=data.draw(actions),
        focus=data.draw(actions),
        hold=data.draw(st.sampled_from([0, 60, 100])),
        clock=data.draw(st.sampled_from([0, 59, 3000, 10**7])),
        link=data.draw(st.sampled_from(["usb", "wifi", "ble"])),
        battery=data.draw(st.sampled_from([None, 7, 100])),
    )
    cover = data.draw(st.integers(0, 7)) if view["shape"] != "card" else 0
    if cover == 6:
        local.banner = "Offline since 25 Dec 14:31"
    return view | {"toast": [4, "docs-site is done"]} if cover == 7 else view, local


@pytest.mark.slow
@settings(max_examples=300)
@given(glasses(), st.sampled_from(list(SCENES)), st.sampled_from(SCREENS), st.data())
def test_a_walk_from_any_screen_finds_no_fault(glass, name, screen, data):
    panel = Panel(*glass)
    ctx = context(name, panel, frozen=False, privacy=data.draw(st.integers(0, 5)) == 5)
    route = Route(screen)
    for _ in range(2):
        page = build(route, ctx)
        assert len(json.dumps(page.view, ensure_ascii=False).encode()) < MESSAGE_BYTES
        view, local = a_moment(data, page.view, panel)
        assert faults(view, panel, local) == []
        routes = [link for link in page.links.values() if isinstance(link, Route)]
        route = data.draw(st.sampled_from(routes or [route]))


@settings(max_examples=100)
@given(glasses(), st.sampled_from(NOTICES), st.data())
def test_notices_have_no_fault(glass, notice, data):
    panel = Panel(*glass)
    view, local = a_moment(data, notice, panel)
    assert faults(view, panel, local) == []


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("glass", GLASSES)
def test_every_scene_is_faultless_on_real_panels(glass, turned):
    panel = panel_named(glass, turned, "light" if turned else None)
    found = {
        (name, screen): faults(build(Route(screen), context(name, panel)).view, panel)
        for name in SCENES
        for screen in SCREENS
    }
    assert {where: what for where, what in found.items() if what} == {}


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("glass", GLASSES)
def test_back_is_always_at_the_top_left(glass, turned):
    panel = panel_named(glass, turned)
    for name, screen in product(("design", "empty"), set(SCREENS) - {"deck"}):
        targets = laid_out(build(Route(screen), context(name, panel)).view, panel)[1]
        assert [target[:2] for target in targets if target[4] == "back"] == [(0, 0)], screen


def test_the_checks_find_what_they_look_for():
    panel = panel_named("cyd")
    view = build(Route(), context("design", panel)).view
    view["grid"][:3] = 4, 20, 340
    view["grid"][3] -= 12
    panel.colors = (0x202020,) * len(panel.colors)
    found = " ".join(faults(view, panel))
    for kind in ("leaves the glass", "overlaps", "contrast", " mm", "overlap "):
        assert kind in found + " "
