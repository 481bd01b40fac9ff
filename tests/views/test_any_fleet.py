"""Whatever the agents do and whatever the panel, each screen fits, draws and leads somewhere."""

import json
import unicodedata
from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sidelight.fleet import events as ev
from sidelight.fleet.model import Phase, WorkflowAgent
from sidelight.frontends.board.screens import SCREENS, build
from sidelight.frontends.board.screens.page import Context, Route
from sidelight_fw.wire import MESSAGE_BYTES
from sidelight_layouts.capacity import capacity
from sidelight_layouts.panel import Panel
from sidelight_sim.scenes import NOW
from sidelight_sim.scenes.stage import Stage
from tests.support.drawing import faults, laid_out
from tests.support.glass import PANELS, context, strings_in

OVERLAY_BYTES = 300  # the card, a toast and the message's own head

floods = st.builds(str.__mul__, st.sampled_from('i"\\修🚀жW/'), st.sampled_from([30, 9000]))
texts = st.one_of(
    st.text(max_size=12),
    st.sampled_from(
        ["", " ", "\x1b[2J\x03", "a\u202eb", "\ud83d", "e" + "\u0301" * 99, "x\n" * 99]
    ),
    floods,
)
dollars = st.integers(0, 10**8).map(lambda mills: mills / 1000)
states = st.sampled_from(["working", "done", "failed", "idle", "stopped"])
outcomes = st.sampled_from(["pending", "ok", "failed", "denied", "interrupted"])


@st.composite
def panels(draw):
    sides = st.integers(128, 500) | st.integers(500, 1200)
    width, height = draw(sides), draw(sides)
    kind, dpi = draw(st.sampled_from(["lcd", "epaper"])), draw(st.integers(100, 260))
    round = kind == "lcd" and draw(st.integers(0, 4)) == 4
    if round:
        width = height = max(240, width // 2)
    touch = draw(st.booleans()) and min(width, height) * 25.4 / dpi > 22  # three fingers across
    return Panel(width, height, dpi, kind, round, touch)


@st.composite
def fleets(draw_freely):
    # Chance alone seldom makes every text long at once, which is what fills a message.
    only = draw_freely(st.none() | floods)

    def draw(strategy):
        return only if only and strategy is texts else draw_freely(strategy)

    stage = Stage()
    for _ in range(draw(st.integers(1, 3))):
        facts = {
            name: draw(st.none() | texts) for name in ("branch", "machine", "account", "title")
        }
        main = stage.session(draw(texts), draw(st.integers(0, 10**6)), draw(texts), **facts)
        cast = [main]
        for deed in draw(st.permutations(DEEDS) | st.lists(st.sampled_from(DEEDS), max_size=14)):
            for _ in range(draw(st.sampled_from([1, 15])) if deed in REPEATED else 1):
                deed(draw(st.sampled_from(cast)), draw, cast)
        main.session.stale_since = draw(st.sampled_from([None, None, NOW - 60]))
    return stage.scene(draw(st.tuples(*[dollars] * 6)))


def _spawn(actor, draw, cast):
    cast.append(actor.spawn(draw(texts), draw(texts), draw(texts)))


def _call(actor, draw, cast):
    tool, text = draw(st.sampled_from(["Edit", "Bash", "Read"]) | texts), draw(texts)
    actor.call(tool, text, draw(outcomes), file_path=text, old_string=text, new_string="new")


def _workflow(actor, draw, cast):
    phases = tuple(
        Phase(
            title=draw(texts), agents=[WorkflowAgent(label=draw(texts), state=draw(states))] * size
        )
        for size in draw(st.lists(st.sampled_from([0, 1, 7, 300]), max_size=5))
    )
    actor.tell(ev.WorkflowSeen, f"w{len(cast)}", draw(texts), phases=phases)


REPEATED = [_spawn, _call]
DEEDS = [
    *REPEATED,
    _workflow,
    lambda actor, draw, cast: actor.prompt(draw(texts)),
    lambda actor, draw, cast: actor.say(draw(texts)),
    lambda actor, draw, cast: actor.finish(draw(texts)),
    lambda actor, draw, cast: actor.ask(draw(texts), command=draw(texts)),
    lambda actor, draw, cast: actor.fail("refusal", draw(texts), category=draw(texts)),
    lambda actor, draw, cast: actor.fail("limit", draw(texts), resets_at=NOW + 99_999),
    lambda actor, draw, cast: actor.spend(draw(st.integers(1, 10**7)), draw(st.none() | dollars)),
    lambda actor, draw, cast: actor.context(draw(st.integers(0, 900)), draw(texts)),
    lambda actor, draw, cast: actor.tell(ev.Advised, "advice", draw(st.booleans())),
    lambda actor, draw, cast: actor.tell(ev.TodosListed, (("completed", draw(texts)),) * 3),
    lambda actor, draw, cast: actor.tell(
        ev.LimitRead, len(cast) * 30, draw(st.floats(0, 200)), None
    ),
    lambda actor, draw, cast: actor.tell(ev.Exited),
]


def check(route, ctx, panel):
    """Return where the page's targets lead."""
    page = build(route, ctx)
    assert page.route.screen == route.screen
    sent = json.dumps(page.view, ensure_ascii=False, separators=(",", ":")).encode()
    assert len(sent) <= MESSAGE_BYTES - OVERLAY_BYTES
    view = json.loads(sent)
    for character in set("".join(strings_in(view))):
        assert unicodedata.category(character) != "Cc" and character != "\u202e"
    assert not faults(view, panel), (route, view)
    actions = [target[4] for target in laid_out(view, panel)[1]]
    assert ("menu" if route.screen == "deck" else "back") in actions
    links = [page.links[action] for action in actions if action != "back"]
    return [link for link in links if isinstance(link, Route)]


def wander(ctx, panel, depth):
    """From each screen, follow one link of each sort; none may end on "gone"."""
    routes, seen = [Route(screen) for screen in SCREENS if screen != "request"], set()
    for _ in range(depth):
        links = [link for route in routes for link in check(route, ctx, panel)]
        sorts = {
            (link.screen, bool(link.item), bool(link.agent), link.page == 1): link for link in links
        }
        routes = [link for link in sorts.values() if link not in seen and link.screen != "request"]
        seen |= set(routes)
        for link in routes:
            title = build(link, ctx).view.get("title")
            assert title not in ("Session gone", "Agent gone", "Step gone", "No such agents")


@settings(max_examples=40)
@given(fleets(), panels(), st.booleans())
def test_any_fleet_on_any_panel(scene, panel, privacy):
    ctx = Context(
        now=NOW,
        capacity=capacity(panel),
        sessions=scene.sessions,
        limits=scene.limits,
        timeline=scene.timeline,
        week=scene.week,
        epoch=NOW,
        zone=UTC,
        epaper=panel.one_bit,
        privacy=privacy,
    )
    wander(ctx, panel, depth=3)


@pytest.mark.slow
@pytest.mark.parametrize("scene", ["design", "crowd", "trouble", "scripts", "empty"])
def test_each_scene_on_each_shipped_size(scene):
    base = context(scene)
    for panel in PANELS:
        wander(replace(base, capacity=capacity(panel), epaper=panel.one_bit), panel, depth=2)
