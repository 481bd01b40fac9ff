"""Codex's hook bodies as events."""

import secrets
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Ending, Text
from sidelight.sources.codex.prompts import typed_text
from sidelight.sources.codex.session import CodexSession
from sidelight.sources.codex.tools import as_hooks_say, describe_request
from sidelight.sources.records import Id
from sidelight.sources.tools import text_of

_REWIND_SECONDS = 1.0  # a rewind fires SessionEnd too


class Hook(Struct):
    session_id: Id
    hook_event_name: str
    transcript_path: str | None = None
    cwd: str | None = None
    model: str | None = None
    turn_id: str | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    source: Any = None
    trigger: Any = None
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str = ""
    tool_response: Any = None
    last_assistant_message: str | None = None


HOOK = msgspec.json.Decoder(Hook)


def hook_events(hook: Hook, session: CodexSession, now: float) -> Iterator[ev.Event]:
    key, agent = session.key, hook.agent_id or MAIN
    call, turn = hook.tool_use_id or secrets.token_hex(8), hook.turn_id or secrets.token_hex(8)
    yield session.seen(now, "hook", hook.cwd)
    yield from _agent(hook, session, now)
    match hook.hook_event_name:
        case "SessionStart" if hook.source != "compact":
            yield ev.Launched(key, now)
        case "SessionEnd" if abs(now - session.rewound_at) > _REWIND_SECONDS:
            session.asked.clear()
            session.running.clear()
            yield ev.Exited(key, now)
        case "UserPromptSubmit" if agent == MAIN:
            session.running.add(agent)
            yield from session.user_spoke(now)
            yield from session.close_plan(now)
            yield ev.Prompted(key, now, turn, typed_text(hook.prompt), "hook")
        case "UserPromptSubmit" | "SubagentStart":
            session.running.add(agent)
            yield ev.Active(key, now, agent)
        case "PreToolUse":
            yield from session.call_started(now, agent, call, hook.tool_name, hook.tool_input)
            if (use := session.use(hook.tool_name, hook.tool_input)).kind == "spawn":
                session.spawns[call] = agent, use.target
        case "PostToolUse":
            use = session.use(hook.tool_name, hook.tool_input)
            if turn not in session.ended_turns:  # a command can outlive its turn
                yield ev.CallStarted(key, now, call, use, agent)
            session.settle(agent, now, use.target)
            # It has no exit code, so only the rollout can say that the command failed.
            yield ev.CallEnded(key, now, call, "ok", text_of(hook.tool_response), sure=False)
        case "PermissionRequest" if not session.is_reviewed(agent):
            tool, given = as_hooks_say(hook.tool_name, hook.tool_input)
            use = describe_request(tool, given, session.cwd, hook.cwd)
            opened = ev.RequestOpened(key, now, secrets.token_hex(16), use, agent, cwd=hook.cwd)
            session.asked.append(opened)
            yield opened
        case "Stop" | "SubagentStop":
            yield _finished(hook, session, now, "stop")
        case "Interrupt":
            yield _finished(hook, session, now, "interrupt")
        case "PreCompact" if agent == MAIN:
            if hook.trigger == "manual":
                yield ev.Prompted(key, now, turn, Text("/compact"), "hook")
            yield ev.Compaction(key, now, done=False)
        case "PostCompact" if agent == MAIN:
            yield ev.Compaction(key, now, done=True)
            if hook.trigger == "manual":  # a turn of its own, with no Stop
                yield _finished(hook, session, now, "stop")


def _agent(hook: Hook, session: CodexSession, now: float) -> Iterator[ev.Event]:
    agent = hook.agent_id or MAIN
    kind = hook.agent_type if agent != MAIN and hook.agent_type != "default" else None
    yield ev.AgentSeen(session.key, now, agent, kind, model=hook.model)
    if agent != MAIN and agent not in session.agents:
        session.adopt(agent)
        if len(session.spawns) == 1:  # no hook names the call, so with two it would be a guess
            call, (caller, task) = session.spawns.popitem()
            yield ev.AgentSeen(session.key, now, agent, None, task, caller, call)


def _finished(hook: Hook, session: CodexSession, now: float, ending: Ending) -> ev.Finished:
    agent = hook.agent_id or MAIN
    session.ended_turns.append(hook.turn_id or "")
    if agent == MAIN:
        session.spawns.clear()
    return session.finish(now, agent, ending, text_of(hook.last_assistant_message).text)
