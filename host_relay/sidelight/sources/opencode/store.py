"""A place where OpenCode keeps sessions. Its records change in place."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.opencode.records import Info
from sidelight.sources.opencode.session import Thread
from sidelight.sources.opencode.v1 import messages
from sidelight.sources.opencode.v1.records import MESSAGE, PART
from sidelight.sources.records import Unreadable, decode

T = TypeVar("T")
Record = tuple[str, bytes | None]  # an id, and its JSON unless that is too long


@dataclass
class Place:
    """How far a thread has been read. Only its newest response and what follows can change."""

    since: float | str = 0  # that response's place in the store's order
    digests: dict[str, dict[str, int]] = field(default_factory=dict)  # by message, then record


class Store(ABC):
    """The methods that read may raise sqlite3.Error. Call `close` after a run of them."""

    def __init__(self, path: Path, diagnostics: Diagnostics) -> None:
        self.path = path
        self.followed: set[str] = set()  # the threads that have been read
        self.grown: set[str] = set()  # those that `updated` last found to have new messages
        self._diagnostics = diagnostics
        self._places: dict[str, Place] = {}
        self._damaged: set[str] = set()

    @abstractmethod
    def modified(self) -> float:
        """When it was last written."""

    @abstractmethod
    def may_have_changed(self) -> bool:
        """Since `updated` was last called. Never false only because file times stand still."""

    @abstractmethod
    def updated(self, since: float) -> list[Info]:
        """The sessions whose own record changed after a time, newest first."""

    @abstractmethod
    def session(self, id: str) -> Info | None: ...

    @abstractmethod
    def children(self, id: str) -> list[Info]: ...

    @abstractmethod
    def extent(self, id: str) -> tuple[int, float]:
        """A thread's number of messages, and when the last one changed."""

    @abstractmethod
    def read(self, thread: Thread) -> Iterator[list[ev.Event]]:
        """What is new in one thread."""

    @abstractmethod
    def jobs(self, thread: Thread, now: float) -> list[ev.Event]:
        """What has changed among the background work that will wake a thread."""

    @abstractmethod
    def close(self) -> None: ...

    def forget(self, id: str) -> None:
        self.followed.discard(id)
        self._places.pop(id, None)

    def _place(self, thread: Thread) -> Place:
        self.followed.add(thread.info.id)
        return self._places.setdefault(thread.info.id, Place())

    def _v1_events(
        self, thread: Thread, place: Place, order: float | str, row: Record, parts: list[Record]
    ) -> Iterator[ev.Event]:
        id, data = row
        before = place.digests.get(id, {})
        digests = {name: hash(body) for name, body in [row, *parts]}
        if digests == before:
            return
        if message := self._decode(MESSAGE, id, data):
            message.id = id
            if message.role == "assistant" and order != place.since:
                place.since, place.digests = order, {}
            yield from messages.begun(thread, message)
        place.digests[id] = digests
        for name, body in parts:
            if digests[name] != before.get(name) and (part := self._decode(PART, name, body)):
                part.id, part.message_id = name, id
                yield from messages.part_events(thread, part, "file")
        if message and digests[id] != before.get(id):
            yield from messages.settled(thread, message)

    def _decode(self, decoder: "msgspec.json.Decoder[T]", id: str, data: bytes | None) -> T | None:
        if data is None:
            self._diagnostics.oversized_records += self._is_newly_damaged(id)
            return None
        try:
            return decode(decoder, data)
        except Unreadable:
            self._diagnostics.unreadable_records += self._is_newly_damaged(id)
            return None

    def _is_newly_damaged(self, id: str) -> bool:
        is_new = id not in self._damaged
        self._damaged.add(id)
        return is_new
