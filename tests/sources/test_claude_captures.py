"""Recordings of the real Claude Code, against what its model server counted."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidelight.fleet.model import Call, Tokens
from sidelight.sources.claude.source import ClaudeSource
from tests.support import claude_captures as captures
from tests.support.replay import Player, Step, in_order

ENDINGS = {"completed": "stop", "interrupted": "interrupt", "refusal": "refusal", "killed": None}
OUTCOMES = {"error": "failed", "killed": "pending"}
ADVISOR_TOKENS = 15_800  # outside the ledger's totals
PUBLIC = Path(__file__).parents[3] / "shared" / "captures" / "public"


def replay(name, mode, directory):
    if mode == "at rest":
        return captures.read_at_rest(name, directory)
    files = captures.files(name) if "files" in mode else []
    hooks = captures.hooks(name) if "hooks" in mode else []
    return captures.player(directory).play(in_order(files, hooks))


def counted(spends):
    total = Tokens()
    for spend in spends:
        total = total.plus(spend.tokens)
    return total.input, total.output, total.cache_read, total.cache_write


def ledger(models):
    kinds = ("input", "output", "cache_read_input", "cache_creation_input")
    return tuple(sum(model[f"{kind}_tokens"] for model in models.values()) for kind in kinds)


def agents(play):
    return [agent for session in play.sessions.values() for agent in session.agents.values()]


def endings(play):
    turns = [turn for session in play.sessions.values() for turn in session.turns]
    return [turn.ending for turn in sorted(turns, key=lambda turn: turn.started)]


def expected_endings(expected):
    ended = [turn["ended"] for turn in expected["turns"]]
    own = [each for each in ended if each not in ("local_command", "merged_into_running_turn")]
    return [ENDINGS.get(each, "error") for each in own]


@pytest.mark.parametrize("mode", ["at rest", "files", "files and hooks"])
@pytest.mark.parametrize("name", captures.NAMES)
def test_tokens_agents_calls_and_endings_match_the_ledger(name, mode, tmp_path):
    expected, play = captures.expected(name), replay(name, mode, tmp_path)
    if name == "v2.0.77_subagents":
        play.wait(61)  # this client does not write why a reply stopped

    tokens = counted(session.spend for session in play.sessions.values())
    if name == "advisor":
        assert sum(tokens) == sum(ledger(expected["tokens_in_transcripts"])) + ADVISOR_TOKENS
    else:
        assert tokens == ledger(expected["tokens_in_transcripts"])

    subagents = [agent for agent in agents(play) if agent.id]
    assert sorted(
        (each.tool_use_id, each.parent_id or "", counted([each.spend])) for each in subagents
    ) == sorted(
        (each["parent_tool_use_id"], each["parent_agent_id"] or "", ledger(each["tokens"]))
        for each in expected["subagents"]
    )

    steps = [step for agent in agents(play) for step in agent.steps]
    assert {step.id: step.outcome for step in steps if isinstance(step, Call)} == {
        call["id"]: OUTCOMES.get(call["outcome"], call["outcome"])
        for call in expected["tool_calls"]
    }
    assert endings(play) == expected_endings(expected)
    diagnostics = play.source.diagnostics
    assert diagnostics.unknown_records == diagnostics.unreadable_records == 0


@pytest.mark.parametrize("name", captures.NAMES)
def test_hooks_alone_tell_how_turns_ended_and_leave_totals_unknown(name, tmp_path):
    play = replay(name, "hooks", tmp_path)
    assert endings(play) == expected_endings(captures.expected(name))
    assert all(session.spend is None for session in play.sessions.values())


ASKED = "working needs_you working done "
TURNED_DOWN = "working needs_you idle "
STORIES = {
    "simple": "idle working done ended",
    "permission": f"idle {ASKED * 3}{TURNED_DOWN * 3}{ASKED}ended",
    "questions": f"idle {ASKED * 2}{TURNED_DOWN}{ASKED}ended",
    "interrupt": "idle working idle working idle working idle working done working",
    "subagents_interactive": "idle working done ended",
    "workflow": "idle working done ended",
    "usage_limits": "idle working done working done working failed ended",
    "v2.0.77_simple": "idle working done ended",
}


@pytest.mark.parametrize("mode", ["hooks", "files and hooks"])
@pytest.mark.parametrize("name", STORIES)
def test_states_follow_the_story(name, mode, tmp_path):
    (states,) = replay(name, mode, tmp_path).states.values()
    assert states == STORIES[name].split()


@pytest.mark.parametrize("mode", ["hooks", "files", "files and hooks"])
def test_errors_and_a_refusal_are_told_apart(mode, tmp_path):
    (states,) = replay("errors", mode, tmp_path).states.values()
    results = [state for state in states if state not in ("idle", "working", "ended")]
    assert results[:6] == ["done", "done", "failed", "failed", "failed", "done"]
    assert set(results[6:]) == {"refused"}  # files also tell of the model that was tried next


@pytest.mark.parametrize("mode", ["hooks", "files and hooks"])
def test_states_follow_clear_resume_and_fork(mode, tmp_path):
    states = [" ".join(each) for each in replay("lifecycle", mode, tmp_path).states.values()]
    turn, resumed = "working done ", "ended done working done "
    assert states == [f"idle {turn * 3}{resumed * 2}ended", *[f"idle {turn}ended"] * 2]


def test_a_refusal_has_what_a_support_ticket_needs(tmp_path):
    session = replay("errors", "at rest", tmp_path).session
    problem = session.problem
    assert (session.state, problem.category, problem.model) == (
        "refused",
        "cyber",
        "claude-opus-4-8",
    )
    assert len(problem.request_ids) == 3


def test_a_usage_limit_has_its_reset_time_and_readings(tmp_path):
    play = replay("usage_limits", "files and hooks", tmp_path)
    assert play.session.problem.kind == "limit"
    assert play.session.problem.resets_at > play.now
    assert [limit.window_minutes for limit in play.fleet.limits] == [300, 10080]
    reported = captures.expected("usage_limits")["client_reported"][-1]["total_cost_usd"]
    assert play.session.client_cost_usd == pytest.approx(reported)


def test_clear_resume_and_fork_keep_sessions_and_their_tokens_apart(tmp_path):
    play = replay("lifecycle", "files and hooks", tmp_path)
    first, cleared, fork = play.sessions.values()
    by_session = captures.expected("lifecycle")["tokens_conversation_by_session"]
    assert {id: counted([each.spend]) for id, each in play.sessions.items()} == {
        id: ledger(models) for id, models in by_session.items()
    }
    assert first.name and first.compactions == 1
    assert (cleared.forked_from, fork.forked_from) == (None, first.id)


def test_background_agents_fail_stop_and_wake(tmp_path):
    session = replay("subagent_endings", "at rest", tmp_path).session
    assert {agent.task: agent.state for agent in session.agents.values() if agent.id} == {
        "Fetch prices": "failed",
        "Watch queue": "stopped",
        "Count files": "done",
    }


def test_a_workflow_shows_its_phases_while_it_runs_and_after(tmp_path):
    def cells(workflow):
        return [[cell.state for cell in phase.agents] for phase in workflow.phases]

    steps, play = captures.files("workflow"), captures.player(tmp_path)
    starts = [n for n, step in enumerate(steps) if b'"type":"started"' in step.data]
    (workflow,) = play.play(steps[: starts[-1] + 1]).session.workflows.values()
    assert (workflow.state, cells(workflow)) == ("running", [["done", "done"], ["working"]])
    play.play(steps[starts[-1] + 1 :])
    assert (workflow.state, cells(workflow)) == ("completed", [["done", "done"], ["done"]])


def test_a_silent_workflow_is_stalled_and_then_abandoned(tmp_path):
    steps, play = captures.files("workflow"), captures.player(tmp_path)
    last_start = max(n for n, step in enumerate(steps) if b'"type":"started"' in step.data)
    (workflow,) = play.play(steps[: last_start + 1]).session.workflows.values()
    play.wait(11 * 60)
    assert (workflow.state, play.session.state) == ("stalled", "working")
    play.wait(60 * 60)
    assert workflow.state == "abandoned"
    assert play.session.state != "working"


@pytest.mark.parametrize("name", ["tasks", "todos"])
def test_task_lists_give_progress(name, tmp_path):
    session = replay(name, "at rest", tmp_path).session
    assert 0 < session.todos_done <= session.todos_total


def test_an_advisor_call_does_not_double_the_context(tmp_path):
    session = replay("advisor", "at rest", tmp_path).session
    assert (session.advisor_calls, session.advisor_busy) == (1, False)
    assert session.main.context_tokens < 2200


@settings(max_examples=20)
@given(st.sampled_from(["subagents", "permission_queue", "v2.1.220_subagents"]), st.randoms())
def test_cut_appends_and_lost_or_repeated_hooks_end_in_the_same_totals(name, random):
    steps = []
    for step in in_order(captures.files(name), captures.hooks(name)):
        if step.file is None:
            steps += [step] * random.choice([0, 1, 1, 2])
        else:
            cut = random.randrange(len(step.data)) if random.random() < 0.3 else 0
            pieces = filter(None, (step.data[:cut], step.data[cut:]))
            steps += [Step(step.at, piece, step.file) for piece in pieces]
    with tempfile.TemporaryDirectory() as directory:
        play = captures.player(Path(directory)).play(steps)
    expected = captures.expected(name)
    assert counted([play.session.spend]) == ledger(expected["tokens_in_transcripts"])
    assert sum(agent.call_count for agent in agents(play)) == len(expected["tool_calls"])
    assert len(play.session.agents) == len(expected["subagents"]) + 1
    play.wait(5)
    assert play.session.state in ("done", "ended")


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="other people's transcripts are not shipped")
@pytest.mark.parametrize(
    ("source", "id", "subagents", "calls", "tokens"),
    [
        ("claude-code-viewer", "5c0375b4", 2, 21, (129, 3629, 324259, 47747)),
        ("irrlicht", "64f42b5c", 3, 11, (1233, 2301, 218536, 83206)),
        ("irrlicht", "db57d2ab", 0, 2, (19, 310, 108816, 15274)),
        ("irrlicht", "be498d73", 0, 1, (6308, 1129, 73676, 15862)),
        ("irrlicht", "727af0e3", 0, 0, (6, 10, 25506, 15018)),
        ("irrlicht", "f8814b3b", 0, 0, (0, 0, 0, 0)),
        ("irrlicht", "79322395", 3, 3, (6150, 744, 39355, 13890)),
    ],
)
def test_public_transcripts(source, id, subagents, calls, tokens):
    directory = PUBLIC / source / "home"
    play = Player(ClaudeSource([directory]), directory).scan(1)
    (session,) = [each for each in play.sessions.values() if each.id.startswith(id)]
    assert counted([session.spend]) == tokens
    assert len(session.agents) == subagents + 1
    assert sum(agent.call_count for agent in session.agents.values()) == calls


def test_no_thinking_is_kept(tmp_path):
    lines = [json.loads(step.data) for step in captures.files("simple")]
    blocks = [
        b for line in lines if line["type"] == "assistant" for b in line["message"]["content"]
    ]
    (thought,) = [block["thinking"] for block in blocks if block["type"] == "thinking"]
    assert thought not in repr(replay("simple", "at rest", tmp_path).session)
