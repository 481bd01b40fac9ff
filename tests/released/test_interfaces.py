"""What release 0.1.0 offered to programs, displays and feeds, as recorded from it in v1/."""

import json
import sys

import pytest

from tests.released import outside
from tests.released.outside import RECORDED, recorded, relay, run, until
from tests.support.commands import sidelight

FEED = [json.loads(line) for line in (RECORDED / "feed.jsonl").read_text("utf-8").splitlines()]


def test_every_flag_remains():
    offered = outside.flags(lambda *arguments: sidelight(*arguments).output)
    assert set(recorded("flags.json")) - offered == set()


@pytest.mark.slow
def test_every_json_field_remains(home):
    now = outside.public_fields(home)
    lost = {name: set(then) - set(now[name]) for name, then in recorded("fields.json").items()}
    assert not any(lost.values()), lost


@pytest.mark.slow
@pytest.mark.parametrize("board", ["cyd", "trmnl"])
def test_a_released_display_gets_a_deck_that_it_can_draw(home, board):
    then = recorded("boards.json")[board]
    deck = outside.deck_for(home, then["hello"])
    for key in ("shape", "n", "rows", "grid", "led"):
        assert deck[key] == then["deck"][key]
    assert deck["1"][:3] == then["deck"]["1"][:3]
    assert len(deck["1"]) == len(then["deck"]["1"])  # it unpacks a row by position


@pytest.mark.slow
def test_a_released_feed_is_understood(home):
    replay = "import sys; print(open(sys.argv[1]).read(), flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", replay, str(RECORDED / "feed.jsonl")]
    run("remote", "add", "box", "--no-check", "--", *command)
    sent = [line["session"] for line in FEED if line["type"] == "sessionnews"]
    with relay(home) as running:
        shown = until(lambda: running.get("/v1/state?all")["sessions"])
    assert {(session["id"], session["state"], session["machine"]) for session in shown} == {
        (session["id"], session["state"], "box") for session in sent
    }


@pytest.mark.slow
def test_a_feed_still_says_all_that_a_released_relay_expects(home):
    lines = outside.feed_lines(home, recorded("ping.json"))
    assert lines[0]["protocol"] == 1
    for kind in ("hello", "beat", "agentnews", "sessionnews"):
        then, now = ([line for line in said if line["type"] == kind] for said in (FEED, lines))
        assert outside.fields(then) - outside.fields(now) == set()

    def step_types(said):
        agents = [line["agent"] for line in said if line["type"] == "agentnews"]
        return {step["type"] for agent in agents for step in agent["steps"]}

    assert step_types(lines) == step_types(FEED)
    assert set(FEED[-1]) <= set(lines[-1])
