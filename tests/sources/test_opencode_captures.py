"""Recordings of the real OpenCode, against what its model server counted."""

import tempfile
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import codex_opencode_ledger as truth
from tests.support.opencode_database import Database, copy_database, player
from tests.support.replay import CAPTURES, json_lines

NAMES = truth.names("opencode")


def events(name):
    for line in json_lines(CAPTURES / "opencode" / name / "hooks.jsonl"):
        if line["payload"].get("hook") == "dispose":
            yield line["t"], {"type": "sidelight.disposed", "properties": {}}
        elif line["payload"].get("type", "").startswith(("sess", "mess", "perm", "question")):
            yield line["t"], line["payload"]


def replay(name, mode, directory, times=lambda: 1):
    """`times` says how often each event is posted, and each write is noticed."""
    play = player(directory)
    if mode == "at rest":
        copy_database(name, directory)
        return play.scan(max(at for at, _ in events(name)))
    database = Database(play) if "files" in mode else None
    for play.now, event in events(name):
        if database:
            database.store(event)
            for _ in range(times()):
                database.announce()
        for _ in range(times() if "hooks" in mode else 0):
            play.hook(event)
    if database:
        with closing(database.connection):
            database.announce()
    return play


@pytest.mark.parametrize("mode", ["at rest", "files", "files and hooks"])
@pytest.mark.parametrize("name", NAMES)
def test_tokens_agents_calls_and_endings_match_the_ledger(name, mode, tmp_path):
    play, expected = replay(name, mode, tmp_path), truth.expected("opencode", name)
    truth.assert_matches(play, expected)
    cost = sum(model["cost_usd"] for model in expected["tokens_by_model"].values())
    assert sum(each.client_cost_usd for each in play.sessions.values()) == pytest.approx(cost)
    assert play.source.diagnostics.unreadable_records == 0


ALLOWED, REJECTED = "working needs_you working done ", "working needs_you working idle "
STATES = {
    "simple": "idle working done ended",
    "interrupt": "idle working idle working idle working done ended",
    "subagents": f"idle {ALLOWED} ended",
    "approval": f"idle {ALLOWED} {REJECTED} {ALLOWED} {REJECTED} {ALLOWED} ended",
    "usage_limit": "idle working done ended done working failed ended",
    "resume": "idle working done ended done working done ended",
}


@pytest.mark.parametrize("mode", ["hooks", "files and hooks"])
@pytest.mark.parametrize("name", NAMES)
def test_states_follow_one_another_without_flicker(name, mode, tmp_path):
    play = replay(name, mode, tmp_path)
    assert next(iter(play.states.values())) == STATES[name].split()
    assert len(play.sessions) == (2 if name == "resume" else 1)


def test_files_alone_show_a_question_but_no_permission_request(tmp_path):
    (states,) = replay("approval", "files", tmp_path).states.values()
    assert states == f"idle {'working done working idle ' * 2} {ALLOWED}".split()


def test_an_api_error_gives_its_cause(tmp_path):
    session = replay("usage_limit", "at rest", tmp_path).session
    assert (session.state, session.problem.cause) == ("failed", "Your credit balance is too low")


def test_a_session_has_its_title_tasks_and_named_subagents(tmp_path):
    session = replay("simple", "at rest", tmp_path / "a").session
    assert (session.title, session.todos_total, session.todo) == (
        "Tidy the blog",
        1,
        "Fix the typo",
    )
    agents = list(replay("subagents", "at rest", tmp_path / "b").session.agents.values())[1:]
    named = sorted((agent.type, agent.task) for agent in agents)
    assert named == [("explore", "Find to-dos"), ("general", "Count words")]


@settings(max_examples=25)
@given(st.sampled_from(NAMES), st.randoms(use_true_random=True))
def test_missed_writes_and_repeated_or_lost_events_change_nothing(name, random):
    with tempfile.TemporaryDirectory() as directory:
        play = replay(name, "files and hooks", Path(directory), lambda: random.choice([0, 0, 1, 2]))
    truth.assert_matches(play, truth.expected("opencode", name))


@pytest.mark.parametrize(("name", "seed"), [("approval", 480), ("subagents", 10)])
def test_a_turn_ends_though_its_first_busy_and_its_idle_were_lost(name, seed, tmp_path):
    random = Random(seed)
    play = replay(name, "files and hooks", tmp_path, lambda: random.choice([0, 0, 1, 2]))
    truth.assert_matches(play, truth.expected("opencode", name))
