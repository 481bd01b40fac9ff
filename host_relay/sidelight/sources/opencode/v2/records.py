"""Version 2's messages."""

from dataclasses import dataclass
from dataclasses import field as default
from typing import Any

import msgspec
from msgspec import Struct, field

from sidelight.sources.history import Response
from sidelight.sources.opencode.records import Cost, Times, Usage


class Failure(Struct):
    type: str = ""
    message: str = ""


class Model(Struct, frozen=True):
    id: str | None = None
    provider_id: str = field(default="", name="providerID")
    variant: str | None = None


class ToolState(Struct):
    status: str
    input: dict[str, Any] | str = ""  # text while it streams
    content: Any = None
    metadata: dict[str, Any] | None = None
    error: Failure | None = None


class Item(Struct):
    """A piece of a response: text, reasoning or a tool call."""

    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    state: ToolState | None = None
    time: Times = Times()


class Retry(Struct):
    attempt: int = 0
    error: Failure = field(default_factory=Failure)


class Charge(Struct):
    """The fields of a message that bear on usage."""

    time: Times
    model: Model | None = None
    tokens: Usage | None = None
    cost: Cost | None = None

    def response(self, id: str) -> Response | None:
        model = self.model or Model()
        return (self.tokens or Usage()).response(id, model.id, model.provider_id, self.cost)


class Message(Charge):
    """Its id and type are in columns."""

    text: str = ""
    description: str | None = None
    metadata: dict[str, Any] | None = None
    content: list[Item] = field(default_factory=list)
    finish: str | None = None
    error: Failure | None = None
    retry: Retry | None = None
    outcome: str = ""
    status: str = ""
    reason: str = ""
    command: str = ""


@dataclass
class Recent:
    """What a thread's events told in one place and leave out in the next, by id."""

    prompts: dict[str, Message] = default(default_factory=dict)
    responses: dict[str, Message] = default(default_factory=dict)
    calls: dict[str, Item] = default(default_factory=dict)


CHARGE = msgspec.json.Decoder(Charge)
MESSAGE = msgspec.json.Decoder(Message)
ITEM = msgspec.json.Decoder(Item)
