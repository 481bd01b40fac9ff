"""Every thread that is being followed, each under its session."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.opencode.database import databases
from sidelight.sources.opencode.json_files import FOLDER, JsonFiles
from sidelight.sources.opencode.records import Info
from sidelight.sources.opencode.rows import Rows
from sidelight.sources.opencode.session import OpenCodeSession, Thread
from sidelight.sources.opencode.store import Store
from sidelight.sources.session import DEEPEST


def store_paths(directory: Path) -> list[Path]:
    old = directory / FOLDER
    return databases(directory) + ([old] if (old / "session").is_dir() else [])


def open_store(path: Path, diagnostics: Diagnostics) -> Store:
    return (JsonFiles if path.name == FOLDER else Rows)(path, diagnostics)


class Threads:
    def __init__(self) -> None:
        self.by_id: dict[str, Thread] = {}
        self.accounts: dict[Store, str | None] = {}  # the stores to look in

    def look_up(self, id: str) -> tuple[Info, Store] | None:
        for store in self.accounts:
            with suppress(sqlite3.Error), closing(store):
                if info := store.session(id):
                    return info, store
        return None

    def find(self, id: str, depth: int = 0) -> Thread | None:
        if id not in self.by_id and (found := self.look_up(id)):
            info, store = found
            self.add(info, depth).session.account = self.accounts[store]
        return self.by_id.get(id)

    def add(self, info: Info, depth: int = 0) -> Thread:
        if info.id not in self.by_id:
            session, id = OpenCodeSession(info.id), info.parent_id
            if id and depth < DEEPEST:
                session = (self.find(id, depth + 1) or self.add(Info(id, time=info.time))).session
            self.by_id[info.id] = session.threads[info.id] = Thread(session, info)
        return self.by_id[info.id]

    def read_family(self, store: Store, root: Info) -> Iterator[list[ev.Event]]:
        """A session with every subagent, however old."""
        family, listed = [root], {root.id}
        for info in family:
            children = [child for child in store.children(info.id) if child.id not in listed]
            family += children
            listed.update(child.id for child in children)
            thread = self.add(info)
            yield list(thread.described(info, "file"))
            yield from store.read(thread)
