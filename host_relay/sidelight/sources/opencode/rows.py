"""Following the rows of one database, in the tables of either version or both."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from sidelight.fleet import events as ev
from sidelight.fleet.model import Job
from sidelight.sources.base import Diagnostics
from sidelight.sources.lines import LONGEST_LINE, FileState, state_of
from sidelight.sources.opencode.database import Database, files_of, reading, text_in
from sidelight.sources.opencode.records import Info
from sidelight.sources.opencode.session import Thread
from sidelight.sources.opencode.store import Place, Store
from sidelight.sources.opencode.v2.messages import TYPES, message_events
from sidelight.sources.opencode.v2.records import ITEM, MESSAGE
from sidelight.sources.records import Unreadable, convert

_MESSAGES_PER_BATCH = 20
_DATA = f"CASE WHEN length(CAST(data AS BLOB)) <= {LONGEST_LINE} THEN CAST(data AS BLOB) END"
_V1_MESSAGES = f"""SELECT time_created, id, {_DATA} FROM message
    WHERE session_id = ? AND (time_created, id) > (?, ?) ORDER BY time_created, id
    LIMIT {_MESSAGES_PER_BATCH}"""
_V1_PARTS = f"SELECT id, {_DATA} FROM part WHERE message_id = ? ORDER BY id"
_V2_MESSAGES = f"""SELECT seq, id, type, {_DATA} FROM session_message
    WHERE session_id = ? AND seq > ? AND {{}} ORDER BY seq LIMIT {_MESSAGES_PER_BATCH}"""
_V2_PARTS = f"SELECT {_DATA} FROM session_part WHERE message_id = ? ORDER BY ordinal"
# A job's row goes once the session has been told its result. Subagents show by themselves.
_JOBS = {
    "job": """SELECT id, title, time_created, NULL FROM job
        WHERE session_id = ? AND kind != 'subagent'""",
    "schedule": """SELECT id, name, time_updated, next_due_at FROM schedule
        WHERE session_id = ? AND status = 'active'""",
}


class Rows(Store):
    def __init__(self, path: Path, diagnostics: Diagnostics) -> None:
        super().__init__(path, diagnostics)
        self._v2_places: dict[str, Place] = {}
        self._jobs: dict[str, dict[str, ev.JobStarted]] = {}
        self._last_rows: dict[str, int] = {}  # of each table of messages
        self._listed_at: object = None
        self._open = ExitStack()
        self._connection: Database | None = None
        self._opened_at: object = None

    def modified(self) -> float:
        return max((state[0] for state in self._stamp()), default=0)

    def may_have_changed(self) -> bool:
        stamp = self._stamp()
        is_open = len(stamp) > 1  # and a log that is reused keeps its size
        return is_open or bool(self.followed) or stamp != self._listed_at

    def updated(self, since: float) -> list[Info]:
        stamp, self._listed_at = self._stamp(), None
        found = self._sessions("max(time_updated, coalesce(time_busy, 0)) >= ?", since * 1000)
        self.grown, self._listed_at = self._grown(), stamp
        return found

    def session(self, id: str) -> Info | None:
        return next(iter(self._sessions("id = ?", id)), None)

    def children(self, id: str) -> list[Info]:
        return self._sessions("parent_id = ?", id)

    def extent(self, id: str) -> tuple[int, float]:
        database, count, changed = self._database(), 0, 0.0
        for table in database.message_tables:
            its_rows = f"FROM {table} WHERE session_id = ?1"
            query = f"""SELECT (SELECT count(*) {its_rows}), time_updated + 0 {its_rows}
                ORDER BY time_created DESC LIMIT 1"""
            for rows, updated in database.execute(query, [id]).fetchall():
                count, changed = count + rows, max(changed, (updated or 0) / 1000)
        return count, changed

    def read(self, thread: Thread) -> Iterator[list[ev.Event]]:
        """No query stays open between two batches, so OpenCode never waits on us."""
        place = self._place(thread)
        if self._database().has_v1:
            yield from self._read_v1(thread, place)
        if self._database().has_v2:
            yield from self._read_v2(thread, self._v2_places.setdefault(thread.info.id, Place(-1)))
        if busy := thread.info.time.busy:  # woken, and the model has yet to answer
            yield [thread.act(busy / 1000)] if busy / 1000 > thread.active_at else []

    def jobs(self, thread: Thread, now: float) -> list[ev.Event]:
        database, current = self._database(), {}
        for table in database.tables & _JOBS.keys():
            for id, name, at, due in database.execute(_JOBS[table], [thread.info.id]).fetchall():
                kind: Any = "shell" if table == "job" else "schedule"
                job = Job(text_in(id), kind, text_in(name), due and due / 1000)
                current[job.id] = ev.JobStarted(thread.key, at / 1000, job)
        before, self._jobs[thread.info.id] = self._jobs.get(thread.info.id, {}), current
        thread.has_jobs = bool(current)
        ended = [ev.JobEnded(thread.key, now, id) for id in before.keys() - current.keys()]
        return [*ended, *(event for id, event in current.items() if event != before.get(id))]

    def close(self) -> None:
        """OpenCode can fold in its log only while nobody else has the file open."""
        self._open.close()
        self._connection = None

    def forget(self, id: str) -> None:
        super().forget(id)
        self._v2_places.pop(id, None)
        self._jobs.pop(id, None)

    def _stamp(self) -> list[FileState]:
        return [state for path in files_of(self.path) if (state := state_of(path))]

    def _database(self) -> Database:
        """Opening costs far more than a query, so a connection serves until the file changes."""
        stamp = self._stamp()
        if self._connection is None or stamp != self._opened_at:
            self.close()
            self._connection, self._opened_at = self._open.enter_context(reading(self.path)), stamp
        return self._connection

    def _sessions(self, condition: str, value: object) -> list[Info]:
        """Newest first. Of a session that an upgrade copied, the row that changed last."""
        database = self._database()
        rows: list[Any] = []
        for table in database.session_tables:
            columns = "id, parent_id, directory, title, time_created, time_updated"
            query = f"SELECT {columns}, {database.optional_columns(table)} FROM {table}"
            rows += database.execute(f"SELECT * FROM ({query}) WHERE {condition}", [value])
        newest: dict[str, Info] = {}
        for info in sorted(filter(None, map(self._info, rows)), key=lambda i: -i.time.updated):
            newest.setdefault(info.id, info)
        return list(newest.values())

    def _grown(self) -> set[str]:
        """The sessions with new messages, which need not change a session's own row."""
        database, grown = self._database(), set()
        for table in database.message_tables:
            (last,) = database.execute(f"SELECT max(rowid) FROM {table}").fetchone()
            query = f"SELECT session_id FROM {table} WHERE rowid > ?"
            rows = database.execute(query, [self._last_rows.get(table, last)]).fetchall()
            grown |= {text_in(id) for (id,) in rows}
            self._last_rows[table] = last or 0
        return grown & self.followed

    def _info(self, row: Any) -> Info | None:
        id, parent, directory, title, created, updated, agent, archived, busy = row
        texts = {"id": id, "parentID": parent, "directory": directory, "title": title}
        given = {name: text_in(text) or None for name, text in (texts | {"agent": agent}).items()}
        times = {"created": created, "updated": updated, "archived": archived, "busy": busy}
        try:
            return convert({**given, "time": times}, Info)
        except Unreadable:
            self._diagnostics.unreadable_records += self._is_newly_damaged(text_in(id))
            return None

    def _read_v1(self, thread: Thread, place: Place) -> Iterator[list[ev.Event]]:
        after = place.since, ""
        while True:
            events: list[ev.Event] = []
            database = self._database()
            rows = database.execute(_V1_MESSAGES, [thread.info.id, *after]).fetchall()
            # Fetched first, so that an error leaves no row marked as read.
            parts = [database.execute(_V1_PARTS, [text_in(row[1])]).fetchall() for row in rows]
            for (created, id, data), its_parts in zip(rows, parts, strict=True):
                named = [(text_in(name), body) for name, body in its_parts]
                events += self._v1_events(thread, place, created, (text_in(id), data), named)
            yield events
            if len(rows) < _MESSAGES_PER_BATCH:
                return
            after = rows[-1][0], text_in(rows[-1][1])

    def _read_v2(self, thread: Thread, place: Place) -> Iterator[list[ev.Event]]:
        after = place.since
        while True:
            events: list[ev.Event] = []
            database = self._database()
            query = _V2_MESSAGES.format(database.not_copied)
            rows = database.execute(query, [thread.info.id, after]).fetchall()
            parts = [self._v2_parts(database, text_in(row[1])) for row in rows]
            for row, its_parts in zip(rows, parts, strict=True):
                events += self._v2_events(thread, place, row, its_parts)
            yield events
            if len(rows) < _MESSAGES_PER_BATCH:
                return
            after = rows[-1][0]

    def _v2_parts(self, database: Database, id: str) -> list[bytes | None]:
        if "session_part" not in database.tables:
            return []
        return [data for (data,) in database.execute(_V2_PARTS, [id]).fetchall()]

    def _v2_events(
        self, thread: Thread, place: Place, row: Any, parts: list[bytes | None]
    ) -> Iterator[ev.Event]:
        seq, id, type, data = row[0], text_in(row[1]), text_in(row[2]), row[3]
        digests = {id: hash((data, *parts))}
        if place.digests.get(id) == digests:
            return
        if type == "assistant" and seq - 1 != place.since:
            place.since, place.digests = seq - 1, {}
        place.digests[id] = digests
        if type not in TYPES:
            self._diagnostics.unknown_records += self._is_newly_damaged(id)
        elif message := self._decode(MESSAGE, id, data):
            if parts:  # they replace its content
                items = (self._decode(ITEM, f"{id}/{n}", body) for n, body in enumerate(parts))
                message.content = [item for item in items if item]
            yield from message_events(thread, id, type, message, "file")
