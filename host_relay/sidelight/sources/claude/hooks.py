"""Claude Code's hook and status-line bodies as events."""

import secrets
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Outcome, Problem, Text
from sidelight.sources.claude.jobs import BackgroundTask, Cron
from sidelight.sources.claude.prompts import read_prompt
from sidelight.sources.claude.session import ClaudeSession
from sidelight.sources.claude.tools import describe_request
from sidelight.sources.records import Count, Dollars, Id, Percent, Seconds
from sidelight.sources.tools import text_of

_WINDOWS = {"five_hour": 5 * 60, "seven_day": 7 * 24 * 60}


class Window(Struct):
    used_percentage: Percent | None = None
    resets_at: Seconds | None = None


class ContextWindow(Struct):
    context_window_size: Count | None = None


class Cost(Struct):
    total_cost_usd: Dollars | None = None


class BatchedCall(Struct):
    tool_use_id: str = ""


class Hook(Struct):
    session_id: Id
    hook_event_name: str | None = None  # the status line has none
    transcript_path: str | None = None
    cwd: str | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    model: Any = None
    effort: Any = None
    context_window: ContextWindow | None = None
    source: Any = None
    reason: Any = None
    prompt: str = ""
    prompt_id: str | None = None
    tool_name: str = ""
    tool_input: dict[str, Any] = msgspec.field(default_factory=dict)
    tool_use_id: str = ""
    tool_response: Any = None
    tool_calls: list[BatchedCall] = msgspec.field(default_factory=list)
    error: Any = None
    is_interrupt: bool = False
    last_assistant_message: str | None = None
    background_tasks: list[BackgroundTask] | None = None
    session_crons: list[Cron] | None = None
    mcp_server_name: str = ""
    message: Any = None
    cost: Cost | None = None
    rate_limits: dict[str, Any] | None = None


HOOK = msgspec.json.Decoder(Hook)


def status_line_events(hook: Hook, session: ClaudeSession, now: float) -> Iterator[ev.Event]:
    cost = hook.cost.total_cost_usd if hook.cost else None
    yield session.seen(now, None, hook.cwd, client_cost_usd=cost)
    yield _model(hook, session.key, MAIN, now)
    if not hook.rate_limits:
        session.limits = ()
    # The line is redrawn without a new response, and then its figures are no fresher.
    elif session.limits != (hook.rate_limits, cost):
        # The first that we hear of a session that was already open may be hours old.
        at = min(now, session.answered_at or now) if session.limits is None else now
        exact = session.limits is not None or session.answered_at > 0
        session.limits = hook.rate_limits, cost
        for name, minutes in _WINDOWS.items():
            window = msgspec.convert(hook.rate_limits.get(name) or {}, Window)
            if window.used_percentage is not None:
                yield ev.LimitRead(
                    session.key, at, minutes, window.used_percentage, window.resets_at, exact
                )


def hook_events(hook: Hook, session: ClaudeSession, now: float) -> Iterator[ev.Event]:
    key, agent, call = session.key, hook.agent_id or MAIN, hook.tool_use_id
    answer = text_of(hook.last_assistant_message)
    yield session.seen(now, "hook", hook.cwd, transcript=hook.transcript_path)
    if hook.hook_event_name in ("SessionStart", "UserPromptSubmit"):
        session.unprompted = hook.source == "startup"
    elif session.unprompted and hook.hook_event_name in ("SubagentStart", "SubagentStop"):
        session.warm_ups.add(agent)
    if agent in session.warm_ups:
        return
    if agent == MAIN or hook.agent_type:  # compaction reports as an agent without a type
        yield _model(hook, key, agent, now)
    match hook.hook_event_name:
        case "SessionStart":
            yield (
                ev.Compaction(key, now, True) if hook.source == "compact" else ev.Launched(key, now)
            )
        case "SessionEnd":
            yield ev.Exited(key, now, exact=True)
        case "UserPromptSubmit":
            yield from _prompt(hook, session, agent, now)
        case "PreToolUse":
            call = call or secrets.token_hex(8)
            yield from session.call_started(now, agent, call, hook.tool_name, hook.tool_input)
        case "PostToolUse" | "PostToolUseFailure" as name:
            ok = name == "PostToolUse"
            yield from session.call_started(now, agent, call, hook.tool_name, hook.tool_input)
            result = _result(hook.tool_response if ok else hook.error)
            outcome: Outcome = "ok" if ok else "interrupted" if hook.is_interrupt else "failed"
            yield ev.CallEnded(key, now, call, outcome, result, sure=False)
            yield from session.call_ended(now, call, hook.tool_response, ok)
        case "PostToolBatch":  # the only word of a call that was denied
            for ended in hook.tool_calls:
                yield ev.CallEnded(key, now, ended.tool_use_id, "interrupted", sure=False)
        case "PermissionRequest":
            use = describe_request(hook.tool_name, hook.tool_input, session.cwd, hook.cwd)
            yield ev.RequestOpened(key, now, secrets.token_hex(16), use, agent, cwd=hook.cwd)
        case "Elicitation":
            asked = text_of(hook.message)
            use = ev.ToolUse(hook.mcp_server_name, "ask", asked.first_line, asked)
            session.form = secrets.token_hex(16)
            yield ev.RequestOpened(key, now, session.form, use, agent)
        case "ElicitationResult" if session.form:
            yield ev.RequestClosed(key, now, session.form)
        case "SubagentStart":
            yield ev.Active(key, now, agent)
        case "Stop" | "SubagentStop":
            if agent == MAIN:
                yield from _left_running(hook, session, now)
            yield from session.finished(ev.Finished(key, now, "stop", agent, answer=answer.text))
        case "StopFailure":
            yield _failure(hook, key, agent, answer.first_line, now)
        case "Interrupt":
            declined = hook.reason == "permission_denied"
            yield from session.finished(
                ev.Finished(key, now, "interrupt", agent, declined=declined)
            )
        case "PreCompact" if agent == MAIN:
            yield ev.Compaction(key, now, done=False)


def _prompt(hook: Hook, session: ClaudeSession, agent: str, now: float) -> Iterator[ev.Event]:
    prompt = read_prompt(hook.prompt)
    if session.is_woken_by(prompt):
        yield from session.woken(now, prompt, hook.prompt, agent)
    elif agent != MAIN or prompt.kind == "none" or session.jobs.is_scheduled(hook.prompt):
        yield ev.Active(session.key, now, agent)
    else:
        id = hook.prompt_id or secrets.token_hex(8)
        yield from session.prompted(ev.Prompted(session.key, now, id, text_of(prompt.text), "hook"))


def _left_running(hook: Hook, session: ClaudeSession, now: float) -> Iterator[ev.Event]:
    key = session.key
    for task in hook.background_tasks or ():
        if task.type == "subagent" and task.status == "running":
            yield ev.AgentSeen(
                key, now, task.id, task.agent_type, task.description, background=True
            )
            yield ev.Started(key, now, task.id)
    yield from session.jobs.listed(now, hook.background_tasks, hook.session_crons)


def _model(hook: Hook, key: str, agent: str, now: float) -> ev.AgentSeen:
    model = hook.model.get("id") if isinstance(hook.model, dict) else hook.model
    effort = hook.effort.get("level") if isinstance(hook.effort, dict) else None
    return ev.AgentSeen(
        key,
        now,
        agent,
        type=hook.agent_type if agent != MAIN else None,
        model=model if isinstance(model, str) else None,
        effort=effort if isinstance(effort, str) else None,
        context_window=hook.context_window.context_window_size if hook.context_window else None,
    )


def _result(response: object) -> Text:
    if isinstance(response, dict):
        response = response.get("stdout") or response.get("content")
    return text_of(response)


def _failure(hook: Hook, key: str, agent: str, message: str, now: float) -> ev.Finished:
    """The hook has no field for a refusal or a plan's limit. The transcript, if read, has."""
    cause = message.removeprefix("API Error: ") or str(hook.error or "API error")
    if hook.error == "invalid_request" and ("safeguards" in cause or "Usage Policy" in cause):
        return ev.Finished(key, now, "refusal", agent, Problem(kind="refusal", cause=cause, at=now))
    limit = hook.error == "rate_limit" and not message.startswith("API Error")
    problem = Problem(kind="limit" if limit else "error", cause=cause, at=now)
    return ev.Finished(key, now, "error", agent, problem)
