"""Comparing a fleet with what the model server counted while Codex or OpenCode was recorded."""

import json

from sidelight.fleet.model import MAIN, Call, Tokens
from tests.support.replay import CAPTURES

ENDINGS = {
    "completed": "stop",
    "interrupted": "interrupt",
    "permission_rejected": "interrupt",
    "error": "error",
    "usage_limit": "error",
}


def names(client):
    return sorted(path.parent.name for path in (CAPTURES / client).glob("*/expected.json"))


def expected(client, name):
    return json.loads((CAPTURES / client / name / "expected.json").read_bytes())


def tokens(by_model):
    total = Tokens()
    for counts in by_model.values():
        cached, written = counts["cached_input"], counts.get("cache_write", 0)
        fresh = counts["input_including_cached"] - cached - written
        total = total.plus(Tokens(fresh, counts["output_including_reasoning"], cached, written))
    return total


def calls(agent):
    return [step for step in agent.steps if isinstance(step, Call)]


def assert_matches(play, truth):
    agents = {
        agent.id or session.id: (session, agent)
        for session in play.sessions.values()
        for agent in session.agents.values()
    }
    used = {id for id, (session, agent) in agents.items() if agent.id != MAIN or session.turns}
    assert used == {thread["id"] for thread in truth["sessions"]}
    for thread in truth["sessions"]:
        session, agent = agents[thread["id"]]
        assert agent.spend.tokens == tokens(thread["tokens_by_model"])
        outcomes = [call["outcome"] for turn in thread["turns"] for call in turn["tool_calls"]]
        assert [call.outcome for call in calls(agent)] == [
            outcome.split("_")[0] for outcome in outcomes
        ]
        if thread["subagent_of"]:
            assert (agent.parent_id or session.id) == thread["subagent_of"]
            (spawn,) = [call for call in calls(session.main) if call.spawned == agent.id]
            assert (spawn.id, spawn.kind, agent.state) == (agent.tool_use_id, "spawn", "done")
            assert agent.answer == thread["turns"][-1]["final_text"]
            assert [agent.model] == list(thread["tokens_by_model"])
        else:
            endings = [ENDINGS[turn["end"]] for turn in thread["turns"]]
            assert [turn.ending for turn in session.turns] == endings
            prompts = [
                turn["prompt"].replace("(compaction)", "/compact") for turn in thread["turns"]
            ]
            assert [turn.prompt.strip('"') for turn in session.turns] == prompts
            assert (session.project, session.requests) == ("blog", [])
    total = Tokens()
    for session in play.sessions.values():
        total = total.plus(session.spend.tokens)
    assert total == tokens(truth["tokens_by_model"])
