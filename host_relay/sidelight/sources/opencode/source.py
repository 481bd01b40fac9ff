"""OpenCode's database and our plugin's events, over all its data directories."""

import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.lines import FileState
from sidelight.sources.opencode.database import NAME
from sidelight.sources.opencode.hooks import DISPOSED, HOOK, Hook, hook_events
from sidelight.sources.opencode.liveness import Liveness
from sidelight.sources.opencode.records import Info
from sidelight.sources.opencode.rows import Rows
from sidelight.sources.opencode.session import OpenCodeSession, Thread
from sidelight.sources.places import account_names
from sidelight.sources.records import Unreadable, decode
from sidelight.sources.session import DEEPEST

_MOST_EARLY = 50
_SETTLING_SECONDS = 5  # a commit shows a moment after its file changes
_RECENT_SECONDS = 3600
_AFTER_END_SECONDS = 60


class OpenCodeSource:
    awaits_answer = False

    def __init__(self, dirs: list[Path]) -> None:
        self.diagnostics = Diagnostics()
        names = account_names(dirs)
        self._accounts = {Rows(each / NAME, self.diagnostics): names[each] for each in dirs}
        self._threads: dict[str, Thread] = {}
        self._stamps: dict[Rows, list[FileState]] = {}
        self._listed: dict[str, Info] = {}  # each session's row, as last read
        self._read: set[str] = set()  # sessions whose totals are known
        self._broken: set[Rows] = set()
        self._early: deque[tuple[Hook, float]] = deque(maxlen=_MOST_EARLY)
        self._liveness = Liveness()

    def roots(self) -> list[Path]:
        """Files, since the directory also holds whole snapshots and worktrees."""
        return [path for rows in self._accounts for path in rows.files]

    def scan(self, now: float, since: float) -> Iterator[list[ev.Event]]:
        for rows in self._accounts:
            yield from self._catch_up(rows, now, since)
        yield list(self._liveness.events(now))

    def changed(self, path: Path, now: float) -> Iterator[list[ev.Event]]:
        for rows in self._accounts:
            if path in rows.files and rows.stamp() != self._stamps.get(rows):
                yield from self._catch_up(rows, now, now - _RECENT_SECONDS)

    def poll(self, now: float) -> Iterator[list[ev.Event]]:
        for rows in self._accounts:
            stamp = rows.stamp()
            settling = any(abs(now - modified) < _SETTLING_SECONDS for modified, _ in stamp)
            if settling or stamp != self._stamps.get(rows):
                yield from self._catch_up(rows, now, now - _RECENT_SECONDS)
        yield list(self._liveness.events(now))

    def hook(self, body: bytes, now: float) -> list[ev.Event]:
        try:
            events = list(self._hook(decode(HOOK, body), now))
        except Unreadable as error:
            raise self.diagnostics.refuse_hook(error) from error
        self.diagnostics.note_hook(now)
        return events

    def forget(self, session: str) -> None:
        for id, thread in list(self._threads.items()):
            if thread.session.key == session:
                del self._threads[id]
                self._listed.pop(id, None)
                self._read.discard(id)
                self._liveness.forget(id)
                for rows in self._accounts:
                    rows.places.pop(id, None)

    def _hook(self, hook: Hook, now: float) -> Iterator[ev.Event]:
        if hook.type == DISPOSED:
            yield from self._liveness.disposed(hook.pid, hook.directory, now)
        if not (id := hook.thread):
            return
        info = hook.info
        thread = self._threads.get(id) or self._find(id) or (info and self._thread(info))
        if not thread:  # it may be a subagent, and the next session.updated will say
            self._early.append((hook, now))
            return
        early = [each for each in self._early if each[0].thread == id]
        for each in early:
            self._early.remove(each)
        for each_hook, at in [*early, (hook, now)]:
            yield from hook_events(each_hook, thread, at)
        yield from self._liveness.heard(thread.session, hook.pid, hook.directory, now)

    def _find(self, id: str, depth: int = 0) -> Thread | None:
        for rows, account in self._accounts.items():
            with suppress(sqlite3.Error), closing(rows):
                for info in rows.sessions("id = ?", id):
                    thread = self._thread(info, depth)
                    thread.session.account = account
                    return thread
        return None

    def _thread(self, info: Info, depth: int = 0) -> Thread:
        if info.id not in self._threads:
            session, id = OpenCodeSession(info.id), info.parent_id
            if id and depth < DEEPEST:
                parent = self._threads.get(id) or self._find(id, depth + 1)
                session = (parent or self._thread(Info(id, time=info.time))).session
            self._threads[info.id] = Thread(session, info)
        return self._threads[info.id]

    def _catch_up(self, rows: Rows, now: float, since: float) -> Iterator[list[ev.Event]]:
        stamp = self._stamps[rows] = rows.stamp()
        if not stamp:
            return
        self.diagnostics.files = sum(map(bool, self._stamps.values()))
        try:
            changing = [id for id in rows.places if self._may_change(id, now)]
            for info in rows.sessions("time_updated >= ?", since * 1000):
                if info != self._listed.get(info.id):
                    yield from self._read_thread(rows, self._thread(info), info)
            for id in changing:
                if thread := self._threads.get(id):
                    yield from self._read_thread(rows, thread, None)
        except sqlite3.Error as error:
            self._stamps.pop(rows, None)  # try again at the next poll
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                yield list(self._failed(rows, now))
        else:
            self._broken.discard(rows)
        finally:
            rows.close()

    def _failed(self, rows: Rows, now: float) -> Iterator[ev.Event]:
        """Once may be a file in mid-change. After that, its sessions are unknown."""
        if rows not in self._broken:
            self._broken.add(rows)
            self.diagnostics.unreadable_files += 1
            return
        for id in rows.places:
            session = self._threads[id].session
            self._listed.pop(id, None)
            self._read.discard(session.id)
            yield ev.FilesRead(session.key, now, understood=False)

    def _may_change(self, id: str, now: float) -> bool:
        """A session's own row does not change with each message."""
        end = self._threads[id].end
        return end is None or now - end.at < _AFTER_END_SECONDS

    def _read_thread(
        self, rows: Rows, thread: Thread, info: Info | None
    ) -> Iterator[list[ev.Event]]:
        session, news = thread.session, False
        session.account = self._accounts[rows]
        batches = rows.read(thread)
        if session.id not in self._read:
            batches = self._read_whole(rows, session)
        elif info:
            batches = chain([list(thread.described(info, "file"))], batches)
        for events in self.diagnostics.guarding(batches, but=(sqlite3.Error,)):
            news |= bool(events)
            yield events
            if self._threads.get(thread.info.id) is not thread:  # forgotten between two batches
                self._stamps.pop(rows, None)
                return
        if info:
            self._listed[info.id] = info
        if news:
            modified = max((each[0] for each in rows.stamp()), default=0)
            self._liveness.written(session, rows.path, modified)

    def _read_whole(self, rows: Rows, session: OpenCodeSession) -> Iterator[list[ev.Event]]:
        """With every subagent, however old, before its totals are called known."""
        family = rows.sessions("id = ?", session.id)
        for info in family:
            family += [
                each for each in rows.sessions("parent_id = ?", info.id) if each not in family
            ]
            thread = self._thread(info)
            yield list(thread.described(info, "file"))
            yield from rows.read(thread)
            self._listed[info.id] = info
        if family:  # or it is a subagent whose session was deleted
            self._read.add(session.id)
            yield [ev.FilesRead(session.key, session.written_at)]
