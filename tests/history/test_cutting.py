"""Where tasks begin and end, and what is counted for each."""

import json

import pytest
from pytest import approx

from tests.support.histories import (
    CAPTURES,
    append,
    history,
    install_capture,
    sidelight,
    tasks,
    usage,
)
from tests.support.transcripts import Codex, Transcript

NO_TURN = ("local_command", "merged_into_running_turn")
INTERRUPTS = ("interrupted", "permission_rejected")
EVERY_CAPTURE = [(path.parts[-3], path.parts[-2]) for path in CAPTURES.glob("*/*/expected.json")]


def titles():
    return [(task["title"], task["turns"]) for task in tasks()]


@pytest.mark.parametrize(("client", "name"), sorted(EVERY_CAPTURE))
def test_a_captures_tasks_hold_its_prompts_tokens_and_interrupts(home, client, name):
    expected = install_capture(home, client, name)
    sessions = [s for s in expected.get("sessions", [expected]) if not s.get("subagent_of")]
    turns = [turn for session in sessions for turn in session["turns"]]
    endings = [turn.get("ended") or turn["end"] for turn in turns]
    prompts = [turn["prompt"] for turn in turns]
    found, totals = tasks(), usage()["totals"]
    assert found[0]["title"] == prompts[0]
    assert {task["title"] for task in found} <= set(prompts)
    for kind in ("input", "output", "cache_read", "cache_write"):
        assert sum(task["tokens"][kind] for task in found) == totals[kind]
    assert sum(task["cost_usd"] or 0 for task in found) == approx(totals["cost_usd"] or 0)
    assert sum(task["turns"] for task in found) == sum(end not in NO_TURN for end in endings)
    assert sum(task["interrupts"] for task in found) == sum(end in INTERRUPTS for end in endings)
    assert history("health")["recovered"] == endings.count("killed")


def test_clear_exit_resume_and_fork_in_the_real_client(home):
    install_capture(home, "claude-code", "lifecycle")
    assert titles() == [
        ("First look at the cart", 3),
        ("Fresh start here", 1),
        ("Back again by resume", 1),
        ("Back again by continue", 1),
        ("Try it on a fork", 1),
    ]


def test_waits_and_denials_in_the_real_client(home):
    install_capture(home, "claude-code", "permission")
    (task,) = tasks()
    first = history("show", task["id"])["turn_list"][0]
    assert (task["denials"], task["interrupts"]) == (4, 3)
    assert first["waited_seconds"] == approx(8.13, abs=0.01)
    whole = task["ended_at"] - task["started_at"]
    assert task["worked_seconds"] + task["waited_seconds"] == approx(whole, abs=0.01)


def test_fifteen_idle_minutes_cut_but_a_long_call_does_not(home):
    chat = Transcript(home).prompt("One\nin detail").run("make", seconds=1800).reply()
    chat.wait(890).prompt("More").reply().wait(900).prompt("Two").reply()
    assert titles() == [("One", 2), ("Two", 1)]
    first = tasks()[0]
    assert (first["worked_seconds"], first["waited_seconds"]) == (1804, 891)
    assert (first["cost_usd"], first["open"]) == (approx(2.25), False)


def test_close_ends_the_current_task(home):
    chat = Codex(home, at=None).wait(7100).turn("One")
    assert tasks()[0]["open"]
    sidelight("history", "close")
    assert not tasks()[0]["open"]
    assert "No task is open" in sidelight("history", "close", code=1).output
    chat.turn("Two").turn("More")
    assert titles() == [("One", 1), ("Two", 2)]


def woken_by(stderr, notification="<summary>Stop hook feedback</summary>"):
    """The prompt that Claude Code makes of a background hook's words."""
    return (
        f"<task-notification>\n{notification}\n</task-notification>\n<system-reminder>\n"
        f'Stop hook blocking error from command "Stop": {stderr}\n</system-reminder>'
    )


def test_a_prompt_sent_by_a_hook_begins_a_turn_but_an_agents_copy_of_one_does_not(home):
    sent = "The user sent this from Sidelight:\nCommit"
    chat = Transcript(home).prompt("One").reply()
    chat.prompt(woken_by("Lint failed")).reply()
    chat.prompt(woken_by("", f"<summary>Done</summary><result>{woken_by(sent)}</result>")).reply()
    chat.wait(1000).prompt(woken_by(sent)).reply()
    assert titles() == [("One", 1), ("Commit", 1)]


def test_a_stop_at_the_next_tool_is_an_interrupt(home):
    stop = {"type": "hook_stopped_continuation", "message": "The user stopped this from Sidelight."}
    chat = Transcript(home).prompt("One").run("make").write(type="attachment", attachment=stop)
    chat.write(type="system", subtype="turn_duration")
    assert [(task["ending"], task["interrupts"]) for task in tasks()] == [("interrupt", 1)]


def test_a_turn_runs_until_its_ending_is_given_up(home, monkeypatch):
    chat = Transcript(home).wait(7000).prompt("Go").run("make")
    assert tasks()[0]["ending"] is None
    monkeypatch.setattr("time.time", lambda: chat.at + 3601)
    assert tasks()[0]["ending"] == "recovered"
    assert "recovered for 1 of 1 turn" in sidelight("history", "health").output


def test_a_fork_never_repeats_its_origin_even_once_that_is_gone(home):
    origin = Transcript(home).prompt("One").reply()
    tasks()
    append(home, "fork", origin.path.read_bytes())
    origin.path.unlink()
    Transcript(home, "fork", at=origin.at).prompt("Two").reply()
    assert [(task["title"], task["cost_usd"]) for task in tasks()] == [("One", 0.75), ("Two", 0.75)]


def test_files_and_lines_count_only_edits_that_were_made(home):
    chat = Transcript(home).prompt("Go").edit("a.py", "x\ny", "x\nz\nw").edit("a.py", "q", "r")
    chat.edit("b.py", failed=True)
    chat.call("Write", {"file_path": "/etc/c.txt", "content": "1\n@ 2\n3"}).reply()
    assert history("show")["files"] == [
        {"path": "/etc/c.txt", "added": 3, "removed": 0},
        {"path": "a.py", "added": 3, "removed": 2},
    ]


@pytest.mark.parametrize(
    ("category", "work"),
    [
        ("conversation", lambda chat: chat),
        ("research", lambda chat: chat.run("cd src && rg total | head").call("Read", {})),
        ("operations", lambda chat: chat.run("docker compose up -d")),
        ("planning", lambda chat: chat.edit("plan.md").call("ExitPlanMode", {"plan": "Do"})),
        ("writing", lambda chat: chat.edit("README.md")),
        ("coding", lambda chat: chat.edit().run("pytest", failed=True).edit()),
        ("coding", lambda chat: chat.run("sed -i s/a/b/ cart.py")),
        ("debugging", lambda chat: chat.run("pytest", failed=True).edit()),
    ],
)
def test_categories(home, category, work):
    work(Transcript(home).prompt("Go")).reply()
    assert tasks()[0]["category"] == category


def test_filters(home):
    Transcript(home, at=1.75e9).prompt("Größe 100% fix").edit("basket.py").reply()
    Codex(home).turn("Tidy the posts")

    def found(*options):
        return [task["client"] for task in tasks(*options)]

    assert found("--search", "GRÖSSE basket") == found("--project", "Shop") == ["claude"]
    assert found("--search", "%") == found("--until", "2025-12") == ["claude"]
    assert (
        found("--since", "7d") == found("--client", "Codex") == found("--limit", "1") == ["codex"]
    )
    assert found("--search", "' OR 1=1 --") == []
    assert sidelight("history", "--search", "nothing").output == "No tasks match.\n"


def test_projects_match_however_their_accents_and_case_are_typed(home):
    Transcript(home, cwd="/home/sam/Cafe\u0301").prompt("Go").reply()
    assert len(tasks("--project", "CAFÉ")) == 1
    assert sidelight("history", "forget", "--project", "café").output == "Forgot 1 task.\n"


def test_a_session_in_an_unknown_form_is_named_in_place_of_no_tasks(home):
    Transcript(home).write(type="later-format")
    result = sidelight("history")
    assert result.stdout == "No stored tasks.\n" and "Cannot read session 'one'" in result.stderr


def test_agents_text_stays_text(home):
    title = "=cmd|' /C calc'!A0 [bold]x[/bold] \x1b[2J"
    Transcript(home, cwd="/home/sam/@shop").prompt(title).edit(
        "[red]\x1b]0;a", new="\x1b[2J"
    ).reply()
    for arguments in ((), ("show",)):
        shown = sidelight("history", *arguments, color=True).output
        assert "[bold]x[/bold]" in shown and "\x1b[2J" not in shown and "\x1b]" not in shown
    row = sidelight("history", "export").output.splitlines()[1]
    assert ",'=cmd|" in row and ",'@shop," in row and "\x1b" not in row
    assert json.dumps(tasks()[0]["title"]) == json.dumps(title)
