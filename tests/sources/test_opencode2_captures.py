"""Recordings of the real OpenCode 2, against what its model server counted."""

import pytest

from sidelight.fleet.model import Tokens
from sidelight.fleet.reducer import Fleet
from sidelight.sources.opencode import archive, history
from tests.support import codex_opencode_ledger as truth
from tests.support.opencode2 import events, sql
from tests.support.opencode_database import copy_database, player

NAMES = truth.names("opencode2")
FORWARDED = ("session.", "message.", "permission.", "form.", "sidelight.")


def replay(name, mode, directory):
    play = player(directory)
    for step in mode.split(" then "):
        if step == "files":
            copy_database(name, directory, "opencode2")
            play.scan(max(at for at, _ in events(name)))
        for at, event in events(name) if step == "hooks" else ():
            play.now = max(play.now, at)
            if event["type"].startswith(FORWARDED):
                play.hook(event)
    return play


def spent(directory):
    """As `usage` counts: each id once."""
    rows = [row for file in history.files(directory) for row in history.read(file, None).rows]
    total = Tokens()
    for row in {row[0]: row for row in rows}.values():
        total = total.plus(Tokens(*row[-5:]))
    return total


@pytest.mark.parametrize("mode", ["files", "hooks then files", "files then hooks"])
@pytest.mark.parametrize("name", NAMES)
def test_tokens_agents_calls_and_endings_match_the_ledger(name, mode, tmp_path):
    play, expected = replay(name, mode, tmp_path), truth.expected("opencode2", name)
    truth.assert_matches(play, expected)
    cost = sum(model["cost_usd"] for model in expected["tokens_by_model"].values())
    assert sum(session.client_cost_usd for session in play.sessions.values()) == pytest.approx(cost)
    counts = play.source.diagnostics
    assert (counts.unreadable_records, counts.unknown_records) == (0, 0)
    for session in play.sessions.values():
        said = [step.text.text for step in session.main.steps if hasattr(step, "role")]
        assert len(said) == len(set(said))


ALLOWED = "working needs_you working done "
STATES = {
    "simple": "idle working done",
    "subagents": f"idle {ALLOWED}",
    "permission": f"idle {ALLOWED * 3} working needs_you working idle {ALLOWED * 2}",
    "interrupt_error": "idle working idle working idle working done working failed",
    "upgraded": "idle working done working done",
}


@pytest.mark.parametrize("name", NAMES)
def test_from_events_alone_states_follow_one_another_without_flicker(name, tmp_path):
    play = replay(name, "hooks", tmp_path)
    assert next(iter(play.states.values())) == STATES[name].split()
    total = Tokens()
    for agent in (agent for session in play.sessions.values() for agent in session.agents.values()):
        total = total.plus(agent.spend.tokens)
    assert total == truth.tokens(truth.expected("opencode2", name)["tokens_by_model"])


@pytest.mark.parametrize("name", NAMES)
def test_usage_and_the_archive_match_the_ledger(name, tmp_path):
    copy_database(name, tmp_path, "opencode2")
    expected = truth.tokens(truth.expected("opencode2", name)["tokens_by_model"])
    assert spent(tmp_path) == expected
    total, fleet = Tokens(), Fleet(lambda *_: None)
    for recording in archive.recordings(tmp_path):
        for event in archive.events(recording):
            fleet.apply(event)
    for agent in (
        agent for session in fleet.sessions.values() for agent in session.agents.values()
    ):
        total = total.plus(agent.spend.tokens)
    assert total == expected


def test_an_upgraded_home_matches_without_its_old_tables(tmp_path):
    path = copy_database("upgraded", tmp_path, "opencode2")
    sql(path, "DROP TABLE part; DROP TABLE message; DROP TABLE session")
    expected = truth.expected("opencode2", "upgraded")
    truth.assert_matches(player(tmp_path).scan(1798282090), expected)
    assert spent(tmp_path) == truth.tokens(expected["tokens_by_model"])


def test_what_version_1_writes_after_an_upgrade_is_read(tmp_path):
    path = copy_database("upgraded", tmp_path, "opencode2")
    sql(path, "DELETE FROM session_message WHERE id IN (SELECT id FROM message)")
    expected = truth.expected("opencode2", "upgraded")
    truth.assert_matches(player(tmp_path).scan(1798282090), expected)
    assert spent(tmp_path) == truth.tokens(expected["tokens_by_model"])


def test_early_builds_that_kept_the_old_session_table_are_read(tmp_path):
    path = copy_database("subagents", tmp_path, "opencode2", "opencode-next.db")
    sql(path, "ALTER TABLE session_v2 RENAME TO session; DROP TABLE session_part")
    truth.assert_matches(
        player(tmp_path).scan(1798281960), truth.expected("opencode2", "subagents")
    )


def test_a_request_shows_its_command_diff_or_question(tmp_path):
    play, shown = player(tmp_path), {}
    for play.now, event in events("permission"):
        if event["type"].startswith(FORWARDED):
            play.hook(event)
            shown |= {ask.target: ask for ask in play.session.requests}
    assert shown["mkdir drafts"].content.text == "mkdir drafts"
    assert "\n-A tiny statc site.\n+A tiny static site." in shown["README.md"].content.text
    (question,) = shown["Which colour?"].questions
    assert question.options == (("Blue", "Calm"), ("Red", "Loud"))
