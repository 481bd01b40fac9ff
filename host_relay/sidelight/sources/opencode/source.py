"""OpenCode's stores and our plugin's events, over all its data directories."""

import sqlite3
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.opencode.database import database_of, databases, files_of
from sidelight.sources.opencode.hooks import Hook
from sidelight.sources.opencode.liveness import Liveness
from sidelight.sources.opencode.records import Info
from sidelight.sources.opencode.session import Thread
from sidelight.sources.opencode.store import Store
from sidelight.sources.opencode.threads import Threads, open_store, store_paths
from sidelight.sources.places import account_names
from sidelight.sources.records import Unreadable

_MOST_EARLY = 50
_RECENT_SECONDS = 3600
_AFTER_END_SECONDS = 60
_ELSEWHERE = (
    "OpenCode keeps some sessions where Sidelight does not look, so their usage is missing. "
    "Add the folder of its database to clients.opencode.dirs."
)


class OpenCodeSource:
    awaits_answer = False

    def __init__(self, dirs: list[Path]) -> None:
        self.diagnostics = Diagnostics()
        self.liveness = Liveness()
        self._dirs = account_names(dirs)
        self._stores: dict[Path, Store] = {}
        self._threads = Threads()
        self._listed: dict[str, tuple[Info, Store]] = {}  # each thread's record, as last read
        self._read: set[str] = set()  # sessions whose totals are known
        self._broken: set[Store] = set()
        self._early: deque[Hook] = deque(maxlen=_MOST_EARLY)
        self._elsewhere: set[str] = set()  # sessions of this machine that no store has

    def roots(self) -> list[Path]:
        """Files, since the directory also holds whole snapshots and worktrees."""
        found = (path for directory in self._dirs for path in databases(directory))
        return [file for path in found for file in files_of(path)]

    def scan(self, now: float, since: float) -> Iterator[list[ev.Event]]:
        yield self._find_stores(now)
        for store in list(self._stores.values()):
            yield from self._catch_up(store, now, since)
        yield list(self.liveness.events(now))

    def changed(self, path: Path, now: float) -> Iterator[list[ev.Event]]:
        paths = {database_of(directory, path) for directory in self._dirs} - {None}
        if paths - self._stores.keys():
            yield self._find_stores(now)
        for store in [store for store in self._stores.values() if store.path in paths]:
            yield from self._catch_up(store, now, now - _RECENT_SECONDS)

    def poll(self, now: float) -> Iterator[list[ev.Event]]:
        yield self._find_stores(now)
        for store in list(self._stores.values()):
            if store.may_have_changed():
                yield from self._catch_up(store, now, now - _RECENT_SECONDS)
        yield list(self.liveness.events(now))

    def hook(self, body: bytes, now: float) -> list[ev.Event]:
        try:
            hook = Hook(body, now)
        except Unreadable as error:
            raise self.diagnostics.refuse_hook(error) from error
        self.diagnostics.note_hook(now)
        return list(self._hook(hook, now))

    def forget(self, session: str) -> None:
        if main := self._threads.by_id.get(session.partition(":")[2]):
            self._read.discard(main.info.id)
            self._elsewhere.discard(main.info.id)
            self.liveness.forget(main.info.id)
            for id in main.session.threads:
                self._threads.by_id.pop(id, None)
                self._listed.pop(id, None)
                for store in self._stores.values():
                    store.forget(id)

    def _hook(self, hook: Hook, now: float) -> Iterator[ev.Event]:
        if hook.closes_project:
            yield from self.liveness.closed(hook.body, now)
        if not hook.thread:
            return
        if hook.thread not in self._threads.by_id:
            yield from self._find_stores(now)
        thread = self._threads.find(hook.thread) or (hook.info and self._threads.add(hook.info))
        if not thread:  # it may be a subagent, and a later event will say
            self._early.append(hook)
            return
        for early in [early for early in self._early if early.thread == hook.thread]:
            self._early.remove(early)
            yield from early.events(thread, now)
        yield from hook.events(thread, now)
        yield from self.liveness.heard(thread.session, hook.body, now)
        if thread.end:  # by now it has certainly been stored
            yield from self._note_if_elsewhere(thread.session.id, now)

    def _note_if_elsewhere(self, id: str, now: float) -> Iterator[ev.Event]:
        if id in self._read or id in self._elsewhere or not self.liveness.is_here(id):
            return
        yield from self._find_stores(now)
        if not self._broken and not self._threads.look_up(id):
            self._elsewhere.add(id)
            yield ev.DataSkipped("", now, "opencode:elsewhere", _ELSEWHERE)

    def _find_stores(self, now: float) -> list[ev.Event]:
        found = {path: name for dir, name in self._dirs.items() for path in store_paths(dir)}
        events: list[ev.Event] = []
        for path in self._stores.keys() - found.keys():
            events += self._mended(self._stores.pop(path), now)
        self._stores = {
            path: self._stores.get(path) or open_store(path, self.diagnostics) for path in found
        }
        self._threads.accounts = {store: found[path] for path, store in self._stores.items()}
        self.diagnostics.files = len(found)
        return events

    def _catch_up(self, store: Store, now: float, since: float) -> Iterator[list[ev.Event]]:
        try:
            changing = {id for id in store.followed if self._may_change(id, now)}
            for info in store.updated(since):
                if self._is_news(store, info):
                    changing.discard(info.id)
                    yield from self._read_thread(store, self._threads.add(info), info, now)
            for id in changing | store.grown:
                if thread := self._threads.by_id.get(id):
                    yield from self._read_thread(store, thread, None, now)
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY:
                yield list(self._failed(store, error, now))
        else:
            yield self._mended(store, now)
        finally:
            store.close()

    def _is_news(self, store: Store, info: Info) -> bool:
        """Upgrades copy sessions between stores. The copy that changed last is followed."""
        known, its_store = self._listed.get(info.id, (None, store))
        if known and its_store is not store and its_store in self._threads.accounts:
            return info.time.updated > known.time.updated
        return info != known or its_store is not store

    def _may_change(self, id: str, now: float) -> bool:
        """A session's own record does not change with each part of a message."""
        thread = self._threads.by_id[id]
        last = max(thread.end.at if thread.end else 0, thread.info.time.updated / 1000)
        return thread.running or thread.has_jobs or now - last < _AFTER_END_SECONDS

    def _failed(self, store: Store, error: sqlite3.Error, now: float) -> Iterator[ev.Event]:
        """Once may be a file in mid-change. After that, its sessions are unknown."""
        if store not in self._broken:
            self._broken.add(store)
            self.diagnostics.unreadable_files += 1
            text = f"OpenCode's {store.path.name} cannot be read: {error}."
            yield ev.DataSkipped("", now, f"opencode:{store.path}", text)
            return
        for id in store.followed:
            session = self._threads.by_id[id].session
            self._listed.pop(id, None)
            self._read.discard(session.id)
            yield ev.FilesRead(session.key, now, understood=False)

    def _mended(self, store: Store, now: float) -> list[ev.Event]:
        if store not in self._broken:
            return []
        self._broken.remove(store)
        return [ev.DataSkipped("", now, f"opencode:{store.path}", None)]

    def _read_thread(
        self, store: Store, thread: Thread, info: Info | None, now: float
    ) -> Iterator[list[ev.Event]]:
        session, id, has_news = thread.session, thread.info.id, False
        session.account = self._threads.accounts.get(store)
        batches = self._batches(store, thread, info, now)
        for events in self.diagnostics.guarding(batches, but=(sqlite3.Error,)):
            has_news |= bool(events)
            yield events
            if self._threads.by_id.get(id) is not thread:  # forgotten between two batches
                return
        if info:
            self._listed[id] = info, store
        if has_news:
            self.liveness.written(session, store.path, store.modified())

    def _batches(
        self, store: Store, thread: Thread, info: Info | None, now: float
    ) -> Iterator[list[ev.Event]]:
        session = thread.session
        if session.id in self._read:
            if info:
                yield [*thread.described(info, "file")]
            yield from store.read(thread)
        elif root := store.session(session.id):  # or it is a subagent whose session was deleted
            yield from self._threads.read_family(store, root)
            self._read.add(session.id)
            path = str(store.path)
            yield [
                session.seen(root.time.created / 1000, "file", transcript=path),
                ev.FilesRead(session.key, session.written_at),
            ]
        else:
            return
        yield store.jobs(thread, now)
