"""One OpenCode session with its subagents: what its rows and its events both say."""

import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Ending, Outcome, Problem, Text
from sidelight.sources.opencode.records import Failure, Info, Message, Part, ToolState, Usage
from sidelight.sources.opencode.spend import response
from sidelight.sources.opencode.tools import describe
from sidelight.sources.session import ClientSession, remember
from sidelight.sources.tools import text_of

_SUBAGENT = re.compile(r"(.*) \(@(\S+) subagent\)", re.DOTALL)
_PLACEHOLDER = re.compile(r"(New|Child) session - \d{4}-")
_LIMIT = re.compile(r"usage.?limit|quota", re.IGNORECASE)
# OpenCode gives the user's "no" only in words. The first two also end the turn.
_REJECTED = (
    "The user rejected permission to use this specific tool call.",
    "The user dismissed this question",
)
_DENIED = ("The user rejected permission", "The user dismissed", "The user has specified a rule")
_MOST_REJECTED = 50


class OpenCodeSession(ClientSession):
    client, client_name = "opencode", "OpenCode"

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.agents: set[str] = set()
        self._costs: dict[str, float] = {}
        self._cost: float | None = None

    def seen(
        self, at: float, via: ev.Via | None, cwd: str | None = None, **facts: Any
    ) -> ev.SessionSeen:
        return super().seen(at, via, cwd, client_cost_usd=self._cost, **facts)

    def charge(self, message: str, cost: float) -> None:
        self._cost = (self._cost or 0) + cost - self._costs.get(message, 0)
        self._costs[message] = cost


class Thread:
    """What OpenCode calls a session: the main thread, or one subagent."""

    def __init__(self, session: OpenCodeSession, info: Info) -> None:
        self.session = session
        self.info = info
        self.agent = MAIN if info.id == session.id else info.id
        self.busy = False  # as its events say
        self.end: ev.Finished | None = None  # None while a turn runs
        self.inputs: dict[str, dict[str, Any]] = {}  # of running calls
        self._key = session.key
        self._messages: dict[str, Message] = {}
        self._prompted_at = 0.0
        self._calling: dict[str, str] = {}  # responses that made a call, with its target
        self._rejected: deque[str] = deque(maxlen=_MOST_REJECTED)
        self._compacts_midway = False

    def described(self, info: Info, via: ev.Via) -> Iterator[ev.Event]:
        session, at, self.info = self.session, info.time.created / 1000, info
        session.written_at = max(session.written_at, info.time.updated / 1000)
        title = None if _PLACEHOLDER.match(info.title) else info.title or None
        if self.agent == MAIN:
            session.cwd = info.directory or session.cwd
            yield session.seen(at, via, title=title)
            if info.time.archived:
                yield ev.Exited(self._key, info.time.archived / 1000)
            return
        session.agents.add(self.agent)
        named = _SUBAGENT.fullmatch(info.title)
        task, kind = named.groups() if named else (title, None)
        parent = None if info.parent_id == session.id else info.parent_id
        yield session.seen(at, via, info.directory)
        yield ev.AgentSeen(self._key, at, self.agent, kind, task, parent)

    def begun(self, message: Message) -> Iterator[ev.Event]:
        """Before its parts."""
        if message.time.created < self.info.time.created:  # copied into a fork
            return
        at, news = message.time.created / 1000, message.id not in self._messages
        remember(self._messages, message.id, message)
        if message.role == "user":
            self._prompted_at = max(self._prompted_at, at)
        elif news:
            if self.end and at > self.end.at:
                self.end = None
            model = None if message.summary is True else message.model_id
            yield ev.AgentSeen(self._key, at, self.agent, model=model, effort=message.variant)
            yield ev.Active(self._key, at, self.agent)

    def settled(self, message: Message) -> Iterator[ev.Event]:
        """After its parts."""
        if message.role != "assistant" or message.id not in self._messages:
            return
        began, completed = message.time.created / 1000, message.time.completed
        if spent := response(message.id, message, self.info.time.created):
            self.session.charge(message.id, message.cost or 0)
            yield self.session.seen(began, None)
            id, model, tokens, billing = spent
            yield ev.Spent(self._key, began, id, model, tokens, self.agent, billing)
            fill = spent.tokens.output if message.summary is True else spent.tokens.total
            yield ev.ContextFilled(self._key, began, fill, self.agent)
        if completed:
            yield from self._completed(message, completed / 1000)

    def part(self, part: Part, via: ev.Via) -> Iterator[ev.Event]:
        message = self._messages.get(part.message_id)
        if part.state and (part.state.time.start or 0) >= self.info.time.created:
            yield from self._call(part, part.state)
        elif message and part.type == "compaction":
            at, self._compacts_midway = message.time.created / 1000, part.auto
            if self.agent == MAIN:
                if not part.auto:
                    yield ev.Prompted(self._key, at, message.id, Text("/compact"), via)
                yield ev.Compaction(self._key, at, done=False)
        elif message and part.type == "text" and part.text and not part.synthetic:
            at, text = message.time.created / 1000, text_of(part.text)
            if message.role == "user" and self.agent == MAIN:
                yield ev.Prompted(self._key, at, message.id, text, via)
            elif message.role == "user":
                yield ev.Said(self._key, at, part.id, "prompt", text, self.agent)
            elif part.time.end and message.summary is not True:
                yield ev.Said(self._key, part.time.end / 1000, part.id, "reply", text, self.agent)

    def failed(self, at: float, failure: Failure, model: str | None) -> Iterator[ev.Event]:
        cause = text_of(failure.data.get("message")).first_line or failure.name or "API error"
        if failure.name == "MessageAbortedError":
            yield self.finish(at, "interrupt")
        elif failure.name == "ContentFilterError":
            yield self.finish(at, "refusal", _filtered(at, model))
        elif _LIMIT.search(cause):
            yield self.finish(at, "error", Problem(kind="limit", cause=cause, at=at))
        else:
            yield self.finish(at, "error", Problem(kind="error", cause=cause, at=at, model=model))

    def finish(self, at: float, ending: Ending, problem: Problem | None = None) -> ev.Finished:
        event = ev.Finished(self._key, at, ending, self.agent, problem)
        if self.end is None or at >= self.end.at:
            self.end = event
        return event

    def _completed(self, message: Message, at: float) -> Iterator[ev.Event]:
        self.session.written_at = max(self.session.written_at, at)
        compacted = message.summary is True and not message.error
        if compacted and self.agent == MAIN:
            yield ev.Compaction(self._key, at, done=True)
        queued = message.time.created / 1000 < self._prompted_at < at
        goes_on = queued or message.id in self._calling or (compacted and self._compacts_midway)
        if message.error:
            yield from self.failed(at, message.error, message.model_id)
        elif message.finish == "content-filter":
            yield self.finish(at, "refusal", _filtered(at, message.model_id))
        elif message.id in self._rejected:
            yield self.finish(at, "interrupt")
        elif message.finish is None and message.tokens == Usage() and message.id in self._calling:
            # No model was asked: the user ran a command with "!".
            typed, began = Text(f"!{self._calling[message.id]}"), message.time.created / 1000
            if self.agent == MAIN:
                yield ev.Prompted(self._key, began, message.id, typed, "file")
            yield self.finish(at, "stop")
        elif message.finish not in (None, "tool-calls", "unknown") and not goes_on:
            yield self.finish(at, "stop")

    def _call(self, part: Part, state: ToolState) -> Iterator[ev.Event]:
        key, at = self._key, (state.time.start or 0) / 1000
        id = call_id(part.message_id, part.call_id)
        use, facts = describe(part.tool, state.input, self.session.cwd), state.metadata or {}
        yield ev.CallStarted(key, at, id, use, self.agent)
        if not (part.metadata or {}).get("providerExecuted"):
            remember(self._calling, part.message_id, use.target)  # the turn goes on
        if use.kind == "spawn" and isinstance(child := facts.get("sessionId"), str):
            yield ev.AgentSeen(key, at, child, None, use.description, self.agent, id)
        if state.status == "running":
            remember(self.inputs, id, state.input)
            if use.kind == "ask":
                yield ev.RequestOpened(key, at, id, use, self.agent, id)
            return
        self.inputs.pop(id, None)
        if state.error.startswith(_REJECTED):
            self._rejected.append(part.message_id)
        ended, outcome = (state.time.end or 0) / 1000 or at, _outcome(state)
        yield ev.CallEnded(key, ended, id, outcome, text_of(state.error or state.output))
        match state.input:
            case {"todos": list(given)} if outcome == "ok" and self.agent == MAIN:
                todos = [each for each in given if isinstance(each, dict)]
                wanted = [each for each in todos if each.get("status") != "cancelled"]
                tasks = tuple(
                    (str(each.get("status")), str(each.get("content"))) for each in wanted
                )
                yield ev.TasksListed(key, ended, tasks)


def call_id(message: str, call: str) -> str:
    """The provider's own, unless it is short: some count from zero in every response."""
    return call if len(call) >= 24 else f"{message}/{call}"


def _outcome(state: ToolState) -> Outcome:
    facts = state.metadata or {}
    if state.status == "error":
        if state.error.startswith(_DENIED):
            return "denied"
        aborted = facts.get("interrupted") or state.error == "Tool execution aborted"
        return "interrupted" if aborted else "failed"
    if "exit" in facts and facts["exit"] is None:  # killed: by the user, or for taking too long
        return "interrupted" if "User aborted" in state.output[-200:] else "failed"
    return "failed" if facts.get("exit") else "ok"


def _filtered(at: float, model: str | None) -> Problem:
    cause = "The provider's content filter stopped the response."
    return Problem(kind="refusal", cause=cause, at=at, category="content-filter", model=model)
