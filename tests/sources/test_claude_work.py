"""Work that carries on, the words of prompts, and following a session without a file watcher."""

import json
import os
from pathlib import Path

import pytest

from sidelight.fleet.notices import Noticer
from sidelight.sources.claude.prompts import read_prompt
from tests.support import claude_captures as captures
from tests.support.claude_session import Story
from tests.support.replay import CAPTURES, Step, in_order

WAKES = CAPTURES / "claude-code-wakes"  # recordings of 2.1.358


@pytest.fixture
def story(tmp_path):
    story = Story(tmp_path)
    story.user("Fix the cart")
    return story


@pytest.mark.parametrize("mode", ["files", "hooks", "files and hooks"])
@pytest.mark.parametrize(
    ("name", "prompts", "dones"),
    [
        ("background", ["Watch the deploy", "Test in the background"], 2),
        ("scheduled", ["Check every minute", "Stop checking", "Look again in a minute"], 2),
        ("team", ["Form a team"], 1),
    ],
)
def test_work_that_wakes_a_session_is_done_once_when_it_ends(name, prompts, dones, mode, tmp_path):
    files = captures.files(name, WAKES) if "files" in mode else []
    steps = in_order(files, captures.hooks(name, WAKES) if "hooks" in mode else [])
    play, noticer, notices = captures.player(tmp_path), Noticer(0), []
    for step in [*steps, Step(steps[-1].at + 3, b"\n", Path("later"))]:
        while play.now and play.now + 0.25 < step.at:
            play.now += 0.25
            play.fleet.tick(play.now)
            notices += noticer.look(play.fleet.sessions, [], play.now)
        play.play([step])
    assert [notice.state for notice in notices if not notice.agent] == ["done"] * dones
    assert [turn.prompt for turn in play.session.turns] == prompts
    assert play.source.diagnostics.unknown_records == 0


def test_commands_that_start_work_are_turns_and_an_open_goal_is_not_done(tmp_path):
    play = captures.player(tmp_path)
    waited_for = set()
    for step in captures.files("commands", WAKES):
        for session in play.play([step]).sessions.values():
            waited_for |= {job.kind for job in session.jobs if session.state == "working"}
    assert [turn.prompt for turn in play.session.turns] == [
        "/ship now", "Take your time", "And then this", "/goal tests pass", "!echo hi",
        "/loop 5m check it",
    ]  # fmt: skip
    assert (waited_for, play.session.state) == ({"prompt", "goal"}, "done")


@pytest.mark.parametrize(
    ("command", "state"),
    [
        ("pytest -x tests/server", "working"),
        ("gh run watch 12", "working"),
        ("npm run build", "working"),
        ("cd web && npm run dev", "done"),
        ("python3 -m http.server 8000", "done"),
        ("tail -f log", "done"),
    ],
)
def test_a_background_shell_is_waited_for_unless_it_is_a_server(story, command, state):
    story.call("t1", command=command, run_in_background=True)
    story.result("t1", toolUseResult={"backgroundTaskId": "b1"})
    story.finish()
    assert story.session.state == state
    story.user("Something else")
    story.finish()
    assert story.session.state == "done"


def monitor(story, **result):
    story.call("t1", "Monitor", command="tail -f log", description="deploy log")
    story.result("t1", toolUseResult={"taskId": "b1", **result})
    story.finish()


def test_a_monitor_ends_at_its_deadline_and_not_at_a_status_in_its_log(story):
    monitor(story, timeoutMs=300_000)
    event = "<event><status>completed</status></event>"
    story.user(f"<task-notification><task-id>b1</task-id>{event}</task-notification>")
    story.finish()
    story.play.wait(200)
    assert [job.description for job in story.session.jobs] == ["deploy log"]
    story.play.wait(200)
    assert story.session.state == "done"


def test_a_job_does_not_hide_a_failure(story):
    monitor(story, persistent=True)
    story.hook("UserPromptSubmit", prompt="More")
    story.hook("StopFailure", error="rate_limit", last_assistant_message="Limit reached")
    assert story.session.state == "failed"


def test_a_teammate_in_another_pane_is_waited_for_until_it_rests(story):
    story.call("t1", "Agent", name="scout")
    spawned = {"status": "teammate_spawned", "name": "scout", "tmux_session_name": "swarm"}
    story.result("t1", toolUseResult=spawned)
    story.finish()
    assert story.session.state == "working"
    story.user('<teammate-message teammate_id="scout">\n{"type":"idle_notification"}')
    story.finish()
    assert (story.session.state, len(story.session.turns)) == ("done", 1)


@pytest.mark.parametrize(
    "raw",
    [
        "<ide_selection>The user selected:\n<b>x</b></ide_selection>\nFix it",
        "<system-reminder>a</system-reminder><system-reminder>b</system-reminder>\r\nFix it",
        "Fix it\n<user-prompt-submit-hook>Branch: main</user-prompt-submit-hook>",
        '<terminal name="zsh">$ make</terminal>Fix it',
        '<channel source="telegram" chat_id="1">\nFix it\n</channel>',
        '<scheduled-task name="nightly">Fix it</scheduled-task>',
        "[Image #1] Fix it",
        "Implement the following plan:\n\n# Fix it",
    ],
)
@pytest.mark.parametrize("via", ["file", "hook"])
def test_a_prompt_is_what_was_typed(tmp_path, raw, via):
    story = Story(tmp_path)
    story.user(raw) if via == "file" else story.hook("UserPromptSubmit", prompt=raw)
    assert [turn.prompt for turn in story.session.turns] == ["Fix it"]


@pytest.mark.parametrize("raw", ["<div>a</div> is misaligned", "Why is <system-reminder> shown?"])
def test_tags_that_the_user_typed_stay(raw):
    assert read_prompt(raw) == ("typed", raw)


def test_the_call_that_runs_is_named_and_not_one_queued_behind_it(story):
    story.call("t1", command="make")
    story.call("t2", command="rm -rf build")
    assert story.session.main.call.target == "make"
    story.result("t1")
    assert story.session.main.call.target == "rm -rf build"


@pytest.mark.parametrize(
    ("tool", "kind"), [("AskUserQuestion", "question"), ("ExitPlanMode", "plan")]
)
def test_a_tool_that_always_asks_waits_from_files_alone(story, tool, kind):
    story.call("t1", tool)
    assert [request.kind for request in story.session.requests] == [kind]
    story.result("t1")
    assert story.session.state == "working"


@pytest.mark.parametrize(
    ("waiting_for", "requests"),
    [
        ("input needed", [("question", "mcp__shop__ship")]),
        ("permission prompt", [("permission", "mcp__shop__ship")]),
        ("sandbox request", [("permission", "")]),
        ("goal proposal", [("question", "")]),
        ("dialog open", []),
    ],
)
def test_a_dialog_is_of_the_kind_that_the_registry_says(story, waiting_for, requests):
    story.call("t1", "mcp__shop__ship")
    story.register("waiting", waitingFor=waiting_for)
    assert [(request.kind, request.tool) for request in story.session.requests] == requests


def test_a_form_is_a_question_until_it_is_answered(story):
    story.hook("Elicitation", mcp_server_name="shop", message="Which carrier?")
    assert [(r.kind, r.target) for r in story.session.requests] == [("question", "Which carrier?")]
    story.hook("ElicitationResult", mcp_server_name="shop")
    assert story.session.state == "working"


def test_a_process_that_was_killed_at_rest_or_runs_in_a_container_has_not_failed(story, tmp_path):
    story.register("busy", startedAt=1e12, pidDomain="linux:0:pid:[1]")
    resting = Story(tmp_path, story.play, id="s2")
    resting.user("Go")
    resting.finish()
    resting.register("idle", startedAt=1e12)
    assert (story.session.state, resting.session.state) == ("ended", "ended")


def test_lines_keep_their_order_when_the_clock_was_set_back_between_them(story):
    story.finish()
    story.play.now -= 3
    story.transcript.write_bytes(
        story.transcript.read_bytes() + story.encode("user", message={"content": "Again"})
    )
    restarted = captures.player(story.play.dir).scan(story.play.now + 5)
    assert restarted.session.state == "working"


def test_polling_alone_follows_a_live_session_whose_files_times_stand_still(tmp_path):
    writer, play = Story(tmp_path), captures.player(tmp_path)
    play.scan(writer.play.now)

    def polled():
        for path in tmp_path.rglob("*"):
            os.utime(path, (1e9, 1e9))
        play.wait(writer.play.now - play.now)
        return play.session

    writer.register("idle")
    assert (polled().state, play.session.pid) == ("idle", os.getpid())
    writer.register("busy")
    assert polled().state == "working"
    writer.call("t1", command="make")
    assert (polled().main.call.target, play.session.transcript) == ("make", str(writer.transcript))
    writer.call("t2", "Grep", agent="a1", pattern="cart")
    assert polled().agents["a1"].activity == "searching"
    writer.finish(agent="a1")
    writer.finish()
    writer.register("idle")
    assert polled().state == "done"
    assert [event for batch in play.source.poll(play.now) for event in batch] == []


def test_a_fork_searches_its_origin_a_slice_at_a_time(story, tmp_path):
    copied = story.reply_line("Hello", id="copied")
    story.transcript.with_stem("origin").write_bytes(b" " * 5_000_000 + b"\n" + copied)
    with story.transcript.open("ab") as file:
        for line in (copied, story.reply_line("Mine", output=7)):
            file.write(json.dumps(json.loads(line) | {"session_id": "origin"}).encode() + b"\n")
    play = captures.player(tmp_path)
    assert len(list(captures.player(tmp_path).source.changed(story.transcript, 0))) > 5
    session = play.scan(story.play.now).sessions["s1"]
    assert (session.forked_from, session.spend.tokens.output) == ("origin", 7)


def test_transcripts_that_cannot_be_read_are_named(story):
    packed = story.play.write(story.transcript.with_name("s2.jsonl.zst"), b"(\xb5/\xfd")
    assert story.play.scan().fleet.warnings == ["Compressed Claude Code transcripts are not read."]
    packed.unlink()
    assert story.play.scan().fleet.warnings == []
