"""Each act as Claude Code's and Codex's installed hooks, and Codex's daemon, receive it."""

import asyncio
import json
import os
import shlex
import subprocess
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from sidelight.acts import Answer, Grant, Prompt, Stop
from sidelight.api import published
from sidelight.api.client import post_hook
from sidelight.control import enrolment
from sidelight.control.audit import audit_path
from sidelight.control.steering import Sender
from sidelight.errors import UserError
from sidelight.sources.claude import answers, grants
from sidelight.sources.codex import daemon
from sidelight.sources.hook_commands import Wiring, for_sh
from tests.history.test_cutting import woken_by
from tests.relay.test_files import writer
from tests.support import answering
from tests.support.commands import posix_only
from tests.support.in_process import relay_here, soon
from tests.support.named_process import linux_only, running_as

USER = Sender("phone", lambda: True)
RULE = {"toolName": "Bash", "ruleContent": "make test"}
ADD_RULE = {
    "type": "addRules",
    "rules": [RULE],
    "behavior": "allow",
    "destination": "localSettings",
}
EDITS = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
FOLDER = {"type": "addDirectories", "directories": ["/srv"], "destination": "session"}


def decided(answer, tool="Bash", given=None, suggestions=None):
    body = {"session_id": "s", "hook_event_name": "PermissionRequest", "tool_name": tool}
    body |= {"tool_input": given or {}, "permission_suggestions": suggestions}
    hook = answers.waiting(json.dumps(body).encode(), [])
    printed = hook.decision(Answer("", "", **answer(hook.extras)))
    return json.loads(printed)["hookSpecificOutput"]["decision"]


def test_a_rule_is_for_the_session_first_and_grants_just_what_it_shows():
    offered = grants.suggested([ADD_RULE | {"more": 1}, EDITS, {"type": "novelty"}])
    assert offered == {
        Grant("rule", "Bash(make test)"): [ADD_RULE | {"destination": "session"}],
        Grant("mode", "Accept all edits"): [EDITS],
        Grant("rule", "Bash(make test)", "project"): [ADD_RULE],
    }
    assert next(iter(offered)) == Grant("rule", "Bash(make test)", "session")
    both = Grant("mode", "Accept all edits\nWork in /srv")
    assert grants.suggested([FOLDER, EDITS]) == {both: [EDITS, FOLDER]}


@pytest.mark.parametrize(
    "suggestions",
    [
        "all",
        [EDITS | {"mode": "bypassPermissions"}],
        [ADD_RULE | {"behavior": "deny"}],
        [ADD_RULE | {"rules": [RULE | {"ruleContent": "a)\nBash(b"}]}],
    ],
)
def test_what_cannot_be_shown_exactly_is_not_offered(suggestions):
    assert grants.suggested(suggestions) == {}


def test_a_plans_mode_a_stop_a_reason_and_typed_words_reach_the_hook():
    plan = decided(
        lambda e: {"verdict": "allow", "grant": e.grants[1]}, "ExitPlanMode", {"plan": "x"}
    )
    assert (plan["updatedPermissions"], plan["updatedInput"]) == ([EDITS], {"plan": "x"})
    denial = decided(lambda e: {"verdict": "deny", "stop": True, "reason": "Not there"})
    assert denial["interrupt"] and denial["message"].endswith("Not there")
    given = {"questions": [{"question": "Store?", "options": [{"label": "a"}]}]}
    typed = {"verdict": "allow", "choices": ((),), "texts": ("Redis",)}
    answer = decided(lambda e: typed, "AskUserQuestion", given)
    assert answer["updatedInput"]["answers"] == {"Store?": "Redis"}


async def run_hook(kind, event, **fields):
    files = published.hook_file("claude"), published.hook_json("claude"), published.answers_dir()
    command = ["sh", "-c", for_sh(kind, Wiring(*files, windows=False))]
    body = json.dumps({"hook_event_name": event, "session_id": "s1", **fields})
    options = {"env": os.environ | {"CLAUDE_CODE_ENTRYPOINT": "cli"}, "text": True, "timeout": 60}
    return await asyncio.to_thread(
        subprocess.run, command, input=body, capture_output=True, **options
    )


@pytest.fixture
async def relay():
    answering.turn_on_approvals()
    enrolment.enrol("browser", "p", "phone", "s")
    async with relay_here() as relay:
        await run_hook("report", "UserPromptSubmit", prompt="Go")
        relay.session = await soon(lambda: relay.store.fleet.sessions.get("claude:s1"))
        relay.controls = lambda: relay.steering.controls(relay.session)
        yield relay


@pytest.mark.slow
@pytest.mark.needs(*answering.NEEDS)
async def test_claude_code_stops_at_its_next_tool_once_its_hooks_can_say_so(relay):
    tool = {"tool_name": "Bash", "tool_use_id": "t1"}
    await run_hook("report", "PreToolUse", **tool)
    assert relay.controls() is None  # as with the hooks of the first release
    assert (await run_hook("check", "PostToolUse", **tool)).stdout == ""
    await soon(relay.controls)
    receipt = relay.steering.take(USER, Stop("claude:s1", relay.controls().subject))
    assert (receipt, relay.controls().stopping) == ("Stops at its next tool", True)
    assert (await run_hook("check", "PreToolUse", session_id="other", **tool)).stdout == ""
    printed = json.loads(
        (await run_hook("check", "PreToolUse", **tool | {"tool_use_id": "t2"})).stdout
    )
    assert printed["hookSpecificOutput"]["permissionDecision"] == "deny" and not printed["continue"]
    assert relay.session.state == "idle"
    assert (await run_hook("check", "PreToolUse", **tool)).stdout == ""


@pytest.mark.slow
@pytest.mark.needs(*answering.NEEDS)
async def test_a_prompt_wakes_claude_code_but_a_headless_run_is_never_held(relay, home):
    await run_hook("report", "Stop")
    assert (await run_hook("wake", "Stop")).returncode != 2
    writer(home / ".claude").register("idle", entrypoint="cli", pid=os.getpid())
    waking = asyncio.create_task(run_hook("wake", "Stop"))
    await soon(lambda: relay.controls() and relay.controls().prompt == "now")
    relay.steering.take(USER, Prompt("claude:s1", relay.controls().subject, "Commit"))
    woken = await waking
    assert (woken.returncode, woken.stderr.splitlines()[-1]) == (2, "Commit")
    await run_hook("report", "UserPromptSubmit", prompt=woken_by(woken.stderr), prompt_id="woken")
    assert relay.session.turns[-1].prompt == "Commit"  # or it would be reported as failed


@asynccontextmanager
async def codex_daemon(home, asked):
    """It makes each of these requests, and gives all that it hears."""
    heard = []

    async def serve(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        async for frame in socket:
            heard.append(message := frame.json())
            if message.get("method") == "thread/resume":
                for id, (method, params) in enumerate(asked):
                    await socket.send_json({"id": id, "method": method, "params": params})
            if "result" in message:
                await socket.send_json({"method": "serverRequest/resolved"})
            elif "id" in message:
                is_stale = message["params"].get("turnId") == "over"
                await socket.send_json({"id": message["id"], "error" if is_stale else "result": {}})
        return socket

    app = web.Application()
    app.router.add_get("/", serve)
    await (runner := web.AppRunner(app)).setup()
    (folder := home / "app-server-control").mkdir()
    await web.UnixSite(runner, folder / "app-server-control.sock").start()
    try:
        yield heard
    finally:
        await runner.cleanup()


def command_request(thread, command):
    params = {"threadId": thread, "turnId": "u", "command": f"/bin/sh -lc {shlex.quote(command)}"}
    return "item/commandExecution/requestApproval", params


@posix_only
async def test_codexs_daemon_is_answered_only_about_the_command_that_was_shown(home):
    asked = [("other", "echo 'a b'"), ("t", "echo 'a b'; rm x"), ("t", "echo 'a b'")]
    with pytest.raises(UserError, match="does not answer"):
        await daemon.interrupt(home, "t", "u")
    async with codex_daemon(home, [command_request(*it) for it in asked]) as heard:
        await daemon.allow_for_session(home, "t", "u", "echo 'a b'")
        assert [m for m in heard if "result" in m] == [
            {"id": 2, "result": {"decision": "acceptForSession"}}
        ]
        await daemon.start_turn(home, "t", "Commit")
        assert heard[-1]["params"]["input"] == [{"type": "text", "text": "Commit"}]
        await daemon.interrupt(home, "t", "u")
        assert heard[-1]["params"] == {"threadId": "t", "turnId": "u"}
        with pytest.raises(UserError, match="refused"):
            await daemon.interrupt(home, "t", "over")


def colour_question(second):
    options = [{"label": label, "description": ""} for label in ("Blue", second)]
    return {"questions": [{"id": "colour", "question": "Which?", "options": options}]}


@pytest.fixture
def rollout(home):
    """One that Codex's daemon has open."""
    (path := home / "rollout.jsonl").touch()
    with running_as("codex", path, home, "--managed-daemon"):
        yield path


@linux_only
@pytest.mark.parametrize(
    ("in_daemon", "answer", "sent"),
    [
        ("Red", {"verdict": "allow", "choices": ((1,),)}, "Red"),
        ("Red", {"verdict": "allow", "choices": ((),), "texts": ("Teal",)}, "user_note: Teal"),
        ("Red", {"verdict": "deny"}, "user_note: The user denied this in Sidelight."),
        ("Delete it all", {"verdict": "allow", "choices": ((1,),)}, None),
    ],
)
async def test_codexs_question_is_answered_through_its_daemon_only_as_it_was_shown(
    home, rollout, monkeypatch, in_daemon, answer, sent
):
    monkeypatch.setenv("CODEX_HOME", str(home))
    answering.turn_on_approvals()
    body = {"hook_event_name": "PreToolUse", "session_id": "t", "turn_id": "u"}
    body |= {"transcript_path": str(rollout), "tool_name": "request_user_input"}
    body |= {"tool_use_id": "c", "tool_input": colour_question("Red")}
    params = {"threadId": "t", "itemId": "c", **colour_question(in_daemon)}
    asked = [("item/tool/requestUserInput", params | more) for more in ({"itemId": "other"}, {})]
    async with relay_here() as relay, codex_daemon(home, asked) as heard:
        await asyncio.to_thread(post_hook, "codex", json.dumps(body).encode())  # it is let go
        ((session, request, offer),) = await soon(relay.held_requests.offers)
        relay.held_requests.answer(
            "phone", Answer(session.key, request, subject=offer.subject, **answer)
        )
        await soon(lambda: not session.requests or "something else" in audit_path().read_text())
    expected = [{"id": 1, "result": {"answers": {"colour": {"answers": [sent]}}}}] if sent else []
    assert [message for message in heard if "result" in message] == expected
