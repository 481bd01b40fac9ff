"""OpenCode's sessions, messages and parts, as both its database and its events hold them."""

from typing import Annotated, Any

import msgspec
from msgspec import Struct, field

from sidelight.sources.records import Count, Id, Millis


class Times(Struct, frozen=True, gc=False):
    created: Millis = 0
    updated: Millis = 0
    completed: Millis | None = None
    archived: Millis | None = None
    start: Millis | None = None
    end: Millis | None = None


class Info(Struct, frozen=True):
    """A session. One with a parent is a subagent."""

    id: Id
    parent_id: str | None = field(default=None, name="parentID")
    directory: str | None = None
    title: str = ""
    time: Times = Times()


class Cache(Struct, frozen=True, gc=False):
    read: Count = 0
    write: Count = 0


class Usage(Struct, frozen=True, gc=False):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    cache: Cache = Cache()


class Failure(Struct):
    name: str = ""
    data: dict[str, Any] = field(default_factory=dict)


class Message(Struct):
    role: str
    time: Times
    id: str = ""  # the database has these two in columns
    session_id: str = field(default="", name="sessionID")
    model_id: str | None = field(default=None, name="modelID")
    agent: str | None = None
    variant: str | None = None
    cost: Annotated[float, msgspec.Meta(ge=0, le=1e6)] | None = None
    tokens: Usage = Usage()
    finish: str | None = None
    error: Failure | None = None
    summary: Any = None  # true for the response that compacts a session


class ToolState(Struct):
    status: str
    input: dict[str, Any] = field(default_factory=dict)
    output: str = ""
    error: str = ""
    metadata: dict[str, Any] | None = None
    time: Times = Times()


class Part(Struct):
    type: str
    id: str = ""
    session_id: str = field(default="", name="sessionID")
    message_id: str = field(default="", name="messageID")
    text: str = ""
    synthetic: bool = False
    auto: bool = False
    time: Times = Times()
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: ToolState | None = None
    metadata: dict[str, Any] | None = None


MESSAGE = msgspec.json.Decoder(Message)
PART = msgspec.json.Decoder(Part)
