"""Ways in which a Codex session could be shown or counted wrongly."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.acts import Answer
from sidelight.sources.base import BadHook
from sidelight.sources.codex.answers import waiting
from sidelight.sources.codex.script import calls_in
from sidelight.sources.codex.source import CodexSource
from tests.support.codex_opencode_ledger import calls
from tests.support.codex_thread import START, Thread
from tests.support.named_process import linux_only, running_as, tell
from tests.support.replay import Player


@pytest.fixture
def play(home):
    return Player(CodexSource([home / ".codex"]), home / ".codex")


@pytest.fixture
def thread(play):
    thread = Thread(play)
    thread.prompt()
    return thread


def total(thread):
    return thread.session.spend.tokens.total


def test_an_old_count_that_is_repeated_counts_once(thread):
    thread.count((100, 10), (100, 10))
    thread.count((100, 10), (100, 10))  # after an interrupt
    thread.count((100, 10), (200, 20))
    thread.count((55, 0), (200, 20))  # an estimate, after compaction
    assert total(thread) == 220


def test_an_old_session_resumed_by_a_new_version_counts_each_response_once(thread):
    thread.count((100, 10), (100, 10))
    thread.spend(200, 20)
    thread.count((200, 20), (300, 30))
    assert total(thread) == 330


@pytest.mark.parametrize("parent_is_recent", [True, False])
def test_forks_count_only_their_own_and_strangers_keep_equal_numbers(play, parent_is_recent):
    parent, stranger = Thread(play, live=parent_is_recent), Thread(play)
    for member in (parent, stranger):
        member.count((100, 10), (100, 10))
    fork = Thread(play, forked_from_id=parent.id)
    grandchild = Thread(play, forked_from_id=fork.id)
    for member in (fork, grandchild):
        member.count((100, 10), (100, 10))
        member.count((50, 5), (150, 15))
    grandchild.count((7, 1), (157, 16))
    play.scan()
    assert [total(member) for member in (parent, stranger, fork, grandchild)] == [110, 110, 55, 8]


def test_a_fork_does_not_live_its_parents_turns_again(play, thread):
    fork = Thread(play, forked_from_id=thread.id)
    fork.line("session_meta", id=thread.id, cwd="/elsewhere")
    fork.prompt("Old", turn=thread.turn)
    fork.spend(100, 10)
    fork.event("task_complete")
    assert (play.states[fork.id], total(fork)) == (["idle"], 0)
    fork.prompt("New")
    assert [turn.prompt for turn in fork.session.turns] == ["New"]


def test_the_context_window_is_known_only_when_reported(thread):
    thread.count((180_000, 0), (180_000, 0))
    assert (thread.session.main.context_tokens, thread.session.main.context_window) == (
        180_000,
        None,
    )
    thread.event("task_started", model_context_window=1_000_000)
    assert thread.session.main.context_window == 1_000_000


def test_a_limit_keeps_its_age_and_another_allowance_does_not_replace_it(play, thread):
    thread.limit(40)
    read_at = play.now
    play.wait(300)
    thread.limit(40)
    thread.limit(2, limit_id="codex_spark")
    (limit,) = play.fleet.limits
    assert (limit.used_percent, limit.read_at) == (40, pytest.approx(read_at, abs=0.01))


def test_two_accounts_keep_their_limits_apart(home):
    play = Player(CodexSource([home / "work", home / "personal"]), home)
    Thread(play, "work").limit(10)
    Thread(play, "personal").limit(90)
    limits = {limit.account: limit.used_percent for limit in play.fleet.limits}
    assert limits == {"work": 10, "personal": 90}


def test_an_interrupt_clears_a_request_but_its_words_in_an_output_do_not(thread):
    thread.call("a", "exec_command", cmd="cat log")
    thread.output(
        "a", "Process exited with code 0\nOutput:\naborted by user\nturn_aborted Rejected("
    )
    thread.call("b", "exec_command", cmd="rm x")
    thread.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "rm x"})
    assert (thread.session.state, thread.session.requests[0].call_id) == ("needs_you", "b")
    thread.event("turn_aborted")
    assert thread.session.state == "idle"
    assert [call.outcome for call in calls(thread.session.main)] == ["ok", "interrupted"]


def test_a_quiet_subagent_keeps_its_session_working_and_makes_no_row(play, thread):
    child = thread.spawn()
    grandchild = child.spawn()
    Thread(play, source={"subagent": "memory_consolidation"}).prompt()
    for member in (thread, child):
        member.event("task_complete")
    play.wait(120)
    assert play.session.agents[grandchild.id].parent_id == child.id
    assert play.states == {thread.id: ["idle", "working"]}
    grandchild.event("task_complete")
    assert play.states == {thread.id: ["idle", "working", "done"]}


def test_totals_include_subagents_from_before_today(play):
    thread = Thread(play, live=False)
    thread.spawn(live=False).spend(100, 10)
    Thread(play, live=False).prompt("Yesterday's")
    play.now += 86400
    thread.spend(1, 1)
    for events in play.source.scan(play.now, play.now - 3600):
        for event in events:
            play.fleet.apply(event)
            assert play.session.spend is None or total(thread) == 112
    assert total(thread) == 112


def test_many_calls_change_no_state(play, thread):
    for number in range(200):
        thread.script(f"call {number}", 'await tools.exec_command({cmd: "ls"})')
        thread.hook(
            "PreToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_use_id=f"e{number}"
        )
        thread.ran(f"e{number}", "ls")
        thread.output(f"call {number}", "Script completed")
    assert (play.states[thread.id], thread.session.main.call_count) == (["idle", "working"], 200)


def test_a_command_that_outlives_its_turn_does_not_wake_it(play, thread):
    thread.hook("Stop")
    thread.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="x")
    assert thread.session.state == "done"


@pytest.mark.parametrize(
    ("info", "state", "kind"),
    [
        ("cyber_policy", "refused", "refusal"),
        ("project_spend_limit_exceeded", "failed", "limit"),
        ({"http_connection_failed": {"http_status_code": 502}}, "failed", "error"),
        (None, "failed", "error"),
    ],
)
def test_errors_and_refusals_are_told_apart(thread, info, state, kind):
    thread.event("task_complete", error={"message": "No.", "codex_error_info": info})
    problem = thread.session.problem
    assert (thread.session.state, problem.kind, problem.cause) == (state, kind, "No.")


def test_a_question_needs_the_user_and_a_plan_shows_progress(thread):
    plan = [{"step": "Read", "status": "completed"}, {"step": "Write", "status": "in_progress"}]
    thread.call("p", "update_plan", plan=plan)
    options = [{"label": "Blue", "description": "Calm"}]
    thread.call("q", "request_user_input", questions=[{"question": "Which?", "options": options}])
    session = thread.session
    assert (session.todos_done, session.todo, session.requests[0].target) == (1, "Write", "Which?")
    thread.output("q", '{"answers": {}}')
    assert session.state == "working"


def test_old_shell_calls_and_a_script_that_fails_midway(thread):
    thread.call("a", "shell", command=["bash", "-lc", "make test"])
    thread.output("a", json.dumps({"output": "boom", "metadata": {"exit_code": 2}}))
    thread.script(
        "b", "await tools.exec_command({cmd: 'ls'}); await tools.apply_patch(`*** Add File: x`)"
    )
    thread.ran("e", "ls")
    thread.output("b", "Script failed\nOutput:\nScript error:\napply_patch verification failed: no")
    made = [(call.target, call.outcome) for call in calls(thread.session.main)]
    assert made == [("make test", "failed"), ("ls", "ok"), ("x", "failed")]


@pytest.mark.parametrize(
    ("script", "found"),
    [
        (
            "tools.a({cmd: 'it\\'s (ok)', \"n\": 1, l: [true,],})",
            [("a", {"cmd": "it's (ok)", "n": 1, "l": [True]})],
        ),
        (
            'const p = "x\\ny\\ud83d\\ude80";\nawait tools.apply_patch(p)',
            [("apply_patch", "x\ny🚀")],
        ),
        ('text("tools.a()"); // tools.b()\ntools.c()', [("c", {})]),
        ("tools.a({cmd: `rm ${name}`}); tools.b()", []),
        ('tools.a({cmd: "rm " + name})', []),
        ("tools.a({cmd})", []),
    ],
)
def test_a_script_gives_only_the_calls_that_it_spells_out(script, found):
    assert calls_in(script) == found


@given(st.text(), st.text("tools.a({}),:'\"`\\$ u1\n"))
def test_any_command_is_read_back_whatever_follows(command, rubbish):
    script = f"tools.exec_command({{cmd: {json.dumps(command, ensure_ascii=False)}}});{rubbish}"
    assert calls_in(script)[0] == ("exec_command", {"cmd": command})


@linux_only
@pytest.mark.parametrize("how", ["killed", "closed by the daemon"])
def test_a_session_lasts_as_long_as_codex_holds_it(play, thread, tmp_path, how):
    with running_as("codex", thread.path, tmp_path) as codex:
        play.now = time.time() - 1
        thread.prompt()
        play.wait(2)
        play.wait(2 * 3600)
        assert thread.session.state == "working"
        if how == "killed":
            codex.kill()
            codex.wait()
        else:
            tell(codex, "close")
        play.wait(2 if how == "killed" else 20)
        state = "failed" if how == "killed" else "ended"
        assert (thread.session.state, thread.session.turns[-1].ending) == (state, "exit")


@linux_only
def test_a_yes_in_the_terminal_shows_once_the_command_starts(play, thread, tmp_path):
    with running_as("codex", thread.path, tmp_path) as codex:
        play.now = time.time() - 1
        thread.prompt()
        command = {"command": "cd site && sleep 60"}
        thread.hook("PermissionRequest", tool_name="Bash", tool_input=command)
        tell(codex, "sleep 61")
        play.wait(1)
        assert thread.session.state == "needs_you"
        tell(codex, "sleep 60")
        play.wait(1)
        assert thread.session.state == "working"


def test_a_shell_command_is_its_own_turn_and_a_review_is_named(play, thread):
    thread.event("task_complete")
    ended = play.now
    thread.event("task_started", turn_id="shell")
    item = {"type": "CommandExecution", "id": "c", "command": "make", "source": "user_shell"}
    thread.event("item_completed", item=item)
    thread.event("task_complete")
    first, second = thread.session.turns
    assert (first.ended, second.prompt, second.ending) == (pytest.approx(ended), "!make", "stop")
    review = Thread(play, source={"subagent": "review"}, session_id=thread.id)
    assert thread.session.agents[review.id].type == "review"


def test_a_session_that_nothing_holds_ends_once_silent_and_returns_when_written(play, thread):
    play.wait(300)
    assert thread.session.state == "working"
    play.wait(400)
    thread.prompt()
    assert play.states[thread.id] == ["idle", "working", "ended", "working"]


def test_a_session_on_another_machine_shows_from_its_hooks(play):
    play.now = START
    body = {"session_id": "far", "cwd": "C:\\Users\\A B\\shop", "transcript_path": "C:\\x\0.jsonl"}
    assert play.source.diagnostics.last_hook_at is None
    play.hook(body | {"hook_event_name": "UserPromptSubmit", "prompt": "Go"})
    play.wait(900)
    assert (play.session.state, play.session.project, play.session.spend) == (
        "working",
        "shop",
        None,
    )
    assert play.source.diagnostics.last_hook_at == START


@pytest.mark.parametrize(
    ("line", "count"),
    [
        (b'{"type": "event_msg", "payl', "unreadable_records"),
        (b"\xff\xfe\x00", "unreadable_records"),
        (
            b'{"type": "token_usage_record", "payload": {"usage": {"input_tokens": -1}}}',
            "unreadable_records",
        ),
        (b'{"type": "from_next_week", "payload": {}}', "unknown_records"),
        (20_000_000, "oversized_records"),
    ],
)
def test_a_damaged_line_costs_only_itself(play, thread, line, count):
    thread.spend(1, 1)
    thread.raw((b"x" * line if isinstance(line, int) else line) + b"\r\n\r\n")
    thread.spend(10, 10)
    assert (total(thread), getattr(play.source.diagnostics, count)) == (22, 1)


def test_a_damaged_first_line_costs_neither_a_session_nor_its_subagent(play):
    thread = Thread(play, live=False)
    child = thread.spawn(live=False)
    child.spend(100, 10)
    for member in (thread, child):
        member.path.write_bytes(member.path.read_bytes()[20:])
    play.scan()
    assert (list(play.sessions), total(thread)) == ([thread.id], 110)


def test_a_file_that_means_nothing_is_unknown(play):
    thread = Thread(play, live=False)
    play.changed(play.write(thread.name, b"rubbish\n"))
    assert (thread.session.state, thread.session.spend) == ("unknown", None)


def test_a_file_that_is_cut_archived_or_deleted_keeps_its_totals(play, thread):
    thread.spend(1, 1)
    kept = thread.path.read_bytes()
    thread.spend(10, 10)
    play.changed(play.write(thread.name, kept))
    thread.spend(100, 100)
    assert (total(thread), play.source.diagnostics.replaced_files) == (222, 1)
    archived = play.write(f"archived_sessions/{thread.name.name}", thread.path.read_bytes())
    thread.path.unlink()
    play.changed(archived)
    archived.unlink()
    play.wait(2)
    assert (total(thread), len(thread.session.turns)) == (222, 1)
    assert play.source.diagnostics.unreadable_files == 1


def test_a_write_that_no_watcher_reports_is_found_by_polling(play, thread):
    thread.live = False
    thread.event("task_complete")
    play.write(
        "session_index.jsonl", b'{"id": "%s", "thread_name": "Named"}\n' % thread.id.encode()
    )
    play.wait(2)
    assert (thread.session.state, thread.session.title) == ("done", "Named")


def test_a_forgotten_session_comes_back_whole(play, thread):
    thread.spend(1, 1)
    key = thread.session.key
    play.fleet.drop({key})
    play.source.forget(key)
    thread.spend(10, 10)
    assert total(thread) == 22


@pytest.mark.parametrize(
    "body", [b"", b"[]", b'{"session_id": ""}', b'{"type": "agent-turn-complete"}']
)
def test_what_is_not_a_hook_is_refused(play, body):
    with pytest.raises(BadHook):
        play.hook(body)
    assert play.source.diagnostics.refused_hooks == 1


def test_only_a_permission_request_can_be_answered():
    assert waiting(b'{"session_id": "s", "hook_event_name": "PreToolUse"}', []) is None
    hook = waiting(b'{"session_id": "s", "hook_event_name": "PermissionRequest"}', [])
    allow, deny = (
        json.loads(hook.decision(Answer("", "", v)))["hookSpecificOutput"]
        for v in ("allow", "deny")
    )
    assert allow == {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
    assert (deny["decision"]["behavior"], hook.holds_up_agent) == ("deny", True)


@linux_only
def test_a_subagent_that_died_with_an_earlier_process_does_not_work_on(play, thread, tmp_path):
    child = thread.spawn()
    with running_as("codex", thread.path, tmp_path):
        play.now = time.time()
        thread.prompt("Resumed")
        thread.event("task_complete")
        play.wait(2)
    assert (thread.session.state, thread.session.agents[child.id].state) == ("done", "stopped")


def test_a_session_forgotten_in_mid_read_is_read_again_whole(play):
    thread = Thread(play, live=False)
    thread.spend(1, 1)
    thread.spawn(live=False).spend(10, 10)
    reading = play.source.changed(thread.path, play.now)
    next(reading)
    play.source.forget(f"codex:{thread.id}")
    assert list(reading) == []
    play.scan()
    assert total(thread) == 22
