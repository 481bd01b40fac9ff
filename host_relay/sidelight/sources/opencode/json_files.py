"""The JSON files in which OpenCode kept sessions before version 1.2."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.lines import FileState, read_whole, state_of
from sidelight.sources.opencode.database import databases
from sidelight.sources.opencode.records import Info
from sidelight.sources.opencode.session import Thread
from sidelight.sources.opencode.store import Record, Store
from sidelight.sources.records import Unreadable

FOLDER = "storage"  # session/PROJECT/ID.json, message/SESSION/ID.json and part/MESSAGE/ID.json
INFO = msgspec.json.Decoder(Info)


def names_in(folder: Path) -> list[str]:
    """In order, which for ids is the order of their creation."""
    with suppress(OSError):
        return sorted(os.listdir(folder))  # noqa: PTH208  (thousands of Paths would be slow)
    return []


def record_at(path: Path) -> Record:
    """A file that has just gone reads as an empty one."""
    try:
        return path.stem, read_whole(path)
    except OSError:
        return path.stem, b""
    except Unreadable:
        return path.stem, None


def records_in(folder: Path, since: str = "") -> Iterator[Record]:
    for name in names_in(folder):
        if name.endswith(".json") and name >= since:
            yield record_at(folder / name)


class JsonFiles(Store):
    def __init__(self, path: Path, diagnostics: Diagnostics) -> None:
        super().__init__(path, diagnostics)
        self._modified = 0.0
        self._infos: dict[Path, tuple[FileState, Info | None]] = {}
        self._by_parent: dict[str | None, list[Info]] | None = None
        self._by_id: dict[str, Info] = {}

    def modified(self) -> float:
        return self._modified

    def may_have_changed(self) -> bool:
        """Beside a database, they are what an upgrade left behind."""
        return bool(self.followed) or not databases(self.path.parent)

    def updated(self, since: float) -> list[Info]:
        recent = [info for info in self._sessions(since) if info.time.updated >= since * 1000]
        return sorted(recent, key=lambda info: -info.time.updated)

    def session(self, id: str) -> Info | None:
        self._index()
        return self._by_id.get(id)

    def children(self, id: str) -> list[Info]:
        return self._index().get(id, [])

    def extent(self, id: str) -> tuple[int, float]:
        folder = self.path / "message" / id
        names = names_in(folder)
        state = state_of(folder / names[-1]) if names else None
        return len(names), state[0] if state else 0

    def read(self, thread: Thread) -> Iterator[list[ev.Event]]:
        place = self._place(thread)
        for record in records_in(self.path / "message" / thread.info.id, str(place.since or "")):
            parts = list(records_in(self.path / "part" / record[0]))
            yield list(self._v1_events(thread, place, record[0], record, parts))

    def jobs(self, thread: Thread, now: float) -> list[ev.Event]:
        return []

    def close(self) -> None:
        self._by_parent = None

    def _index(self) -> dict[str | None, list[Info]]:
        if self._by_parent is None:
            self._by_id, self._by_parent = {info.id: info for info in self._sessions(0)}, {}
            for info in self._by_id.values():
                self._by_parent.setdefault(info.parent_id, []).append(info)
        return self._by_parent

    def _sessions(self, since: float) -> Iterator[Info]:
        for path in self.path.glob("session/*/*.json"):
            if (state := state_of(path)) and state[0] >= since:
                self._modified = max(self._modified, state[0])
                if path not in self._infos or self._infos[path][0] != state:
                    self._infos[path] = state, self._decode(INFO, *record_at(path))
                if (info := self._infos[path][1]) and info.id == path.stem:
                    yield info
