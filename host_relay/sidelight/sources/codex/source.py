"""Codex's hooks and rollouts, over all its config directories."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.codex import layout
from sidelight.sources.codex.hooks import HOOK, hook_events
from sidelight.sources.codex.liveness import Liveness
from sidelight.sources.codex.records import TITLE, Payload
from sidelight.sources.codex.rollout import Rollout
from sidelight.sources.codex.session import CodexSession
from sidelight.sources.history import json_lines_below
from sidelight.sources.lines import FileState, state_of
from sidelight.sources.places import account_names, dir_holding
from sidelight.sources.processes import holders
from sidelight.sources.records import Unreadable, decode
from sidelight.sources.session import DEEPEST
from sidelight.sources.tail import Tail

_POLLED_SECONDS = 3600
_FILES_PER_BATCH = 200


@dataclass
class _File:
    session: CodexSession
    tail: Tail
    stamp: FileState | None = None


class CodexSource:
    def __init__(self, dirs: list[Path]) -> None:
        self.diagnostics = Diagnostics()
        self._accounts = account_names(dirs)
        self._roots = [each / name for each in dirs for name in layout.FOLDERS]
        self._sessions: dict[str, CodexSession] = {}
        self._owners: dict[str, str] = {}
        self._paths: dict[str, Path] = {}  # every rollout, by thread
        self._files: dict[str, _File] = {}  # those being followed
        self._understood: dict[str, bool] = {}
        self._liveness = Liveness()
        self._titles: dict[str, str] = {}
        self._indexes = [each / "session_index.jsonl" for each in dirs]
        self._index_tails: dict[Path, Tail] = {}

    @property
    def awaits_answer(self) -> bool:
        return self._liveness.awaits_answer

    def roots(self) -> list[Path]:
        return self._roots

    def scan(self, now: float, since: float) -> Iterator[list[ev.Event]]:
        found = []
        paths = (Path(file) for each in self._accounts for file in layout.files_in(each))
        for count, path in enumerate(paths, 1):
            if (thread := layout.thread_of(path)) and (stamp := state_of(path)):
                self._paths[thread] = path
                found.append((stamp[0], thread, path))
            if count % _FILES_PER_BATCH == 0:
                yield []
        held = {path.name for path in holders("codex")} if found else set()
        found.sort(key=lambda each: (each[2].name in held, each[0]), reverse=True)
        yield from self._read_titles()
        headless = []  # last, since only its parent can tell that one is a subagent
        for modified, thread, path in found:
            if modified < since and path.name not in held:
                continue
            if thread in self._files or layout.has_head(path):
                yield from self._read_session_of(thread)
            else:
                headless.append(thread)
        for thread in sorted(headless):  # ids rise with time
            yield from self._read_session_of(thread)
        yield list(self._liveness.events(now))

    def changed(self, path: Path, now: float) -> Iterator[list[ev.Event]]:
        # A new day's first file may predate the watch on its directory.
        for each in map(Path, json_lines_below(path)) if path.is_dir() else [path]:
            stamp = state_of(each) if each.suffix == ".jsonl" else None
            thread = layout.thread_of(each) if stamp else None
            if thread and stamp and (each == path or stamp[0] > now - 60):
                self._paths[thread] = each
                yield from self._read_session_of(thread)

    def poll(self, now: float) -> Iterator[list[ev.Event]]:
        yield from self._read_titles()
        # macOS may tell of a change only when the file is closed, and Codex keeps it open.
        for thread, file in list(self._files.items()):
            if file.stamp and now - file.stamp[0] < _POLLED_SECONDS:
                yield from self._read_session_of(thread)
        yield list(self._liveness.events(now))

    def hook(self, body: bytes, now: float) -> list[ev.Event]:
        try:
            hook = decode(HOOK, body)
        except Unreadable as error:
            raise self.diagnostics.refuse_hook(error) from error
        self.diagnostics.note_hook(now)
        session = self._session(hook.session_id, hook.transcript_path, hooked=True)
        session.hooked = True
        return list(hook_events(hook, session, now))

    def forget(self, session: str) -> None:
        id = session.removeprefix("codex:")
        self._sessions.pop(id, None)
        for agent in [agent for agent, owner in self._owners.items() if owner == id]:
            del self._owners[agent]
        self._files = {name: file for name, file in self._files.items() if file.session.id != id}
        self._understood.pop(id, None)
        self._liveness.forget(id)

    def _session(self, id: str, rollout: str | None, hooked: bool = False) -> CodexSession:
        if id not in self._sessions:
            self._sessions[id] = CodexSession(id, self._owners)
        session = self._sessions[id]
        if (hooked or session.account is None) and (home := dir_holding(rollout, self._accounts)):
            session.account = self._accounts[home]
        return session

    def _read_session_of(self, thread: str) -> Iterator[list[ev.Event]]:
        known = self._files.get(thread)
        if known and known.stamp == state_of(self._paths[thread]) and known.tail.path.exists():
            return
        root = known.session.id if known else self._root_of(thread)
        if root is None:
            return
        session = self._session(root, str(self._paths[thread]))
        for events in self.diagnostics.guarding(self._read_family(session, thread)):
            yield events
            if self._sessions.get(root) is not session:  # forgotten between two batches
                return

    def _read_family(self, session: CodexSession, thread: str) -> Iterator[list[ev.Event]]:
        """Its root first, and every subagent before the totals are called known."""
        root = session.id
        yield from self._read(session, root)
        yield from self._read(session, thread)
        while unread := [t for t in session.spawned if t in self._paths and t not in self._files]:
            yield from self._read(session, min(unread))
        main = self._files.get(root)
        if main and main.stamp and main.tail.understood != self._understood.get(root):
            self._understood[root] = main.tail.understood
            at = session.written_at or main.stamp[0]
            seen = session.seen(at, "file", title=self._titles.get(root))
            yield [seen, ev.FilesRead(session.key, at, main.tail.understood)]

    def _read(self, session: CodexSession, thread: str) -> Iterator[list[ev.Event]]:
        path, file = self._paths.get(thread), self._files.get(thread)
        if path is None:
            return
        if file is None or file.tail.path != path:  # archiving moves it
            tail = Tail(path, Rollout(session, thread, path).events, self.diagnostics)
            file = self._files[thread] = _File(session, tail)
        if (stamp := state_of(path)) != file.stamp or file.tail.is_midway:
            file.stamp = stamp
            yield from file.tail.read()
            if stamp and thread == session.id:
                self._liveness.written(session, path, stamp[0])

    def _root_of(self, thread: str) -> str | None:
        """None for a file that is not ready, or is one of Codex's own background threads."""
        for _ in range(DEEPEST):
            if thread in self._owners:
                return self._owners[thread]
            try:
                head = layout.read_head(self._paths[thread])
            except (KeyError, OSError, Unreadable):
                head = Payload()
            if head is None or not layout.is_subagent(head):
                return thread if head else None
            if head.session_id and head.session_id != thread:
                return head.session_id
            if not (parent := layout.parent_of(head)):
                return None
            thread = parent
        return None

    def _read_titles(self) -> Iterator[list[ev.Event]]:
        for path in self._indexes:
            if path not in self._index_tails and path.exists():
                self._index_tails[path] = Tail(path, self._title, self.diagnostics)
        for tail in list(self._index_tails.values()):
            yield from tail.read()

    def _title(self, line: bytes) -> list[ev.Event]:
        entry = decode(TITLE, line)
        self._titles[entry.id] = entry.thread_name
        if entry.id not in self._understood:
            return []
        session = self._sessions[entry.id]
        return [session.seen(session.written_at, None, title=entry.thread_name)]
