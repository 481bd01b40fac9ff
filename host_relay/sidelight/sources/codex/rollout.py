"""One thread's rollout as events."""

from collections.abc import Iterator
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Ending, Problem, Text
from sidelight.sources.codex.calls import Calls
from sidelight.sources.codex.goal import Goal
from sidelight.sources.codex.layout import parent_of, rewind_of
from sidelight.sources.codex.prompts import typed_text
from sidelight.sources.codex.records import RECORD, Item, Payload, Record, ThreadSettings, Window
from sidelight.sources.codex.session import CodexSession
from sidelight.sources.codex.spend import Meter
from sidelight.sources.codex.tools import command_line
from sidelight.sources.records import Unreadable, decode, unix_time
from sidelight.sources.tail import UnknownRecord
from sidelight.sources.tools import text_of

_TYPES = {
    "session_meta", "turn_context", "token_usage_record", "event_msg", "response_item",
    "compacted", "world_state", "inter_agent_communication", "inter_agent_communication_metadata",
    "retained_context", "dynamic_tools_updated", "security_risk_score", "realtime_item",
}  # fmt: skip
_REVIEWERS = ("auto_review", "guardian_subagent")  # models that answer in the user's place
_USER_POLICIES = ("untrusted", "on-failure")  # under these the user is asked all the same
_HARMLESS_ERRORS = ("thread_rollback_failed", "active_turn_not_steerable")  # the turn goes on
_GOAL_CLEARED = b"User cleared the goal."  # no event says so, only a note to the model
_REFUSALS = ("cyber_policy", "bio_policy", "misalignment_policy_violation")
_LIMITS = ("usage_limit_exceeded", "spend_limit_exceeded", "session_budget_exceeded")
_AGENT_ENDINGS: dict[str, Ending] = {"completed": "stop", "interrupted": "interrupt"}


class Rollout:
    def __init__(self, session: CodexSession, thread: str, path: Path) -> None:
        self._session = session
        self._key = session.key
        self._agent = MAIN if thread == session.id else thread
        self._path = path
        self._meter = Meter(thread)
        self._calls = Calls(session, self._agent)
        self._goal = Goal(session.key)
        self._announced = False
        self._is_attended = True  # someone could answer it, unlike in `codex exec`
        self._turn: str | None = None
        self._turn_began = 0.0
        self._prompted = self._compacted = False  # in this turn
        self._limits: object = None
        self._limit_ends: float | None = None

    def events(self, line: bytes) -> list[ev.Event]:
        record = decode(RECORD, line)
        if record.type not in _TYPES:
            raise UnknownRecord
        at = unix_time(record.timestamp)
        if at is None:
            raise Unreadable("A record has no time.")
        response = self._meter.read(record, self._path)
        if self._meter.is_copy(record):
            return []
        self._session.written_at = max(self._session.written_at, at)
        events = list(self._translate(record, at))
        if record.payload.type == "message" and _GOAL_CLEARED in line and b"user_goal" in line:
            events += self._goal.ended(at)
        if response:
            id, model, tokens, billing = response
            events.append(ev.Spent(self._key, at, id, model, tokens, self._agent, billing))
        if events and not self._announced:  # its first line may be damaged
            self._announced = True
            events.insert(0, self._session.seen(at, "file"))
        return events

    def _translate(self, record: Record, at: float) -> Iterator[ev.Event]:
        payload, key, agent = record.payload, self._key, self._agent
        match record.type, payload.type:
            case "session_meta", _ if payload.id == self._meter.thread:
                yield from self._head(at, payload)
            case "turn_context", _:
                yield self._session.seen(at, "file", payload.cwd)
                yield ev.AgentSeen(key, at, agent, model=payload.model, effort=payload.effort)
                self._note_who_approves(payload)
            case "compacted", _ if agent == MAIN:
                self._compacted = True
                yield ev.Compaction(key, at, done=True)
            case "response_item", "function_call" | "custom_tool_call" | "local_shell_call":
                for event in self._calls.called(at, payload):
                    yield event
                    if isinstance(event, ev.CallStarted) and event.use.tool == "update_goal":
                        yield from self._goal.ended(at)  # a model can only complete or give up
            case "response_item", "function_call_output" | "custom_tool_call_output":
                yield from self._calls.answered(at, payload)
            case "event_msg", _:
                yield from self._event(at, payload)

    def _event(self, at: float, payload: Payload) -> Iterator[ev.Event]:
        key, agent = self._key, self._agent
        match payload.type:
            case "task_started":
                self._turn, self._turn_began = payload.turn_id, at
                self._prompted = self._compacted = False
                yield ev.AgentSeen(key, at, agent, context_window=payload.model_context_window)
                yield from self._turn_started(at, payload)
            case "thread_goal_updated" if payload.goal and agent == MAIN:
                yield from self._goal.updated(at, payload.goal, in_turn=self._turn is not None)
            case "thread_settings_applied" if settings := payload.thread_settings:
                self._note_who_approves(settings)
                mode = settings.collaboration_mode
                if agent == MAIN and mode and mode.mode != "plan":
                    yield from self._session.accept_plan(at)
            case "thread_rolled_back" if agent == MAIN:
                yield from self._session.close_plan(at)
            case "error" if _code_of(payload.codex_error_info) in _HARMLESS_ERRORS:
                pass
            case "task_complete" | "turn_aborted" | "error":
                yield from self._turn_ended(at, payload)
            case "token_count":
                yield from self._counts(at, payload)
            case "item_completed" if payload.item:
                yield from self._item(at, payload, payload.item)
            case "user_message":  # this and those below are from before there were items
                yield from self._prompt(at, f"{agent}@{at}", typed_text(payload.message))
            case "agent_message":
                yield ev.Said(key, at, f"{agent}@{at}", "reply", text_of(payload.message), agent)
            case "collab_agent_spawn_end" if payload.new_thread_id:
                yield from self._spawned(at, payload.new_thread_id, payload.call_id, None)

    def _head(self, at: float, head: Payload) -> Iterator[ev.Event]:
        self._calls = Calls(self._session, self._agent)  # the file may be read afresh
        if self._agent == MAIN:
            self._session.originator, self._is_attended = head.originator, head.source != "exec"
            branch, transcript = head.git and head.git.branch, str(self._path)
            yield self._session.seen(at, "file", head.cwd, branch=branch, transcript=transcript)
            if rewind_of(self._path):
                yield from self._session.close_plan(at)
                self._session.rewound_at = at
                # A rewind fires SessionEnd, and no SessionStart until the next prompt.
                yield ev.Launched(self._key, at + 1)
            elif head.forked_from_id:
                yield ev.Inherited(self._key, at - 1, head.forked_from_id)
            return
        self._session.adopt(self._agent)
        parent = None if parent_of(head) == self._session.id else parent_of(head)
        kind, task = head.agent_role or head.agent_nickname, _task_name(head.agent_path)
        match head.source:
            # One of Codex's own, such as "review" or "guardian".
            case {"subagent": str(purpose) | {"other": str(purpose)}}:
                kind = kind or purpose
        yield ev.AgentSeen(self._key, at, self._agent, kind, task, parent)

    def _item(self, at: float, payload: Payload, item: Item) -> Iterator[ev.Event]:
        match item.type:
            case "UserMessage":
                yield from self._prompt(at, item.id, typed_text(item.content))
            case "EnteredReviewMode" if not self._prompted:
                typed = Text(f"/review {item.user_facing_hint or ''}".strip())
                yield from self._prompt(at, item.id, typed)
            case "Plan" if self._agent == MAIN and self._is_attended:
                yield from self._session.propose_plan(at, item.id, text_of(item.text).text)
            case "AgentMessage":
                yield ev.Said(self._key, at, item.id, "reply", text_of(item.content), self._agent)
            case "CommandExecution" | "FileChange" | "McpToolCall" | "WebSearch":
                if item.source == "user_shell" and self._turn and not self._prompted:
                    typed = Text(f"!{command_line(item.command)}")
                    yield from self._prompt(self._turn_began, item.id, typed)
                took = item.duration.secs + item.duration.nanos / 1e9 if item.duration else 0
                began = min(at - took, (payload.started_at_ms or at * 1000) / 1000)
                yield from self._calls.completed(at, began, item)
            case "SubAgentActivity" if item.agent_thread_id:
                child = item.agent_thread_id
                if item.kind == "started":
                    yield from self._spawned(at, child, item.id, _task_name(item.agent_path))
                elif ending := _AGENT_ENDINGS.get(str(item.kind)):
                    yield ev.Finished(self._key, at, ending, child)

    def _spawned(
        self, at: float, child: str, call: str | None, task: str | None
    ) -> Iterator[ev.Event]:
        self._session.adopt(child)
        self._session.unread.add(child)
        self._session.spawns.pop(call or "", None)
        yield ev.AgentSeen(self._key, at, child, None, task, self._agent, call)
        yield ev.Started(self._key, at, child)

    def _prompt(self, at: float, id: str, text: Text) -> Iterator[ev.Event]:
        if self._agent == MAIN:
            yield from self._session.user_spoke(at)
        steering, self._prompted = self._prompted and self._turn is not None, True
        if steering or self._agent != MAIN:
            yield ev.Said(self._key, at, id, "prompt", text, self._agent)
        else:
            yield ev.Prompted(self._key, at, self._turn or id, text, "file")

    def _note_who_approves(self, settings: Payload | ThreadSettings) -> None:
        policy = settings.approval_policy
        reviewed = settings.approvals_reviewer in _REVIEWERS and policy not in _USER_POLICIES
        self._session.reviewed[self._agent] = reviewed
        self._calls.may_ask = self._is_attended and not reviewed and policy != "never"

    def _turn_started(self, at: float, payload: Payload) -> Iterator[ev.Event]:
        self._session.running.add(self._agent)
        yield ev.Active(self._key, at, self._agent)
        if self._agent == MAIN:
            yield from self._session.close_plan(at)
            trigger = payload.turn_attribution and payload.turn_attribution.turn_trigger
            yield from self._goal.turn_started(at, self._turn, is_for_goal=trigger == "goal")

    def _turn_ended(self, at: float, payload: Payload) -> Iterator[ev.Event]:
        if self._compacted and not self._prompted and self._turn:
            yield ev.Prompted(self._key, self._turn_began, self._turn, Text("/compact"), "file")
        self._session.ended_turns.append(self._turn or "")
        self._turn = None
        problem = None
        if payload.type == "error":
            problem = self._problem(at, payload.message, payload.codex_error_info)
        elif isinstance(error := payload.error, dict):
            problem = self._problem(at, error.get("message"), error.get("codex_error_info"))
        ending: Ending = "interrupt" if payload.type == "turn_aborted" else "stop"
        if problem:
            ending = "refusal" if problem.kind == "refusal" else "error"
        reply = text_of(payload.last_agent_message).text
        yield self._session.finish(at, self._agent, ending, reply, problem)
        if ending == "stop":
            yield from self._goal.turn_completed(at)
        elif self._agent == MAIN:
            yield from self._goal.ended(at)
            yield from self._session.close_plan(at)

    def _problem(self, at: float, message: object, info: object) -> Problem:
        code = _code_of(info)
        cause, model = text_of(message).first_line or code or "API error", self._meter.model
        if code in _REFUSALS or (code == "invalid_prompt" and "policy" in cause):
            return Problem(kind="refusal", cause=cause, at=at, category=code, model=model)
        if code.endswith(_LIMITS):
            return Problem(kind="limit", cause=cause, at=at, resets_at=self._limit_ends)
        return Problem(kind="error", cause=cause, at=at, model=model)

    def _counts(self, at: float, payload: Payload) -> Iterator[ev.Event]:
        info, limits = payload.info, payload.rate_limits
        if info and info.last_token_usage:
            yield ev.AgentSeen(self._key, at, self._agent, context_window=info.model_context_window)
            yield ev.ContextFilled(self._key, at, info.last_token_usage.total_tokens, self._agent)
        # An interrupt repeats the last reading, which is then no fresher.
        reading = limits, info and info.total_token_usage
        if limits is None or reading == self._limits:
            return
        self._limits = reading
        windows = [window for window in (limits.primary, limits.secondary) if window]
        full = [_resets_at(window, at) or 0 for window in windows if window.used_percent >= 100]
        self._limit_ends = max(full, default=0) or None
        # Some models have a second allowance, with windows of the same length.
        for window in windows if limits.limit_id in (None, "codex") else ():
            if window.window_minutes:
                resets_at = _resets_at(window, at)
                yield ev.LimitRead(
                    self._key, at, window.window_minutes, window.used_percent, resets_at
                )


def _code_of(info: object) -> str:
    return str(next(iter(info), "") if isinstance(info, dict) else info or "")


def _resets_at(window: Window, at: float) -> float | None:
    if window.resets_in_seconds is not None:
        return at + window.resets_in_seconds
    return unix_time(window.resets_at) if isinstance(window.resets_at, str) else window.resets_at


def _task_name(agent_path: str | None) -> str | None:
    """Codex keeps the task's text encrypted."""
    return agent_path.rpartition("/")[2] if agent_path else None
