"""What the screens say, before any front end has fitted it."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.content import words
from sidelight.content.agents import agent_tree
from sidelight.content.parts import Block, Empty, Link
from sidelight.content.screens import AnyScreen, follow
from sidelight.content.states import LOOKS, PALETTE
from sidelight.content.steps import agent_steps
from sidelight.content.usage import usage
from sidelight.fleet import events as ev
from sidelight.fleet.model import State
from sidelight_layouts import theme
from sidelight_layouts.local import text_at
from sidelight_sim.scenes import NOW
from sidelight_sim.scenes.stage import HAIKU, HOUR, MINUTE, Stage
from tests.support.content import every_screen, snapshot
from tests.support.glass import strings_in


@pytest.mark.parametrize("scene", ["design", "trouble", "scripts"])
def test_every_link_leads_somewhere_and_every_screen_survives_json(scene):
    for screen in every_screen(snapshot(scene)):
        assert not isinstance(screen, Empty)
        assert msgspec.json.decode(msgspec.json.encode(screen), type=AnyScreen) == screen


def test_no_screen_holds_a_control_code_or_half_a_character():
    text, stage = "a\x1b[2J\x07\u202e\ud83db", Stage()
    main = stage.session(text, HOUR, text, branch=text, title=text, machine=text)
    main.prompt(text)
    main.call(text, text, command=text)
    main.call("Edit", text, file_path=text, old_string=text, new_string="b")
    main.spawn(text, text, text).fail("refusal", text, category=text, request_ids=(text,))
    main.ask(text, command=text)
    for screen in every_screen(snapshot(stage)):
        texts = strings_in(msgspec.json.decode(msgspec.json.encode(screen)))
        assert "".join(texts).replace("\n", "").isprintable()


@pytest.mark.parametrize("screen", ["session", "agents", "agent", "step", "workflow", "request"])
def test_a_link_to_what_has_gone_says_so(screen):
    fleet = snapshot("design")
    assert isinstance(follow(fleet, Link(screen, "gone", "x", "x", "x")), Empty)


def test_a_subagent_hangs_from_the_call_that_began_it():
    fleet = snapshot("one")
    tree = agent_tree(fleet, next(iter(fleet.sessions)))
    main, worker = tree.rows[:2]
    assert (main.model, main.effort, tree.advisor.doing.text) == ("Opus 5.5", "xhigh", "3 calls")
    assert (worker.parent, worker.depth, worker.model) == (main.id, 1, "Sonnet 5.5")
    (call,) = [row for row in follow(fleet, main.link).rows if row.id == worker.begun_by.item]
    assert (call.kind, call.link) == ("spawn", worker.link)


def test_steps_in_full_have_inputs_results_and_diffs():
    stage = Stage()
    main = stage.session("api", HOUR)
    main.call("Edit", "Saved", file_path="/home/dev/api/a.py", old_string="a\nb", new_string="a\nc")
    (row,) = agent_steps(snapshot(stage), main.session.key, in_full=True).rows
    assert row.blocks == [
        Block("field", "a.py"), Block("context", "a"), Block("removed", "b"), Block("added", "c"),
        Block("heading", "Result"), Block("code", "Saved"),
    ]  # fmt: skip


def test_a_part_of_a_long_list_is_that_part_of_the_whole():
    stage = Stage()
    main = stage.session("api", HOUR)
    for number in range(9):
        main.spawn("Explore", f"Look {number}", HAIKU)
    fleet, key = snapshot(stage), main.session.key
    for link in (Link("agents", key), Link("agent", key), Link("timeline")):
        whole, part = follow(fleet, link), follow(fleet, link, slice(2, 5))
        assert (part.rows, part.total) == (whole.rows[2:5], len(whole.rows))


def test_a_limit_gives_its_pace_only_while_it_will_not_last():
    stage = Stage()
    stage.session("api", MINUTE).tell(ev.LimitRead, 300, 80.0, NOW + 88 * MINUTE)
    (limit,) = snapshot(stage).limits
    paces = [
        usage(snapshot(stage, limits=[msgspec.structs.replace(limit, runs_out_at=at)]))
        .limits[0]
        .pace
        for at in (NOW + 68 * MINUTE, NOW - 1, None)
    ]
    assert paces == ["runs out about 15:40, resets 16:00", "resets 16:00", "resets 16:00"]


@pytest.mark.parametrize(("index", "name"), [(0, "dark"), (1, "light")])
def test_every_front_end_has_the_boards_colours(index, name):
    board = [f"#{color:06x}" for color in theme.colors("lcd", name)]
    assert [getattr(LOOKS[state], name) for state in State] == board[: len(State)]
    for role, colors in PALETTE.items():
        assert colors[index] == board[getattr(theme, role.replace("on_alert", "on_fill").upper())]


@given(st.integers(-5, 10**6))
def test_an_age_reads_as_a_board_ticks_it(seconds):
    assert words.age(seconds) == text_at(0, seconds)
