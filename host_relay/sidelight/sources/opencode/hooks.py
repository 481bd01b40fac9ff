"""The events that our plugin posts."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Struct, field

from sidelight.fleet import events as ev
from sidelight.sources.opencode.records import Failure, Info, Message, Part
from sidelight.sources.opencode.session import Thread, call_id
from sidelight.sources.opencode.tools import describe
from sidelight.sources.records import Id, Millis, convert
from sidelight.sources.tools import text_of

DISPOSED = "sidelight.disposed"  # the plugin's own word that OpenCode is closing a project
_SAID_AGAIN = ("diff", "patch", "before", "after")  # of each file, and in the whole diff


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
    metadata: dict[str, Any] = field(default_factory=dict)
    questions: Any = None
    tool: Origin | None = None


class Hook(Struct):
    type: str
    properties: Properties = field(default_factory=Properties)
    directory: str | None = None
    pid: Annotated[int, msgspec.Meta(gt=0, lt=2**32)] | None = None
    time: Millis | None = None  # when it happened, since it may have waited in a queue

    @property
    def info(self) -> Info | None:
        given = self.properties.info
        return convert(given, Info) if given and self.type.startswith("session.") else None

    @property
    def message(self) -> Message | None:
        given = self.properties.info
        return convert(given, Message) if given and self.type == "message.updated" else None

    @property
    def thread(self) -> str | None:
        if info := self.info:
            return info.id
        inner = self.message or self.properties.part
        return (inner.session_id if inner else None) or self.properties.session_id


HOOK = msgspec.json.Decoder(Hook)


def hook_events(hook: Hook, thread: Thread, now: float) -> Iterator[ev.Event]:
    given, key, agent = hook.properties, thread.session.key, thread.agent
    at = hook.time / 1000 if hook.time else now
    call = call_id(given.tool.message_id, given.tool.call_id) if given.tool else None
    yield from thread.described(hook.info or thread.info, "hook")
    match hook.type:
        case "session.deleted" if thread.info.id == thread.session.id:
            yield ev.Exited(key, at)
        case "message.updated" if message := hook.message:
            yield from thread.begun(message)
            yield from thread.settled(message)
        case "message.part.updated" if given.part:
            yield from thread.part(given.part, "hook")
        case "session.status" if given.status:
            yield from _status(thread, given.status, at)
        # An overflow is followed by compaction, and the turn goes on.
        case "session.error" if given.error and given.error.name != "ContextOverflowError":
            yield from thread.failed(at, given.error, None)
        case "permission.asked" if given.id:
            use = describe(given.permission, _asked(given, thread, call), thread.session.cwd)
            yield ev.RequestOpened(key, at, given.id, use, agent, call)
        case "question.asked" if given.id:
            use = describe("question", {"questions": given.questions}, None)
            yield ev.RequestOpened(key, at, call or given.id, use, agent, call)
        case "permission.replied" | "question.replied" | "question.rejected" if given.request_id:
            yield ev.RequestClosed(key, at, given.request_id)


def _status(thread: Thread, status: Status, at: float) -> Iterator[ev.Event]:
    key, was_busy, thread.busy = thread.session.key, thread.busy, status.type != "idle"
    if status.type == "idle":
        end = thread.end
        yield thread.finish(at, end.ending, end.problem) if end else thread.finish(at, "recovered")
    elif not was_busy:  # it is said again after the turn's last message
        yield ev.Active(key, at, thread.agent)
    if status.type == "retry":
        text = text_of(f"Retry {status.attempt}: {status.message}")
        yield ev.Said(key, at, f"retry {thread.agent}@{at}", "note", text, thread.agent)


def _asked(request: Properties, thread: Thread, call: str | None) -> dict[str, Any]:
    """Everything that an allow lets happen: the request, and the call that waits on it."""
    facts = dict(request.metadata)
    if request.permission == "edit" and "diff" in facts:
        if isinstance(files := facts.pop("files", None), list):  # only here does a move show
            facts["files"] = [
                {name: value for name, value in each.items() if name not in _SAID_AGAIN}
                for each in files
                if isinstance(each, dict)
            ]
        return facts
    inputs = thread.inputs.get(call or "", {})
    facts = inputs | {name: value for name, value in facts.items() if inputs.get(name) != value}
    if request.permission != "bash" or "command" not in facts:
        facts["pattern" if "pattern" not in facts else "patterns"] = ", ".join(request.patterns)
    return facts
