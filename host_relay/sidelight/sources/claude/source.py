"""Claude Code's hooks, transcripts and registry, over all its config directories."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.claude import registry
from sidelight.sources.claude.folder import SessionFiles
from sidelight.sources.claude.history import projects_of
from sidelight.sources.claude.hooks import HOOK, hook_events, status_line_events
from sidelight.sources.claude.records import RECORD
from sidelight.sources.claude.session import ClaudeSession
from sidelight.sources.lines import LONGEST_LINE
from sidelight.sources.places import account_names, dir_holding, is_within
from sidelight.sources.records import Unreadable, decode

# How long a transcript must be silent before its absence from the registry proves an exit.
_AFTER_EXIT_RECORD_SECONDS = 60
_UNREGISTERED_SECONDS = 10 * 60


class ClaudeSource:
    awaits_answer = False

    def __init__(self, dirs: list[Path]) -> None:
        self.diagnostics = Diagnostics()
        self._accounts = account_names(dirs)
        # By their real paths. One that accounts share goes to the first, until a hook says whose.
        self._projects = {projects_of(each): each for each in reversed(dirs)}
        self._registries = {Path(os.path.realpath(each / "sessions")) for each in dirs}
        self._roots = [*self._projects, *self._registries]
        self._sessions: dict[str, ClaudeSession] = {}
        self._files: dict[str, SessionFiles] = {}
        self._entries: dict[Path, registry.Entry] = {}
        self._homes: dict[str, Path] = {}  # the config directory of each entry's session
        self._keeps_registry = False
        self._live: dict[str, registry.Entry] = {}
        self._exits: set[tuple[str, float]] = set()  # session and evidence
        self._owners: dict[Path, str] = {}  # of agent files that lie beside the transcripts

    def roots(self) -> list[Path]:
        return self._roots

    def scan(self, now: float, since: float) -> Iterator[list[ev.Event]]:
        self._read_registry()
        yield self._judge_registry(now, end_dead=False)
        found = []
        for projects in self._projects:
            for project in _listing(projects):
                for file in _listing(Path(project.path)):
                    if file.name.endswith(".jsonl"):
                        live = file.name.removesuffix(".jsonl") in self._live
                        if (modified := _modified(file)) >= since or live:
                            beside = file.name.startswith("agent-")
                            found.append((beside, not live, -modified, projects, Path(file.path)))
                yield []
        for *_, projects, path in sorted(found):
            if files := self._files_for(projects, path):
                batches = files.read(path) if path.name.startswith("agent-") else files.read_all()
                yield from self.diagnostics.guarding(batches)
        yield from self.poll(now)

    def changed(self, path: Path, now: float) -> Iterator[list[ev.Event]]:
        if path.parent in self._registries:
            self._read_registry()
            yield self._judge_registry(now)
        for projects in self._projects:
            match path.parts[len(projects.parts) :] if is_within(path, projects) else ():
                case [_]:  # its first file may predate the watch
                    for file in _listing(path):
                        if _modified(file) > now - 60:
                            yield from self.changed(Path(file.path), now)
                case _, *_ if files := self._files_for(projects, path):
                    yield from files.read(path)

    def poll(self, now: float) -> Iterator[list[ev.Event]]:
        events = self._judge_registry(now)
        for id in self._files.keys() - self._live.keys():
            session = self._sessions[id]
            said_so = session.wrote_exit_record
            patience = _AFTER_EXIT_RECORD_SECONDS if said_so else _UNREGISTERED_SECONDS
            proven = (said_so or self._keeps_registry) and not session.hooked
            if proven and 0 < session.written_at < now - patience:
                events += self._exit_once(session, session.written_at, session.written_at)
        yield events

    def hook(self, body: bytes, now: float) -> list[ev.Event]:
        try:
            hook = decode(HOOK, body)
            config_dir = dir_holding(hook.transcript_path, self._accounts)
            session = self._session(hook.session_id, config_dir)
            if hook.hook_event_name is None:
                return list(status_line_events(hook, session, now))
        except (Unreadable, msgspec.ValidationError) as error:
            raise self.diagnostics.refuse_hook(error) from error
        self.diagnostics.note_hook(now)
        session.hooked = True
        return list(hook_events(hook, session, now))

    def forget(self, session: str) -> None:
        id = session.removeprefix("claude:")
        self._sessions.pop(id, None)
        self._files.pop(id, None)
        self._owners = {path: owner for path, owner in self._owners.items() if owner != id}
        self._exits = {each for each in self._exits if each[0] != id}

    def _session(self, id: str, config_dir: Path | None) -> ClaudeSession:
        if id not in self._sessions:
            self._sessions[id] = ClaudeSession(id)
        if config_dir:
            self._sessions[id].account = self._accounts[config_dir]
        return self._sessions[id]

    def _files_for(self, projects: Path, path: Path) -> SessionFiles | None:
        folder, name = path.parts[len(projects.parts) :][:2]
        id = self._owner_of(path) if name.startswith("agent-") else name.removesuffix(".jsonl")
        if not id or id == "journal" or id.startswith("."):
            return None
        known = self._files.get(id)
        transcript = _in_use(projects / folder / f"{id}.jsonl", known.transcript if known else None)
        if transcript is None or (known and transcript == known.transcript):
            return known
        session = self._session(id, None)
        if session.account is None or (known and id not in self._live):
            session.account = self._accounts[self._projects[projects]]
        files = self._files[id] = SessionFiles(session, transcript, self.diagnostics)
        files.beside = [each for each, owner in self._owners.items() if owner == id]
        return files

    def _owner_of(self, path: Path) -> str | None:
        if path not in self._owners:
            try:
                with path.open("rb") as file:
                    self._owners[path] = (
                        decode(RECORD, file.readline(LONGEST_LINE)).session_id or ""
                    )
            except (OSError, Unreadable):
                return None
        return self._owners[path]

    def _read_registry(self) -> None:
        self._keeps_registry = any((each / "sessions").is_dir() for each in self._accounts)
        entries, self._homes = {}, {}
        for config_dir in self._accounts:
            for path, read in registry.entries(config_dir):
                if entry := read or self._entries.get(path):
                    entries[path], self._homes[entry.session_id] = entry, config_dir
        self._entries = entries

    def _judge_registry(self, now: float, end_dead: bool = True) -> list[ev.Event]:
        entries, homes, before = self._entries, self._homes, self._live
        self._live = {entry.session_id: entry for entry in entries.values() if entry.alive}
        events: list[ev.Event] = []
        for id, entry in self._live.items():
            if entry != before.get(id):
                events += _announce(self._session(id, homes[id]), entry, id not in before, now)
        for id in before.keys() - self._live.keys():
            events += self._exit_once(self._session(id, None), now, before[id].pid)
        for entry in entries.values() if end_dead else ():
            if entry.session_id in self._files and entry.session_id not in self._live:
                events += self._exit_once(self._sessions[entry.session_id], 0, entry.pid)
        return events

    def _exit_once(self, session: ClaudeSession, at: float, evidence: float) -> list[ev.Event]:
        """Once for each piece of evidence: a pid from a container looks dead while it works on."""
        if (session.id, evidence) in self._exits:
            return []
        self._exits.add((session.id, evidence))
        return [ev.Exited(session.key, at)]


def _announce(
    session: ClaudeSession, entry: registry.Entry, new: bool, now: float
) -> list[ev.Event]:
    at = min(now, entry.status_updated_at / 1000) if entry.status_updated_at else now
    name = entry.name if entry.name_source == "user" else None
    events: list[ev.Event] = [session.seen(at, None, entry.cwd, name=name)]
    if new:
        events.append(ev.Launched(session.key, now))
    # Without a status, being alive still keeps a long turn from being given up.
    if entry.doing or new:
        events.append(ev.StatusRead(session.key, at, entry.doing or "alive"))
    return events


def _in_use(found: Path, known: Path | None) -> Path | None:
    """A transcript moves with /cd or into a worktree, and people copy one to another account."""
    if known is None or found == known:
        if found.is_file():
            return found
        moved = known.parent.parent.glob(f"*/{glob.escape(known.name)}") if known else ()
        return next(iter(moved), None)
    return found if _modified(found) > _modified(known) else known


def _listing(directory: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(directory) as entries:
            return list(entries)
    except OSError:
        return []


def _modified(file: os.DirEntry[str] | Path) -> float:
    try:
        return file.stat().st_mtime
    except OSError:
        return -1
