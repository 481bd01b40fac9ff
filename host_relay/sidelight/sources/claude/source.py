"""Claude Code's hooks, transcripts and registry, over all its config directories."""

import glob
import os
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import msgspec

from sidelight.fleet import events as ev
from sidelight.sources.base import Diagnostics
from sidelight.sources.claude.folder import SessionFiles
from sidelight.sources.claude.history import projects_of
from sidelight.sources.claude.hooks import HOOK, hook_events, status_line_events
from sidelight.sources.claude.liveness import Liveness
from sidelight.sources.claude.records import RECORD
from sidelight.sources.claude.session import ClaudeSession
from sidelight.sources.lines import LONGEST_LINE, listing
from sidelight.sources.places import account_names, dir_holding, is_within
from sidelight.sources.records import Unreadable, decode

_FOLLOWED_SECONDS = 3600  # a session with no process in sight is polled this long after a change
_AGENTS_FOLLOWED_SECONDS = 10 * 60  # and an idle session's subagents this long
_COMPRESSED = (".jsonl.gz", ".jsonl.zst", ".jsonl.xz", ".jsonl.br")


class ClaudeSource:
    awaits_answer = False

    def __init__(self, dirs: list[Path]) -> None:
        self.diagnostics = Diagnostics()
        self._accounts = account_names(dirs)
        # By their real paths. One that accounts share goes to the first, until a hook says whose.
        self._projects = {projects_of(path): path for path in reversed(dirs)}
        self._liveness = Liveness(dirs, self._session)
        self._roots = [*self._projects, *self._liveness.registries]
        self._sessions: dict[str, ClaudeSession] = {}
        self._files: dict[str, SessionFiles] = {}
        self._searched_at: dict[str, float] = {}  # for a transcript that has not been found
        self._owners: dict[Path, str] = {}  # of agent files that lie beside the transcripts

    def roots(self) -> list[Path]:
        return self._roots

    def scan(self, now: float, since: float) -> Iterator[list[ev.Event]]:
        yield from self._liveness.read_all(now)
        found = []
        locked = compressed = 0
        for projects in self._projects:
            locked += _is_locked(projects)
            for project in listing(projects):
                files = listing(project.path)
                locked += not files and _is_locked(project.path)
                for file in files:
                    if file.name.endswith(".jsonl"):
                        live = self._liveness.is_live(file.name.removesuffix(".jsonl"))
                        if (modified := _modified(file)) >= since or live:
                            beside = file.name.startswith("agent-")
                            found.append((beside, not live, -modified, projects, Path(file.path)))
                    elif file.name.endswith(_COMPRESSED):
                        compressed += _modified(file) >= since
                yield []
        yield [
            _skipped(now, "locked", locked, "Some of Claude Code's folders cannot be opened."),
            _skipped(now, "packed", compressed, "Compressed Claude Code transcripts are not read."),
        ]
        for *_, projects, path in sorted(found):
            if session_files := self._files_for(projects, path):
                is_agent = path.name.startswith("agent-")
                batches = session_files.read(path) if is_agent else session_files.read_all()
                yield from self.diagnostics.guarding(batches)
                yield self._infer_exit(session_files, now)

    def changed(self, path: Path, now: float) -> Iterator[list[ev.Event]]:
        if path.parent in self._liveness.registries:
            yield self._liveness.read(path, now)
            if files := self._files.get(self._liveness.session_at(path) or ""):
                yield self._infer_exit(files, now)
        for projects in self._projects:
            match path.parts[len(projects.parts) :] if is_within(path, projects) else ():
                case [_]:  # its first file may predate the watch
                    for file in listing(path):
                        if _modified(file) > now - 60:
                            yield from self.changed(Path(file.path), now)
                case _, *_ if files := self._files_for(projects, path):
                    yield from files.read(path)

    def poll(self, now: float) -> Iterator[list[ev.Event]]:
        """Follows live sessions by their files' sizes, so that none rests on the file watcher."""
        yield from self._liveness.read_all(now)
        for id, session in list(self._sessions.items()):
            quiet = now - max(session.written_at, session.hooked_at)
            if quiet < _FOLLOWED_SECONDS or self._liveness.is_live(id):
                busy = quiet < _AGENTS_FOLLOWED_SECONDS or self._liveness.is_busy(id)
                yield from self.diagnostics.guarding(self._follow(session, busy, now))
        yield [event for files in self._files.values() for event in self._infer_exit(files, now)]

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
        session.hooked_at = now
        return list(hook_events(hook, session, now))

    def forget(self, session: str) -> None:
        id = session.removeprefix("claude:")
        self._sessions.pop(id, None)
        self._searched_at.pop(id, None)
        self._liveness.forget(id)
        if (files := self._files.pop(id, None)) and self._owners:
            for path in files.paths():
                self._owners.pop(path, None)

    def _follow(self, session: ClaudeSession, busy: bool, now: float) -> Iterator[list[ev.Event]]:
        files = self._files.get(session.id)
        if files is None or files.is_missing:
            files = self._search(session, now)
        if files and not files.is_being_read:
            yield from files.read_all() if busy else files.read(files.transcript)

    def _search(self, session: ClaudeSession, now: float) -> SessionFiles | None:
        """In the folder that its directory suggests, and now and then in all."""
        folders = [re.sub(r"[^A-Za-z0-9]", "-", session.cwd or "-")]
        patience = 0 if self._liveness.is_busy(session.id) else 10
        if abs(now - self._searched_at.get(session.id, 0)) >= patience:
            self._searched_at[session.id] = now
            folders.append("*")
        for folder, projects in product(folders, self._projects) if _is_name(session.id) else ():
            for path in projects.glob(f"{folder[:255]}/{session.id}.jsonl"):
                return self._files_for(projects, path)
        return None

    def _infer_exit(self, files: SessionFiles, now: float) -> list[ev.Event]:
        return [] if files.is_being_read else self._liveness.infer_exit(files.session, now)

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
        if session.account is None or (known and not self._liveness.is_live(id)):
            session.account = self._accounts[self._projects[projects]]
        files = self._files[id] = SessionFiles(session, transcript, self.diagnostics)
        files.beside = [agent for agent, owner in self._owners.items() if owner == id]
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


def _in_use(found: Path, known: Path | None) -> Path | None:
    """A transcript moves with /cd or into a worktree, and people copy one to another account."""
    if known is None or found == known:
        if found.is_file():
            return found
        moved = known.parent.parent.glob(f"*/{glob.escape(known.name)}") if known else ()
        return next(iter(moved), None)
    return found if _modified(found) > _modified(known) else known


def _is_name(id: str) -> bool:
    """A hook's id must not lead out of the folder, or be taken for a pattern."""
    return re.fullmatch(r"[\w-]+", id) is not None


def _is_locked(directory: Path | str) -> bool:
    return not os.access(directory, os.R_OK | os.X_OK) and Path(directory).is_dir()


def _skipped(now: float, cause: str, count: int, text: str) -> ev.DataSkipped:
    return ev.DataSkipped("", now, f"claude:{cause}", text if count else None)


def _modified(file: os.DirEntry[str] | Path) -> float:
    try:
        return file.stat().st_mtime
    except OSError:
        return -1
