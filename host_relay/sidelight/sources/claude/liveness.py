"""Which Claude sessions have a running process, by the registry of each config directory."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.sources.claude.registry import Entry, read_entry
from sidelight.sources.claude.session import ClaudeSession
from sidelight.sources.lines import listing

# How long a transcript must be silent before its absence from the registry proves an exit.
_AFTER_EXIT_RECORD_SECONDS = 60
_UNREGISTERED_SECONDS = 10 * 60
_ENTRIES_A_BATCH = 50


class Liveness:
    def __init__(
        self, dirs: list[Path], session_for: Callable[[str, Path | None], ClaudeSession]
    ) -> None:
        # By their real paths, as file watchers report them.
        self.registries = {Path(os.path.realpath(path / "sessions")): path for path in dirs}
        self._session_for = session_for
        self._keeps_registry = False
        self._entries: dict[Path, Entry] = {}
        self._live: dict[str, dict[Path, Entry]] = {}  # by session, which two terminals may share
        self._dead: dict[str, Entry] = {}  # left behind by a process that was killed
        self._exits: dict[str, set[float]] = {}  # the evidence already acted on, by session

    def is_live(self, id: str) -> bool:
        return id in self._live

    def session_at(self, path: Path) -> str | None:
        return self._entries[path].session_id if path in self._entries else None

    def is_busy(self, id: str) -> bool:
        return any(entry.doing != "idle" for entry in self._live.get(id, {}).values())

    def read_all(self, now: float) -> Iterator[list[ev.Event]]:
        """Whatever their times and sizes: "busy" and "idle" are equally long."""
        self._keeps_registry = any(registry.is_dir() for registry in self.registries)
        found = (Path(file.path) for registry in self.registries for file in listing(registry))
        paths = list(dict.fromkeys([*found, *self._entries]))
        for start in range(0, len(paths), _ENTRIES_A_BATCH):
            batch = paths[start : start + _ENTRIES_A_BATCH]
            yield [event for path in batch for event in self.read(path, now)]

    def read(self, path: Path, now: float) -> list[ev.Event]:
        """One entry, which may be new, changed or gone."""
        if path.suffix != ".json":
            return []
        before = self._entries.pop(path, None)
        # One that is being rewritten keeps what it last said.
        entry = read_entry(path) or (before if path.exists() else None)
        alive = entry is not None and entry.alive
        events: list[ev.Event] = []
        if before and not (entry and alive and entry.session_id == before.session_id):
            events += self._leave(path, before, now, killed=entry is not None and not alive)
        if entry:
            self._entries[path] = entry
            if alive:
                events += self._stay(path, entry, now)
            elif entry.session_id not in self._live:
                self._dead[entry.session_id] = entry
        return events

    def infer_exit(self, session: ClaudeSession, now: float) -> list[ev.Event]:
        """For a session that was never seen to end. Its files must have been read."""
        if session.id in self._live:
            return []
        if (entry := self._dead.pop(session.id, None)) and self._is_news(session, entry.pid):
            return [ev.Exited(session.key, 0, killed=entry.is_local)]
        said_so, written_at = session.wrote_exit_record, session.written_at
        patience = _AFTER_EXIT_RECORD_SECONDS if said_so else _UNREGISTERED_SECONDS
        proven = (said_so or self._keeps_registry) and not session.hooked
        if proven and 0 < written_at < now - patience and self._is_news(session, written_at):
            return [ev.Exited(session.key, written_at)]
        return []

    def forget(self, id: str) -> None:
        self._exits.pop(id, None)
        self._dead.pop(id, None)

    def _stay(self, path: Path, entry: Entry, now: float) -> Iterator[ev.Event]:
        known = self._live.setdefault(entry.session_id, {})
        if known.get(path) == entry:
            return
        is_new, known[path] = path not in known, entry
        self._dead.pop(entry.session_id, None)
        session = self._session_for(entry.session_id, self.registries[path.parent])
        at = min(now, entry.status_updated_at / 1000) if entry.status_updated_at else now
        name = entry.name if entry.name_source == "user" else None
        pid = entry.pid if entry.is_local else None
        yield session.seen(at, None, entry.cwd, name=name, pid=pid)
        if is_new:
            # Even without a status, being alive keeps a long turn from being given up.
            yield ev.StatusRead(session.key, now, "alive")
            if entry.started_at:
                yield session.jobs.restarted(entry.started_at / 1000)
        if entry.doing:
            yield ev.StatusRead(session.key, at, entry.doing, entry.about)

    def _leave(self, path: Path, entry: Entry, now: float, killed: bool) -> Iterator[ev.Event]:
        known = self._live.get(entry.session_id, {})
        if known.pop(path, None) and not known:
            del self._live[entry.session_id]
            session = self._session_for(entry.session_id, None)
            self._is_news(session, entry.pid)
            yield ev.Exited(session.key, now, killed)

    def _is_news(self, session: ClaudeSession, evidence: float) -> bool:
        """Once for each piece of evidence: a pid from a container looks dead while it works on."""
        known = self._exits.setdefault(session.id, set())
        is_news = evidence not in known
        known.add(evidence)
        return is_news
