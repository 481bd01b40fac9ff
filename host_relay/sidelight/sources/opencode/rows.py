"""Following the rows of one OpenCode database, which change in place."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.lines import LONGEST_LINE, FileState, state_of
from sidelight.sources.opencode.database import files_of, reading, text_in
from sidelight.sources.opencode.records import MESSAGE, PART, Info
from sidelight.sources.opencode.session import Thread
from sidelight.sources.records import Unreadable, convert, decode

T = TypeVar("T")

_MESSAGES_PER_BATCH = 20
_SESSIONS = """SELECT id, parent_id, directory, title, time_created, time_updated, time_archived
    FROM session"""
_DATA = f"CASE WHEN length(CAST(data AS BLOB)) <= {LONGEST_LINE} THEN CAST(data AS BLOB) END"
_MESSAGES = f"""SELECT time_created, id, {_DATA} FROM message
    WHERE session_id = ? AND (time_created, id) > (?, ?) ORDER BY time_created, id
    LIMIT {_MESSAGES_PER_BATCH}"""
_PARTS = f"SELECT id, {_DATA} FROM part WHERE message_id = ? ORDER BY id"


@dataclass
class _Place:
    """Only a thread's newest response and what follows it can still change."""

    since: int = 0
    digests: dict[bytes, dict[bytes, int]] = field(default_factory=dict)  # by message, then row


class Rows:
    def __init__(self, path: Path, diagnostics: Diagnostics) -> None:
        self.path = path
        self.files = files_of(path)
        self.places: dict[str, _Place] = {}
        self._diagnostics = diagnostics
        self._damaged: set[object] = set()
        self._open = ExitStack()
        self._connection: sqlite3.Connection | None = None
        self._opened_at: object = None

    def stamp(self) -> list[FileState]:
        """Empty if there is no database."""
        main, log = map(state_of, self.files)
        return [main, log] if main and log else [main] if main else []

    def sessions(self, condition: str, value: object) -> list[Info]:
        """Newest first. Like `read`, it raises sqlite3.Error."""
        query = f"{_SESSIONS} WHERE {condition} ORDER BY time_updated DESC"
        rows = self._database().execute(query, [value]).fetchall()
        return [info for row in rows if (info := self._info(row))]

    def read(self, thread: Thread) -> Iterator[list[ev.Event]]:
        """No query stays open between two batches, so OpenCode never waits on us."""
        place = self.places.setdefault(thread.info.id, _Place())
        after = place.since, ""
        while True:
            events: list[ev.Event] = []
            database = self._database()
            rows = database.execute(_MESSAGES, [thread.info.id, *after]).fetchall()
            # Fetched first, so that an error leaves no row marked as read.
            parts = [database.execute(_PARTS, [text_in(row[1])]).fetchall() for row in rows]
            for row, its_parts in zip(rows, parts, strict=True):
                events += self._message(thread, place, row, its_parts)
            yield events
            if len(rows) < _MESSAGES_PER_BATCH:
                return
            after = rows[-1][0], text_in(rows[-1][1])

    def close(self) -> None:
        """Call it after a run of `sessions` and `read`, so that OpenCode can fold in its log."""
        self._open.close()
        self._connection = None

    def _database(self) -> sqlite3.Connection:
        """Opening costs far more than a query, so a connection serves until the file changes."""
        stamp = self.stamp()
        if self._connection is None or stamp != self._opened_at:
            self.close()
            self._connection, self._opened_at = self._open.enter_context(reading(self.path)), stamp
        return self._connection

    def _message(
        self, thread: Thread, place: _Place, row: Any, parts: list[Any]
    ) -> Iterator[ev.Event]:
        created, id, data = row
        before = place.digests.get(id, {})
        digests = {name: hash(body) for name, body in [(id, data), *parts]}
        if digests == before:
            return
        message = self._decode(MESSAGE, id, data)
        if message:
            message.id = text_in(id)
            if message.role == "assistant" and not before:
                place.since, place.digests = created, {}
            yield from thread.begun(message)
        place.digests[id] = digests
        for name, body in parts:
            if digests[name] != before.get(name) and (part := self._decode(PART, name, body)):
                part.id, part.message_id = text_in(name), text_in(id)
                yield from thread.part(part, "file")
        if message and digests[id] != before.get(id):
            yield from thread.settled(message)

    def _decode(
        self, decoder: "msgspec.json.Decoder[T]", id: bytes, data: bytes | None
    ) -> T | None:
        try:
            if data is not None:
                return decode(decoder, data)
            self._diagnostics.oversized_records += id not in self._damaged
        except Unreadable:
            self._diagnostics.unreadable_records += id not in self._damaged
        self._damaged.add(id)
        return None

    def _info(self, row: Any) -> Info | None:
        id, parent, directory, title = (each and text_in(each) for each in row[:4])
        times = dict(zip(("created", "updated", "archived"), row[4:], strict=True))
        given = {"id": id, "parentID": parent or None, "directory": directory or None}
        try:
            return convert(given | {"title": title or "", "time": times}, Info)
        except Unreadable:
            self._diagnostics.unreadable_records += id not in self._damaged
            self._damaged.add(id)
            return None
