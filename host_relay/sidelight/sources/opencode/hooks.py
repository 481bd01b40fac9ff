"""What our plugin posts: one of OpenCode's events, and who sent it."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Struct, field

from sidelight.fleet import events as ev
from sidelight.sources.opencode import requests
from sidelight.sources.opencode.session import Thread
from sidelight.sources.opencode.v1 import events as v1
from sidelight.sources.opencode.v2 import events as v2
from sidelight.sources.places import branch_of
from sidelight.sources.records import Millis, decode

_CLOSINGS = ("sidelight.disposed", "location.shutdown")


class Body(Struct):
    type: str
    properties: v1.Properties = field(default_factory=v1.Properties)
    data: v2.Data | None = None  # version 2 has this instead
    # When it happened, since it may have waited in a queue: by OpenCode 2, or by the plugin.
    created: Millis | None = None
    time: Millis | None = None
    directory: str | None = None
    pid: Annotated[int, msgspec.Meta(gt=0, lt=2**32)] | None = None
    shared: bool = False  # the process is version 2's background service
    # Names the copy of the plugin that takes orders. The first release's takes none.
    plugin: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16}\Z")] | None = None

    @property
    def is_version_2(self) -> bool:
        return self.data is not None


_BODY = msgspec.json.Decoder(Body)


class Hook:
    """Raises Unreadable."""

    def __init__(self, posted: bytes, now: float) -> None:
        body = self.body = decode(_BODY, posted)
        self.at = (body.created or body.time or 0) / 1000 or now
        self.closes_project = body.type in _CLOSINGS
        self._event = (
            v2.Event(body.type, body.data) if body.data else v1.Event(body.type, body.properties)
        )
        self.thread = self._event.thread
        self.info = self._event.info(self.at)
        self.request = self._event.request

    def events(self, thread: Thread, now: float) -> Iterator[ev.Event]:
        thread.session.hooked = True
        yield from thread.described(self.info or thread.info, None)
        yield thread.session.seen(now, "hook")  # tells the fleet the time, should the clock be set
        if self.request:
            yield from requests.opened(thread, self.at, self.request)
        for event in self._event.events(thread, self.at):
            yield event
            if isinstance(event, ev.Prompted) and thread.session.cwd:
                yield thread.session.seen(now, None, branch=branch_of(thread.session.cwd))
