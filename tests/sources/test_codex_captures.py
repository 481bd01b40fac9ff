"""Recordings of the real Codex, against what its model server counted."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.sources.codex.source import CodexSource
from tests.support import codex_opencode_ledger as truth
from tests.support.replay import CAPTURES, Player, Step, hook_steps, in_order, line_steps

NAMES = truth.names("codex")
PUBLIC = Path(__file__).parents[3] / "shared" / "captures" / "public"
needs_public = pytest.mark.skipif(not PUBLIC.exists(), reason="no public rollouts beside the repo")


def player(directory):
    return Player(CodexSource([directory]), directory)


def files(name):
    home = CAPTURES / "codex" / name / "home" / ".codex"
    return [step for path in home.glob("sessions/**/*.jsonl") for step in line_steps(home, path)]


def hooks(name):
    steps = hook_steps(CAPTURES / "codex" / name / "hooks.jsonl")
    return [step for step in steps if "hook_event_name" in json.loads(step.data)]  # not `notify`


def replay(name, mode, directory):
    if mode == "at rest":
        shutil.copytree(CAPTURES / "codex" / name / "home" / ".codex", directory / "copy")
        return player(directory / "copy").scan(in_order(files(name))[-1].at)
    steps = in_order(files(name) * ("files" in mode), hooks(name) * ("hooks" in mode))
    return player(directory).play(steps)


@pytest.mark.parametrize("mode", ["at rest", "files", "files and hooks"])
@pytest.mark.parametrize("name", NAMES)
def test_tokens_agents_calls_and_endings_match_the_ledger(name, mode, tmp_path):
    play, expected = replay(name, mode, tmp_path), truth.expected("codex", name)
    truth.assert_matches(play, expected)
    limits = [
        (limit.used_percent, limit.window_minutes, limit.resets_at) for limit in play.fleet.limits
    ]
    if name != "usage_limit":  # whose last reading is the 429's
        windows = expected["last_rate_limits"].values()
        assert [limit[1:] for limit in limits] == [
            (w["window_minutes"], w["resets_at"]) for w in windows
        ]
    counts = play.source.diagnostics
    assert (counts.unknown_records, counts.unreadable_records, counts.refused_hooks) == (0, 0, 0)


ASKED = "working needs_you working done "
STATES = {
    "simple": "idle working done ended",
    "interrupt": "idle working idle working idle working done ended",
    "subagents": f"idle working done {ASKED} ended",
    "approval": f"idle {ASKED} working needs_you done {ASKED * 2} working needs_you idle ended",
    "usage_limit": "idle working done working",  # an error fires no hook
    "resume": "idle working done ended done working done working done working done ended",
}


@pytest.mark.parametrize("name", STATES)
def test_hooks_alone_give_the_states_that_they_can_tell(name, tmp_path):
    play = replay(name, "hooks", tmp_path)
    assert next(iter(play.states.values())) == STATES[name].split()
    assert all(session.spend is None for session in play.sessions.values())


@pytest.mark.parametrize("name", ["simple", "interrupt", "subagents"])
def test_files_beside_hooks_add_no_flicker(name, tmp_path):
    assert list(replay(name, "files and hooks", tmp_path).states.values()) == [STATES[name].split()]


def test_hooks_alone_join_subagents_to_their_calls(tmp_path):
    agents = list(replay("subagents", "hooks", tmp_path).session.agents.values())[1:]
    assert [(agent.task, agent.tool_use_id, agent.state) for agent in agents] == [
        ("count_words", "call_e5c0ae4b3e4c755fb6ec5380", "done"),
        ("find_todos", "call_b62427d17215085126a52619", "done"),
    ]


def test_a_usage_limit_gives_its_cause_and_reset_time(tmp_path):
    play = replay("usage_limit", "at rest", tmp_path)
    problem = play.session.problem
    assert (play.session.state, problem.kind, problem.resets_at) == ("failed", "limit", 1798226025)
    assert "hit your usage limit" in problem.cause
    assert [limit.used_percent for limit in play.fleet.limits] == [100, 62.5]


def test_a_session_has_its_title_branch_and_context(tmp_path):
    session = replay("usage_limit", "at rest", tmp_path).session
    assert (session.title, session.branch) == ("Tidy the blog", "main")
    assert (session.main.context_tokens, session.main.context_window) == (12089, 475000)


@pytest.mark.parametrize("mode", ["at rest", "files and hooks"])
def test_a_compaction_counts_once_and_a_fork_names_its_origin(mode, tmp_path):
    first, fork = sorted(replay("resume", mode, tmp_path).sessions.values(), key=lambda s: s.id)
    assert (first.compactions, first.compacting, fork.forked_from) == (1, False, first.id)


@given(st.sampled_from(NAMES), st.randoms(use_true_random=False))
def test_cut_appends_and_repeated_or_lost_hooks_change_nothing(name, random):
    pieces = []
    for step in files(name):
        cut = random.randrange(len(step.data))
        pieces += [Step(step.at, part, step.file) for part in (step.data[:cut], step.data[cut:])]
    unreliable = [step for step in hooks(name) for _ in range(random.choice([0, 1, 1, 2]))]
    with tempfile.TemporaryDirectory() as directory:
        play = player(Path(directory)).play(in_order(pieces, unreliable))
    truth.assert_matches(play, truth.expected("codex", name))


@needs_public
def test_a_real_fork_that_replays_its_parent_counts_only_its_own():
    sessions = player(PUBLIC / "codexbar" / "home").scan(2e9).sessions
    totals = {id: session.spend.tokens.total for id, session in sessions.items()}
    assert totals == {"parent-session": 13_398_113, "child-session": 15_309_178 - 13_398_113}


@needs_public
def test_real_rollouts_of_older_versions():
    play = player(PUBLIC / "irrlicht-codex" / "home").scan(1787006450)
    may, august = sorted(play.sessions.values(), key=lambda session: session.started)
    assert [turn.ending for turn in may.turns] == ["interrupt", "stop"]
    assert (may.spend.tokens.total, may.spend.tokens.cache_read) == (29417 + 15, 29056)
    assert (may.main.answer, august.spend.tokens.total) == ("ok", 22724 + 177)
    first, second = truth.calls(august.main)
    assert (first.outcome, second.target[:13]) == ("denied", "printf %s hi ")
    assert play.source.diagnostics.unreadable_records == 0
