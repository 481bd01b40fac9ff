"""Version 1's messages and parts."""

from dataclasses import dataclass
from dataclasses import field as default
from typing import Any

import msgspec
from msgspec import Struct, field

from sidelight.sources.history import Response
from sidelight.sources.opencode.records import Cost, Times, Usage


class Failure(Struct):
    name: str = ""
    data: dict[str, Any] = field(default_factory=dict)


class Message(Struct):
    role: str
    time: Times
    id: str = ""  # the database has these two in columns
    session_id: str = field(default="", name="sessionID")
    model_id: str | None = field(default=None, name="modelID")
    provider_id: str = field(default="", name="providerID")
    variant: str | None = None
    cost: Cost | None = None
    tokens: Usage = Usage()
    finish: str | None = None
    error: Failure | None = None
    summary: Any = None  # true for the response that compacts a session

    def response(self, id: str) -> Response | None:
        if self.role != "assistant":
            return None
        return self.tokens.response(id, self.model_id, self.provider_id, self.cost)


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
    synthetic: bool = False  # OpenCode wrote it for the model
    ignored: bool = False  # a plugin or editor wrote it for the screen
    auto: bool = False
    command: str | None = None  # the slash command behind a subtask
    time: Times = Times()
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: ToolState | None = None
    metadata: dict[str, Any] | None = None


@dataclass
class Recent:
    """What a thread's latest messages said. Version 1 does not record where a turn ends."""

    messages: dict[str, Message] = default(default_factory=dict)
    calling: dict[str, str] = default(default_factory=dict)  # by response: the command, if any
    rejected: dict[str, bool] = default(default_factory=dict)  # responses that the user stopped
    prompted_at: float = 0.0
    answering_at: float = 0.0  # when its newest response began
    compacts_midway: bool = False
    busy: bool = False  # as its events say


MESSAGE = msgspec.json.Decoder(Message)
PART = msgspec.json.Decoder(Part)
