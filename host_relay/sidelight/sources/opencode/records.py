"""What both versions of OpenCode say alike about a session and a response."""

from typing import Annotated

import msgspec
from msgspec import Struct, field

from sidelight.fleet.model import Billing, Tokens
from sidelight.sources.history import Response
from sidelight.sources.records import Count, Id, Millis

Cost = Annotated[float, msgspec.Meta(ge=0, le=1e6)]


class Times(Struct, frozen=True, gc=False):
    created: Millis = 0
    updated: Millis = 0
    streamed: Millis | None = None
    completed: Millis | None = None
    archived: Millis | None = None
    busy: Millis | None = None  # when a version 2 session last began to work
    start: Millis | None = None
    end: Millis | None = None


class Info(Struct, frozen=True):
    """A session. One with a parent is a subagent."""

    id: Id
    parent_id: str | None = field(default=None, name="parentID")
    directory: str | None = None
    title: str | None = None
    agent: str | None = None
    time: Times = Times()


class Cache(Struct, frozen=True, gc=False):
    read: Count = 0
    write: Count = 0


class Usage(Struct, frozen=True, gc=False):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    cache: Cache = Cache()

    def response(
        self, id: str, model: str | None, provider: str, cost: float | None
    ) -> Response | None:
        """None if nothing was spent."""
        tokens = Tokens(self.input, self.output + self.reasoning, self.cache.read, self.cache.write)
        billing = Billing(provider=provider, client_usd=cost)
        return Response(id, model or "unknown", tokens, billing) if tokens.total else None
