"""Version 1's events, as our plugin posts them."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN
from sidelight.sources.opencode.records import Info
from sidelight.sources.opencode.requests import Form, Permission
from sidelight.sources.opencode.session import Thread, call_id
from sidelight.sources.opencode.v1 import messages
from sidelight.sources.opencode.v1.records import Failure, Message, Part
from sidelight.sources.records import Id, convert


class Status(Struct):
    type: str
    message: str = ""
    attempt: int = 0


class Origin(Struct, rename={"message_id": "messageID", "call_id": "callID"}):
    message_id: str = ""
    call_id: str = ""


class Properties(Struct):
    id: Id | None = None
    session_id: Id | None = field(default=None, name="sessionID")
    request_id: str | None = field(default=None, name="requestID")
    info: dict[str, Any] | None = None
    part: Part | None = None
    status: Status | None = None
    error: Failure | None = None
    permission: str = ""
    patterns: list[str] = field(default_factory=list)
    always: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    questions: Any = None
    tool: Origin | None = None


class Event:
    """Raises Unreadable."""

    def __init__(self, type: str, given: Properties) -> None:
        self._type, self._given = type, given
        is_session, is_message = type.startswith("session."), type == "message.updated"
        self._info = convert(given.info, Info) if given.info and is_session else None
        self._message = convert(given.info, Message) if given.info and is_message else None

    @property
    def thread(self) -> str | None:
        if self._info:
            return self._info.id
        inner = self._message or self._given.part
        return (inner.session_id if inner else None) or self._given.session_id

    def info(self, at: float) -> Info | None:
        return self._info

    @property
    def request(self) -> Permission | Form | None:
        given = self._given
        call = call_id(given.tool.message_id, given.tool.call_id) if given.tool else None
        if self._type == "permission.asked" and given.id:
            action = given.permission
            return Permission(given.id, call, action, given.patterns, given.always, given.metadata)
        if self._type == "question.asked" and given.id:
            return Form(given.id, call, given.questions)
        return None

    def events(self, thread: Thread, at: float) -> Iterator[ev.Event]:
        given = self._given
        match self._type:
            case "session.deleted" if thread.agent == MAIN:
                yield ev.Exited(thread.key, at)
            case "message.updated" if self._message:
                yield from messages.begun(thread, self._message)
                yield from messages.settled(thread, self._message)
            case "message.part.updated" if given.part:
                yield from messages.part_events(thread, given.part, "hook")
            case "session.status" if given.status:
                yield from _status(thread, given.status, at)
            # An overflow is followed by compaction, and the turn goes on.
            case "session.error" if given.error and given.error.name != "ContextOverflowError":
                yield messages.failed(thread, at, given.error, None)
            case "permission.replied" | "question.replied" | "question.rejected":
                if given.request_id:
                    yield ev.RequestClosed(thread.key, at, given.request_id)


def _status(thread: Thread, status: Status, at: float) -> Iterator[ev.Event]:
    was_busy, thread.v1.busy = thread.v1.busy, status.type != "idle"
    end = thread.end
    is_answered = end is not None and end.at >= thread.active_at
    if status.type == "idle":
        if end and end.at >= thread.v1.answering_at:
            yield thread.finish(at, end.ending, end.problem)
        else:
            yield thread.finish(at, "recovered")
    elif not (was_busy or is_answered):  # it is said again after the turn's last message
        yield thread.act(at)
    if status.type == "retry":
        text = f"Retry {status.attempt}: {status.message}"
        yield thread.note(at, f"retry {thread.agent}@{at}", text)
