"""Version 2's events, as our plugin posts them. They build up the messages that its rows hold."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN
from sidelight.sources.opencode.records import Cost, Info, Times, Usage
from sidelight.sources.opencode.requests import Form, Permission
from sidelight.sources.opencode.session import Thread, call_id
from sidelight.sources.opencode.v2.messages import call_events, message_events, reply, retrying
from sidelight.sources.opencode.v2.records import Failure, Item, Message, Model, Retry, ToolState
from sidelight.sources.records import Id, Millis, convert
from sidelight.sources.session import remember

DESCRIBED = "sidelight.session"  # the plugin looked a session up: it may have missed its creation


class Location(Struct):
    directory: str | None = None


class Origin(Struct):
    message_id: str = field(default="", name="messageID")
    id: str = ""

    @property
    def call(self) -> str | None:
        return call_id(self.message_id, self.id) if self.id else None


class Field(Struct):
    key: str
    type: str = ""
    title: str = ""
    description: str = ""
    options: list[dict[str, Any]] = field(default_factory=list)


class FormData(Struct):
    id: Id
    session_id: Id = field(name="sessionID")
    title: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    fields: list[Field] = field(default_factory=list)


class Payload(Struct):
    text: str = ""
    metadata: dict[str, Any] | None = None


class InboxItem(Struct):
    type: str
    payload: Payload = field(default_factory=Payload)


class Data(Struct):
    session_id: Id | None = field(default=None, name="sessionID")
    parent_id: str | None = field(default=None, name="parentID")
    message_id: str = field(default="", name="assistantMessageID")
    inbox_id: str = field(default="", name="inboxID")
    request_id: str = field(default="", name="requestID")
    id: str = ""
    location: Location = field(default_factory=Location)
    title: str | None = None
    agent: str | None = None
    time: Times | None = None
    item: InboxItem | None = None
    model: Model | None = None
    started: Millis | None = None
    finish: str | None = None
    tokens: Usage | None = None
    cost: Cost | None = None
    error: Failure | None = None
    attempt: int = 0
    ordinal: int = 0
    text: str = ""
    name: str = ""
    input: dict[str, Any] = field(default_factory=dict)
    content: Any = None
    metadata: dict[str, Any] | None = None
    action: str = ""
    resources: list[str] = field(default_factory=list)
    save: list[str] = field(default_factory=list)
    source: Origin = field(default_factory=Origin)
    form: FormData | None = None


class Event:
    def __init__(self, type: str, given: Data) -> None:
        self._type, self._given = type, given

    @property
    def thread(self) -> str | None:
        return self._given.form.session_id if self._given.form else self._given.session_id

    def info(self, at: float) -> Info | None:
        given = self._given
        if self._type not in ("session.created", DESCRIBED) or not given.session_id:
            return None
        created = given.time.created if given.time else round(at * 1000)
        return Info(
            given.session_id,
            given.parent_id,
            given.location.directory,
            given.title,
            given.agent,
            Times(created=created, updated=created),
        )

    @property
    def request(self) -> Permission | Form | None:
        """Raises Unreadable."""
        given = self._given
        if self._type == "permission.asked" and given.id:
            call, metadata = given.source.call, given.metadata or {}
            return Permission(given.id, call, given.action, given.resources, given.save, metadata)
        return _form(given.form) if self._type == "form.created" and given.form else None

    def events(self, thread: Thread, at: float) -> Iterator[ev.Event]:
        given, now = self._given, Times(created=round(at * 1000))
        match self._type.split("."):
            case ["session", "renamed"]:
                yield from thread.described(replace(thread.info, title=given.title), None)
            case ["session", "deleted" | "archived"] if thread.agent == MAIN:
                yield ev.Exited(thread.key, at)
            case ["session", "inbox", "enqueued"] if given.item and given.item.type == "user":
                payload = given.item.payload
                prompt = Message(now, text=payload.text, metadata=payload.metadata)
                remember(thread.v2.prompts, given.inbox_id, prompt)
            case ["session", "inbox", "delivered"] if given.inbox_id in thread.v2.prompts:
                prompt = replace(thread.v2.prompts.pop(given.inbox_id), time=now)
                yield from message_events(thread, given.inbox_id, "user", prompt, "hook")
            case ["session", "execution", "started"]:
                yield thread.act(at)
            case ["session", "execution", outcome]:
                idle = Message(now, outcome=outcome, error=given.error)
                yield from message_events(thread, "", "idle", idle, "hook")
            case ["session", "step", stage]:
                yield from _step(thread, stage, given, now.created)
            case ["session", "tool", *_, stage]:
                yield from _tool(thread, stage, given, now.created)
            case ["session", "text", "ended"] if given.text:
                yield reply(thread, at, given.message_id, given.ordinal, given.text)
            case ["session", "retry", "scheduled"]:
                retry = Retry(given.attempt, given.error or Failure())
                yield retrying(thread, at, given.message_id, retry)
            case ["permission", "replied"] | ["form", "replied" | "cancelled"]:
                yield ev.RequestClosed(thread.key, at, given.request_id or given.id)


def _step(thread: Thread, stage: str, given: Data, now: float) -> Iterator[ev.Event]:
    id, responses = given.message_id, thread.v2.responses
    if stage == "started":
        remember(responses, id, Message(Times(created=given.started or now), given.model))
        yield from message_events(thread, id, "assistant", responses[id], "hook")
    elif stage in ("ended", "failed") and id in responses:  # else only the row knows its model
        begun = responses.pop(id)
        time = replace(begun.time, streamed=now, completed=now)
        ended = Message(
            time, begun.model, given.tokens, given.cost, finish=given.finish, error=given.error
        )
        yield from message_events(thread, id, "assistant", ended, "hook")


def _tool(thread: Thread, stage: str, given: Data, now: float) -> Iterator[ev.Event]:
    id, calls = call_id(given.message_id, given.id), thread.v2.calls
    if stage == "started":
        remember(calls, id, Item("tool", id=given.id, name=given.name, time=Times(created=now)))
    elif item := calls.get(id):
        if stage == "called":
            item.state = ToolState("running", given.input)
        elif stage == "progress" and item.state:
            item.state.metadata = given.metadata
        elif stage in ("success", "failed") and item.state:
            del calls[id]
            item.state = ToolState(
                stage, item.state.input, given.content, given.metadata, given.error
            )
            item.time = replace(item.time, completed=now)
        yield from call_events(thread, given.message_id, item)


def _form(form: FormData) -> Form:
    call = convert(form.metadata.get("tool", {}), Origin).call
    if form.metadata.get("kind") != "question":  # such as an MCP server's
        names = ", ".join(entry.title or entry.key for entry in form.fields)
        return Form(form.id, call, f"{form.title}: {names}")
    questions = [
        {
            "question": entry.description or entry.title,
            "options": entry.options,
            "multiple": entry.type == "multiselect",
        }
        for entry in form.fields
    ]
    return Form(form.id, call, questions, [entry.key for entry in form.fields])
