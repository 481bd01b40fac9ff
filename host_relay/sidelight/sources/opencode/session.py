"""One OpenCode session with its subagents, as fleet events. Both versions' readers use it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Ending, Outcome, Problem, Text
from sidelight.sources.history import Response
from sidelight.sources.opencode.records import Info
from sidelight.sources.opencode.tools import describe
from sidelight.sources.opencode.v1 import records as v1
from sidelight.sources.opencode.v2 import records as v2
from sidelight.sources.session import ClientSession, remember
from sidelight.sources.tools import text_of

_SUBAGENT_TITLE = re.compile(r"(.*) \(@(\S+) subagent\)", re.DOTALL)
_DEFAULT_TITLE = re.compile(r"(New|Child) session - \d{4}-")
_LIMIT = re.compile(r"usage.?limit|quota", re.IGNORECASE)
_SUBAGENT_PREFACE = "You are a subagent spawned by another session.\n"
_REMINDER_START, _REMINDER_END = "<system-reminder>", "</system-reminder>"
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*', re.DOTALL)  # `opencode run` quotes its argument


class OpenCodeSession(ClientSession):
    client, client_name = "opencode", "OpenCode"

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.threads: dict[str, Thread] = {}
        self.hooked = False  # a plugin has told of it
        self._costs: dict[str, float] = {}
        self._cost: float | None = None

    def seen(
        self, at: float, via: ev.Via | None, cwd: str | None = None, **facts: Any
    ) -> ev.SessionSeen:
        return super().seen(at, via, cwd, client_cost_usd=self._cost, **facts)

    def charge(self, message: str, cost: float) -> None:
        self._cost = (self._cost or 0) + cost - self._costs.get(message, 0)
        self._costs[message] = cost


class ToolResult(NamedTuple):
    at: float
    outcome: Outcome
    text: Text


class Thread:
    """What OpenCode calls a session: the main thread, or one subagent."""

    def __init__(self, session: OpenCodeSession, info: Info) -> None:
        self.session = session
        self.key = session.key
        self.info = info
        self.agent = MAIN if info.id == session.id else info.id
        self.active_at = 0.0
        self.end: ev.Finished | None = None  # of its latest turn to have ended
        self.has_jobs = False
        self.inputs: dict[str, dict[str, Any]] = {}  # of running calls
        self.v1, self.v2 = v1.Recent(), v2.Recent()

    @property
    def running(self) -> bool:
        return self.active_at > (self.end.at if self.end else 0)

    def is_copied(self, created: float) -> bool:
        """A fork copies messages under new ids, with their old times."""
        return created < self.info.time.created

    def described(self, info: Info, via: ev.Via | None) -> Iterator[ev.Event]:
        session, at, self.info = self.session, info.time.created / 1000, info
        session.written_at = max(session.written_at, info.time.updated / 1000)
        title = info.title if info.title and not _DEFAULT_TITLE.match(info.title) else None
        if self.agent == MAIN:
            session.cwd = info.directory or session.cwd
            yield session.seen(at, via, title=title)
        else:
            named = _SUBAGENT_TITLE.fullmatch(title or "")
            task, kind = named.groups() if named else (title, info.agent)
            parent = None if info.parent_id == session.id else info.parent_id
            yield session.seen(at, via, info.directory)
            yield ev.AgentSeen(self.key, at, self.agent, kind, task, parent)
        if info.time.archived and self.agent == MAIN:
            yield ev.Exited(self.key, info.time.archived / 1000)

    def act(self, at: float) -> ev.Active:
        self.active_at = max(self.active_at, at)
        self.session.written_at = max(self.session.written_at, at)
        return ev.Active(self.key, at, self.agent)

    def prompted(self, at: float, id: str, prompt: str, via: ev.Via) -> Iterator[ev.Event]:
        text = text_of(_as_typed(prompt))
        if self.agent == MAIN:
            yield ev.Prompted(self.key, at, id, text, via)
        else:
            yield ev.Said(self.key, at, id, "prompt", text, self.agent)
        yield self.act(at)

    def note(self, at: float, id: str, text: str) -> ev.Said:
        return ev.Said(self.key, at, id, "note", text_of(text), self.agent)

    def spent(self, at: float, response: Response, compacts: bool) -> Iterator[ev.Event]:
        id, model, tokens, billing = response
        self.session.charge(id, (billing and billing.client_usd) or 0)
        yield self.session.seen(at, None)
        yield ev.Spent(self.key, at, id, model, tokens, self.agent, billing)
        yield ev.ContextFilled(
            self.key, at, tokens.output if compacts else tokens.total, self.agent
        )

    def called(
        self,
        at: float,
        id: str,
        tool: str,
        given: dict[str, Any],
        metadata: dict[str, Any],
        result: ToolResult | None,
    ) -> Iterator[ev.Event]:
        use = describe(tool, given, self.session.cwd)
        yield ev.CallStarted(self.key, at, id, use, self.agent)
        child = metadata.get("sessionId") or metadata.get("sessionID")
        if use.kind == "spawn" and isinstance(child, str):
            left_running = result is not None and metadata.get("status") == "running"
            background = bool(metadata.get("background") or left_running) or None
            yield ev.AgentSeen(
                self.key, at, child, None, use.description, self.agent, id, background=background
            )
        if result is None:
            remember(self.inputs, id, given)
            if use.kind == "ask" and not self.session.hooked:  # the plugin's can be answered
                yield ev.RequestOpened(self.key, at, id, use, self.agent, id)
            return
        self.inputs.pop(id, None)
        yield ev.CallEnded(self.key, result.at, id, result.outcome, result.text)
        match given:
            case {"todos": list(todos)} if result.outcome == "ok" and self.agent == MAIN:
                listed = tuple(
                    (str(todo.get("status")), str(todo.get("content")))
                    for todo in todos
                    if isinstance(todo, dict) and todo.get("status") != "cancelled"
                )
                yield ev.TodosListed(self.key, result.at, listed)

    def fail(self, at: float, cause: str, model: str | None, limit: bool = False) -> ev.Finished:
        cause = text_of(cause).first_line or "API error"
        if limit or _LIMIT.search(cause):
            return self.finish(at, "error", Problem(kind="limit", cause=cause, at=at))
        return self.finish(at, "error", Problem(kind="error", cause=cause, at=at, model=model))

    def refuse(self, at: float, model: str | None) -> ev.Finished:
        cause = "The provider's content filter stopped the response."
        problem = Problem(
            kind="refusal", cause=cause, at=at, category="content-filter", model=model
        )
        return self.finish(at, "refusal", problem)

    def finish(self, at: float, ending: Ending, problem: Problem | None = None) -> ev.Finished:
        event = ev.Finished(self.key, at, ending, self.agent, problem)
        self.session.written_at = max(self.session.written_at, at)
        if self.end is None or at >= self.end.at:
            self.end = event
        return event


def call_id(message: str, call: str) -> str:
    """The provider's own, unless it is short: some count from zero in every response."""
    return call if len(call) >= 24 else f"{message}/{call}"


def _as_typed(prompt: str) -> str:
    """Without what OpenCode, an editor or a plugin put around it."""
    text = prompt.removeprefix(_SUBAGENT_PREFACE)
    if text.lstrip().startswith(_REMINDER_START):
        text = text.rpartition(_REMINDER_END)[2].lstrip() or text
    if (quoted := _QUOTED.fullmatch(text)) and " " in text:
        return quoted[1].replace('\\"', '"')
    return text
