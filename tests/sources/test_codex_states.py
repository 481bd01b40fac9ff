"""Plans, goals, questions and processes. Most of these were also seen with the real client."""

import json
import os
import subprocess
import threading
import time

import psutil
import pytest

from sidelight.sources import processes
from sidelight.sources.codex.prompts import typed_text
from sidelight.sources.codex.source import CodexSource
from sidelight.sources.timeouts import Timeout
from tests.support.codex_thread import Thread
from tests.support.named_process import linux_only, running_as
from tests.support.replay import Player

ESCALATED = {"cmd": "make deploy", "sandbox_permissions": "require_escalated"}
TERMINAL = """
import fcntl, os, sys, termios
fcntl.ioctl(os.open(sys.argv[1], os.O_RDWR), termios.TIOCSCTTY, 0)
print(flush=True)
input()
"""


@pytest.fixture
def play(home):
    return Player(CodexSource([home / ".codex"]), home / ".codex")


@pytest.fixture
def thread(play):
    thread = Thread(play)
    thread.prompt()
    return thread


def propose(thread):
    thread.event("item_completed", item={"type": "Plan", "id": "p", "text": "# Fix it"})
    thread.hook("Stop")
    thread.event("task_complete")


def ask(thread):
    thread.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make deploy"})


def test_a_plan_waits_without_a_moment_of_done_until_the_next_prompt(play, thread):
    thread.live = False  # the hook comes before the watcher has told of the plan
    propose(thread)
    play.wait(60)
    [request] = thread.session.requests
    assert (request.kind, request.content.text) == ("plan", "# Fix it")
    assert thread.session.turns[-1].ending == "stop"
    thread.prompt("Implement the plan.")
    play.wait(1)
    assert play.states[thread.id] == ["idle", "working", "needs_you", "working"]


def test_leaving_plan_mode_closes_the_plan_and_exec_never_asks(play, thread):
    propose(thread)
    settings = {"collaboration_mode": {"mode": "default"}}
    thread.event("thread_settings_applied", thread_settings=settings)
    assert thread.session.state == "working"  # in case the plan is about to be implemented
    play.wait(5)
    headless = Thread(play, source="exec")
    headless.prompt()
    propose(headless)
    assert thread.session.state == headless.session.state == "done"


@pytest.mark.parametrize(
    ("reviewer", "policy", "state"),
    [
        ("auto_review", "on-request", "working"),
        ("guardian_subagent", {"granular": {}}, "working"),
        ("auto_review", "untrusted", "needs_you"),
        ("user", "on-request", "needs_you"),
    ],
)
def test_only_a_request_that_reaches_the_user_needs_them(thread, reviewer, policy, state):
    thread.live = False
    thread.line("turn_context", approvals_reviewer=reviewer, approval_policy=policy)
    ask(thread)
    assert thread.session.state == state


def test_a_waiting_hook_is_never_tied_to_a_request_from_the_rollout(play, thread):
    thread.live = False
    thread.line("turn_context", approvals_reviewer="auto_review")
    thread.call("q", "request_user_input", questions=[{"question": "Which?", "options": []}])
    ask(thread)
    assert thread.session.requests == []
    play.wait(1)
    assert [request.kind for request in thread.session.requests] == ["question"]


def test_a_request_for_more_permissions_needs_the_user(thread):
    thread.call("c", "request_permissions", permissions={"network": {"enabled": True}})
    [request] = thread.session.requests
    assert (request.kind, "network" in request.content.text) == ("permission", True)
    thread.output("c", "{}")
    assert thread.session.state == "working"


@pytest.mark.parametrize(("policy", "state"), [("on-request", "needs_you"), ("never", "working")])
def test_without_hooks_a_command_that_waits_to_leave_the_sandbox_shows(play, thread, policy, state):
    thread.line("turn_context", approval_policy=policy)
    thread.script("quick", f"await tools.exec_command({json.dumps(ESCALATED)})")
    thread.ran("item", "make deploy")
    play.wait(5)
    assert "needs_you" not in play.states[thread.id]
    thread.call("slow", "exec_command", **ESCALATED)
    play.wait(5)
    assert thread.session.state == state
    thread.output("slow", "Process running with session ID 1")
    assert thread.session.state == "working"


@pytest.mark.parametrize("answered", [True, False])
def test_a_question_in_passing_outlives_its_call(thread, answered):
    questions = [{"title": "Which colour?", "options": ["Blue", "Red"]}]
    thread.call("q", "request_user_input_async", questions=questions)
    thread.output("q", '{"accepted":true}')
    [request] = thread.session.requests
    assert request.questions[0].options == (("Blue", ""), ("Red", ""))
    if answered:
        thread.event("user_message", message="Blue")
        assert thread.session.state == "working"
    thread.event("agent_message", message="Restyled.")
    thread.event("task_complete", last_agent_message="Restyled.")
    assert (thread.session.state, thread.session.main.answer) == ("done", "Restyled.")
    assert thread.session.asks == (None if answered else "Which colour?")


@pytest.mark.parametrize("end", ["met", "paused", "cleared", "interrupted", "unrecorded"])
def test_a_goal_is_done_once_at_its_end(play, end):
    thread = Thread(play)
    thread.event("thread_goal_updated", goal={"objective": "Tidy up", "status": "active"})
    for turn in "ab":
        thread.event("task_started", turn_id=turn, turn_attribution={"turn_trigger": "goal"})
        play.wait(100)
        thread.hook("Stop")
        thread.event("task_complete")
    thread.event("task_started", turn_id="c")
    if end == "met":
        thread.script("s", 'await tools.update_goal({status: "complete"})')
    elif end == "paused":
        thread.event("thread_goal_updated", goal={"objective": "Tidy up", "status": "paused"})
    elif end == "cleared":
        note = '<codex_internal_context source="user_goal">\nUser cleared the goal.'
        thread.line("response_item", type="message", content=[{"text": note}])
    thread.event("turn_aborted" if end == "interrupted" else "task_complete")
    play.wait(70 if end == "unrecorded" else 3)
    assert play.states[thread.id] == ["idle", "working", "idle" if end == "interrupted" else "done"]
    assert [turn.prompt for turn in thread.session.turns] == ["/goal Tidy up"]


def test_an_error_that_leaves_the_turn_running_is_no_failure(thread):
    thread.event("error", codex_error_info={"active_turn_not_steerable": {}})
    assert thread.session.state == "working"


REPLY = "send_user_message_question_reply"


@pytest.mark.parametrize(
    ("given", "typed"),
    [
        ("# Context from my IDE setup:\n\n## My request for Codex:\nFix\n", "Fix"),
        ("\n# Files mentioned by the user:\r\n\r\n## My request:\r\nFix", "Fix"),
        ("<in-app-browser-context a='1'>x</in-app-browser-context>\nFix", "Fix"),
        (f'<{REPLY}>\n[{{"question": "Which?", "answer": "Blue"}}]\n</{REPLY}>', "Blue"),
        ("<heartbeat><id>1</id><instructions>Check CI</instructions></heartbeat>", "Check CI"),
        ("[$deploy](/skills/deploy/SKILL.md) staging", "$deploy staging"),
        ([{"type": "local_image"}, {"type": "text", "text": "Fix"}], "Fix"),
        ([{"type": "image"}], "[image]"),
        ("<my-button>Buy</my-button> is broken", "<my-button>Buy</my-button> is broken"),
        ("Explain\n## My request:\nthis", "Explain\n## My request:\nthis"),
    ],
)  # fmt: skip
def test_a_prompt_is_what_the_user_typed(given, typed):
    assert typed_text(given).text == typed


@linux_only
class TestProcesses:
    def test_closing_the_terminal_at_a_prompt_ends_the_session(self, play, thread, tmp_path):
        with running_as("codex", thread.path, tmp_path) as codex:
            play.now = time.time()
            thread.prompt()
            ask(thread)
            play.wait(1)
            assert (thread.session.state, thread.session.pid) == ("needs_you", codex.pid)
        play.wait(1)
        assert thread.session.state == "ended"

    @pytest.mark.parametrize("waits", [True, False])
    def test_the_daemon_keeps_a_session_only_while_it_can_work_alone(self, play, tmp_path, waits):
        play.now = time.time()
        thread = Thread(play, originator="codex-tui", cwd=str(tmp_path))
        ours, theirs = os.openpty()
        with running_as("codex", thread.path, tmp_path, "--managed-daemon"):
            command = [tmp_path / "codex", "-Sc", TERMINAL, os.ttyname(theirs), thread.id]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            with subprocess.Popen(command, start_new_session=True, **pipes) as terminal:
                terminal.stdout.readline()
                thread.prompt()
                if waits:
                    ask(thread)
                play.wait(1)
                assert thread.session.state == ("needs_you" if waits else "working")
                terminal.kill()
            play.wait(1)
            assert thread.session.state == ("ended" if waits else "working")
            thread.event("task_complete")
            play.wait(1)
            assert thread.session.state == "ended"
        os.close(ours)
        os.close(theirs)

    def test_a_lock_that_nobody_holds_tells_of_a_kill_that_we_missed(self, play, tmp_path):
        import fcntl

        thread = Thread(play, live=False, cwd=str(tmp_path))
        thread.prompt()
        with play.write(f"thread-writer-locks/{thread.id}.lock", b"").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # as by a Codex in a container
            assert play.scan().session.state == "working"
        play.wait(20)
        assert play.session.state == "failed"

    @pytest.mark.parametrize("fault", ["error", "miss", "hang"])
    def test_one_bad_look_at_open_files_ends_nothing(
        self, play, thread, tmp_path, monkeypatch, fault
    ):
        faults, real, released = [fault], psutil.Process.open_files, threading.Event()

        def open_files(process):
            match faults and faults.pop():
                case "error":
                    raise OSError
                case "miss":
                    return []
                case "hang":
                    released.wait()
            return real(process)

        with running_as("codex", thread.path, tmp_path):
            play.now = time.time()
            thread.prompt()
            play.wait(1)
            monkeypatch.setattr(psutil.Process, "open_files", open_files)
            if fault == "hang":
                monkeypatch.setattr(processes, "_SURVEYS", Timeout(0.2, most_stuck=1))
            play.wait(20)
            released.set()
            assert (faults, thread.session.state) == ([], "working")
