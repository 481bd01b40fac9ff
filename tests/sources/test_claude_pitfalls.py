"""Ways in which a monitor of Claude Code can end up wrong."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.acts import Answer
from sidelight.sources.base import BadHook
from sidelight.sources.claude import answers
from sidelight.sources.claude.source import ClaudeSource
from sidelight.sources.places import project_of
from tests.support import claude_captures as captures
from tests.support.claude_session import Story
from tests.support.replay import Player


@pytest.fixture
def story(tmp_path):
    story = Story(tmp_path)
    story.user("Fix the cart")
    return story


def test_one_response_over_several_lines_counts_once(story):
    for output in (9, 9, 159):
        story.reply("…", id="msg", output=output, cache_read_input_tokens=100)
    tokens = story.session.spend.tokens
    assert (tokens.input, tokens.output, tokens.cache_read) == (5, 159, 100)


def test_an_advisors_tokens_count_once_and_fill_no_context(story):
    own = [{"type": "message", "input_tokens": size} for size in (1000, 1100)]
    advice = {"type": "advisor_message", "model": "claude-fable-5-2", "input_tokens": 9000}
    for _ in range(2):
        story.reply("…", id="msg", input_tokens=2100, iterations=[own[0], advice, own[1]])
    assert (story.session.spend.tokens.input, story.session.main.context_tokens) == (11_100, 1100)


def test_the_context_window_is_unknown_until_the_client_reports_it(story):
    story.reply("…", cache_read_input_tokens=179_995)
    assert (story.session.main.context_tokens, story.session.main.context_window) == (180_000, None)
    story.hook(None, context_window={"context_window_size": 1_000_000})
    assert story.session.main.context_window == 1_000_000


def test_a_redrawn_status_line_does_not_freshen_a_limit_and_a_reset_clears_it(story):
    limits = {"five_hour": {"used_percentage": 42, "resets_at": story.play.now + 3600}}
    story.hook(None, rate_limits=limits)
    read_at = story.play.now
    story.play.wait(600)
    story.hook(None, rate_limits=limits)
    assert [(each.used_percent, each.read_at) for each in story.play.fleet.limits] == [
        (42, read_at)
    ]
    story.play.wait(3600)
    assert story.play.fleet.limits == []


def test_an_idle_session_does_not_bring_back_an_old_limit(story, tmp_path):
    def reading(used):
        return {"five_hour": {"used_percentage": used, "resets_at": 1_800_009_000}}

    story.finish()
    story.play.wait(3600)
    Story(tmp_path, story.play, id="busy").hook(None, rate_limits=reading(80))
    story.hook(None, rate_limits=reading(42))
    assert [each.used_percent for each in story.play.fleet.limits] == [80]
    story.hook(None, rate_limits=reading(81))
    assert [each.used_percent for each in story.play.fleet.limits] == [81]


@pytest.mark.parametrize("hooked", [True, False])
def test_a_turn_that_the_users_stop_hook_sends_back_is_done_once(story, hooked):
    story.register("busy")
    for feedback in ("Stop hook feedback:\nThe tests fail", None):
        story.finish()
        if hooked:
            story.hook("Stop")
        story.play.wait(40)
        if feedback:
            story.user(feedback, isMeta=True)
        story.append(story.encode("system", subtype="stop_hook_summary"))
        assert story.session.main.state == ("working" if feedback else "done")
    story.register("idle")
    assert story.play.states["s1"] == ["working", "done"]
    assert story.session.since == pytest.approx(story.play.now)


def test_a_shell_command_that_the_model_answers_is_a_turn(story):
    story.finish()
    story.user("<bash-input>make</bash-input>")
    story.user("<bash-stdout>built</bash-stdout>")
    assert story.session.state == "done"
    story.finish()
    assert [turn.prompt for turn in story.session.turns] == ["Fix the cart", "!make"]


def test_a_call_whose_end_nobody_saw_has_no_duration(story):
    story.call("t1", command="sleep 100")
    story.play.wait(2 * 3600)
    call = story.session.main.steps[-1]
    assert (call.outcome, call.ended) == ("interrupted", None)


def test_a_workflow_is_named_by_its_script_until_its_snapshot(story):
    story.call("t1", "Workflow")
    launched = {"taskId": "w1", "runId": "wf_1", "scriptPath": "/scripts/audit-wf_1.js"}
    story.result("t1", toolUseResult=launched)
    assert story.session.workflows["wf_1"].name == "audit"


def test_esc_ends_a_turn_and_its_request_but_the_same_words_in_a_result_do_not(story):
    story.call("t1", command="grep interrupted log")
    story.result("t1", "[Request interrupted by user]")
    assert story.session.state == "working"
    story.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "rm x"})
    assert story.session.state == "needs_you"
    story.user([{"type": "text", "text": "[Request interrupted by user for tool use]"}])
    assert story.session.state == "idle"


def test_stop_is_not_done_while_a_workflow_rests_between_phases(story):
    story.call("t1", "Workflow")
    story.result("t1", toolUseResult={"status": "async_launched", "taskId": "w1", "runId": "wf_1"})
    story.finish()
    story.play.wait(35)
    story.user("<task-notification><task-id>w1</task-id><status>completed</status>")
    story.finish()
    assert story.play.states["s1"] == ["working", "done"]


def test_a_quiet_subagent_is_still_running(story):
    story.register("busy")
    story.call("t1", "Agent", prompt="Search", description="Search")
    story.result("t1", toolUseResult={"status": "async_launched", "agentId": "a1"})
    story.finish()
    story.call("t2", "Grep", agent="a1", pattern="cart")
    story.play.wait(2 * 3600)
    agent = story.session.agents["a1"]
    assert (story.session.state, agent.state, agent.activity) == ("working", "working", "searching")
    assert story.play.now - agent.last_active == pytest.approx(2 * 3600)


def test_a_process_killed_in_mid_turn_has_failed_and_later_ends(story):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as client:
        story.register("busy", pid=client.pid)
        story.call("t1", command="sleep 100")
        story.play.wait(2)
        assert story.session.state == "working"
        client.kill()
    story.play.wait(2)
    assert (story.session.state, story.session.pid) == ("failed", None)
    assert "killed" in story.session.problem.cause
    story.play.wait(31 * 60)
    assert story.session.state == "ended"
    assert (story.session.turns[0].ending, story.session.main.steps[-1].outcome) == (
        "exit",
        "interrupted",
    )


def test_a_reused_pid_does_not_keep_a_row_alive(story):
    story.finish()
    story.register("busy", startedAt=1_000_000_000_000)
    assert story.session.state == "ended"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems go by the time")
@pytest.mark.parametrize(("later", "state"), [(0, "working"), (1, "failed")])
def test_a_process_is_known_by_its_start_tick(story, later, state):
    tick = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[19])
    story.register("busy", procStart=str(tick - later))
    assert story.session.state == state


def test_the_registry_alone_shows_a_prompt_and_its_answer(story):
    story.call("t1", command="rm -rf build")
    story.register("waiting", waitingFor="permission prompt")
    assert [ask.target for ask in story.session.requests] == ["rm -rf build"]
    story.register("busy")
    assert story.session.state == "working"


def test_a_yes_in_the_terminal_clears_the_request_before_the_tool_ends(story):
    story.hook("PreToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="t1")
    story.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
    story.register("waiting", waitingFor="permission prompt")
    story.register("busy")
    assert story.play.states["s1"] == ["working", "needs_you", "working"]


def test_a_lost_ending_is_recovered(story):
    story.register("busy")
    story.register("idle")
    assert (story.session.state, story.session.turns[0].ending) == ("idle", "recovered")


def test_a_refusal_is_not_shown_while_the_client_tries_again(story):
    story.register("busy")
    story.reply("", stop="refusal")
    assert story.session.state == "working"
    story.register("idle")
    assert story.session.state == "refused"


def test_done_becomes_idle_after_half_an_hour(story):
    story.finish()
    story.register("idle")
    story.play.wait(29 * 60)
    story.play.wait(2 * 60)
    assert story.play.states["s1"] == ["working", "done", "idle"]


def test_not_every_file_is_a_session(story):
    line = story.encode("user", message={"content": "Hi"}, isSidechain=True)
    story.play.append(story.transcript.with_name("agent-a1.jsonl"), line)
    story.play.append(story.transcript.with_name("journal.jsonl"), b'{"type":"launched"}\n')
    story.play.append(story.transcript.with_name("._s1.jsonl"), b"\0\5\x16\7Mac OS X\n")
    assert list(story.play.scan().sessions) == ["s1"]
    assert list(story.session.agents) == ["", "a1"]


def test_a_session_on_another_machine_shows_from_its_hooks(tmp_path):
    story = Story(tmp_path, cwd="C:\\Users\\A B\\shop")
    story.hook("UserPromptSubmit", prompt="Fix the cart")
    session = story.session
    assert (session.project, session.state, session.spend) == ("shop", "working", None)


def test_two_accounts_keep_their_limits_apart(tmp_path):
    dirs = [tmp_path / ".claude-work", tmp_path / ".claude"]
    play = Player(ClaudeSource(dirs), tmp_path)
    for used, directory in zip((10, 90), dirs, strict=True):
        story = Story(directory, play, id=f"s{used}")
        story.hook(None, rate_limits={"five_hour": {"used_percentage": used}})
    limits = {limit.account: limit.used_percent for limit in play.fleet.limits}
    assert limits == {"claude-work": 10, "claude": 90}


def test_live_sessions_are_read_first_and_totals_are_unknown_until_then(tmp_path):
    writer = captures.player(tmp_path)
    for id in ("live", "newer"):
        Story(tmp_path, writer, id=id).user("Hello")
    Story(tmp_path, id="live").register("busy")
    play = captures.player(tmp_path)
    seen = []
    for events in play.source.scan(1_800_000_010, 0):
        for event in events:
            play.fleet.apply(event)
        seen.append({id: each.spend is not None for id, each in play.sessions.items()})
    assert seen[0] == {"live": False}
    assert {"live": True} in seen
    assert seen[-1] == {"live": True, "newer": True}


def test_worktrees_share_their_repositorys_project(tmp_path):
    (tmp_path / "shop/.git/worktrees/fix").mkdir(parents=True)
    (tmp_path / "fix/src").mkdir(parents=True)
    (tmp_path / "fix/.git").write_text(f"gitdir: {tmp_path / 'shop/.git/worktrees/fix'}\n")
    assert project_of(str(tmp_path / "fix/src")) == "shop"
    assert project_of("/gone/shop/.claude/worktrees/fix") == "shop"


DAMAGE = {
    "not JSON": (b"{oops\n", "unreadable_records"),
    "not UTF-8": (b"\xff\xfe\x00\x80\n", "unreadable_records"),
    "not an object": (b"[1]\n", "unreadable_records"),
    "the wrong shape": (b'{"type":"assistant","message":7}\n', "unreadable_records"),
    "deeply nested": (b'{"type":"user","x":' + b"[" * 100_000 + b"\n", "unreadable_records"),
    "a new type": (b'{"type":"hologram"}\n', "unknown_records"),
    "20 MB": (b'{"type":"user","x":"' + b"x" * 20_000_000 + b'"}\n', "oversized_records"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_line_costs_only_itself_and_is_counted(story, kind):
    line, counter = DAMAGE[kind]
    story.append(story.reply_line("a") + line + story.reply_line("b", stop="end_turn"))
    assert (story.session.state, story.session.spend.tokens.output) == ("done", 20)
    assert getattr(story.play.source.diagnostics, counter) == 1


def test_half_an_emoji_and_crlf_cost_nothing(story):
    story.append(story.reply_line("cut \ud83d", stop="end_turn").replace(b"\n", b"\r\n\r\n"))
    assert (story.session.state, story.session.main.answer) == ("done", "cut ?")


@pytest.mark.parametrize("keep", [0, 1])
def test_a_truncated_or_replaced_file_is_read_afresh_without_counting_twice(story, keep):
    story.reply("a")
    story.reply("b")
    lines = story.transcript.read_bytes().splitlines(keepends=True)
    fresh = [lines[0], *lines[1 : 1 + keep], story.reply_line("c" * 900 * keep, stop="end_turn")]
    story.play.changed(story.play.write(story.transcript, b"".join(fresh)))
    assert (story.session.state, story.session.spend.tokens.output) == ("done", 30)
    assert story.play.source.diagnostics.replaced_files == 1


def test_only_what_was_appended_is_read(story):
    story.reply("a" * 1000)
    with story.transcript.open("r+b") as file:
        file.write(b"spoilt")
    story.finish()
    assert (story.session.state, story.play.source.diagnostics.unreadable_records) == ("done", 0)


def test_a_deleted_file_is_counted_and_its_session_stays(story):
    story.finish()
    story.transcript.unlink()
    story.play.changed(story.transcript)
    assert (story.session.state, story.play.source.diagnostics.unreadable_files) == ("done", 1)


def test_a_file_we_cannot_understand_is_unknown_until_a_hook_tells(tmp_path):
    story = Story(tmp_path)
    story.append(b'{"kind":"something new"}\n')
    assert (story.session.state, story.session.spend) == ("unknown", None)
    story.hook("UserPromptSubmit", prompt="Hello")
    assert story.session.state == "working"


@pytest.mark.parametrize(("resets", "unreadable"), [(1_800_003_600, 0), (1_800_003_600_000, 1)])
def test_a_reset_time_that_no_calendar_holds_stays_out_of_the_fleet(story, resets, unreadable):
    message = {"content": [{"type": "text", "text": "Limit reached"}]}
    fields = {"isApiErrorMessage": True, "quotaLimits": {"resetsAt": resets}}
    story.append(story.encode("assistant", message=message, **fields))
    problem = story.session.problem
    assert (problem and problem.resets_at) == (None if unreadable else resets)
    assert story.play.source.diagnostics.unreadable_records == unreadable


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner),
    max_leaves=5,
)


def mutated(data, value):
    """The same JSON with one value, at any depth, replaced."""
    if not isinstance(value, dict | list) or not value or data.draw(st.integers(0, 5)) == 0:
        return data.draw(JSON)
    place = data.draw(
        st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
    )
    value[place] = mutated(data, value[place])
    return value


@given(st.data())
def test_no_hook_body_or_line_raises(tmp_path_factory, data):
    play = captures.player(tmp_path_factory.mktemp("fuzz"))
    name = data.draw(st.sampled_from(["tasks", "subagent_endings", "questions", "usage_limits"]))
    steps = [*captures.hooks(name), *captures.files(name)]
    refused = 0
    for step in data.draw(st.lists(st.sampled_from(steps), min_size=15, max_size=15)):
        body = json.dumps(mutated(data, json.loads(step.data))).encode() + b"\n"
        try:
            play.play([step._replace(data=body)])
        except BadHook:
            refused += 1
    assert play.source.diagnostics.refused_hooks == refused


def asking(tool, given, **fields):
    hook = {"hook_event_name": "PermissionRequest", "session_id": "s1", "tool_name": tool}
    return json.dumps({**hook, "tool_input": given, **fields}).encode()


def test_only_an_interactive_main_thread_can_be_held_at_no_cost(story, tmp_path):
    body = asking("Bash", {"command": "make"})
    assert answers.waiting(body, [tmp_path]).holds_up_agent
    story.register("busy", entrypoint="cli")
    assert not answers.waiting(body, [tmp_path]).holds_up_agent
    assert answers.waiting(asking("Bash", {}, agent_id="a1"), [tmp_path]).holds_up_agent


def test_a_questions_answer_names_the_options_picked():
    options = [{"label": label} for label in "ABC"]
    given = {"questions": [{"question": "Which?", "options": options, "multiSelect": True}]}
    printed = answers.waiting(asking("AskUserQuestion", given), []).decision(
        Answer("", "", "allow", ((0, 2),))
    )
    assert json.loads(printed)["hookSpecificOutput"]["decision"] == {
        "behavior": "allow",
        "updatedInput": {**given, "answers": {"Which?": "A, C"}},
    }
