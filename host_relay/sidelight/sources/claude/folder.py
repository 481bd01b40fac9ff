"""All the files of one Claude session: its transcript, subagents and workflows."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN
from sidelight.sources.base import Diagnostics
from sidelight.sources.claude.records import AGENT_META
from sidelight.sources.claude.session import ClaudeSession
from sidelight.sources.claude.side_calls import SIDE_CALLS_FILE, SideCalls
from sidelight.sources.claude.transcript import Transcript
from sidelight.sources.claude.workflows import Journal, snapshot_event
from sidelight.sources.lines import FileState, listing, read_whole, state_of
from sidelight.sources.records import Unreadable, decode
from sidelight.sources.tail import Tail

_FILES_A_BATCH = 200
# How their names begin and end. Agents are read first, then what ends them.
_READ_IN_ORDER = (
    ("agent-", ".meta.json"), ("agent-", ".jsonl"), ("journal", ".jsonl"), ("wf_", ".json"),
    (SIDE_CALLS_FILE, ""),
)  # fmt: skip


class SessionFiles:
    def __init__(self, session: ClaudeSession, transcript: Path, diagnostics: Diagnostics) -> None:
        self.session = session
        self.transcript = session.transcript = transcript
        self._diagnostics = diagnostics
        self._tails: dict[Path, Tail] = {}
        self._journals: dict[Path, Journal] = {}
        self._folder = transcript.with_suffix("")
        self._stamps: dict[str, FileState] = {}  # by path as text, which is quicker to poll
        self._midway: set[str] = set()  # files that a reader has not finished
        self._readers = 0
        self.is_missing = False  # its transcript was not there when last looked for
        self._understood: bool | None = None
        self.beside: list[Path] = []  # agents' files of the old layout that came before its own

    @property
    def is_being_read(self) -> bool:
        return self._readers > 0

    def paths(self) -> list[Path]:
        return list(self._tails)

    def read_all(self) -> Iterator[list[ev.Event]]:
        with self._reading():
            yield from self._read(self.transcript)
            yield from self._read_below(self._folder)
            for path in self.beside:
                yield from self._read(path)
            yield from self._files_read()

    def read(self, path: Path) -> Iterator[list[ev.Event]]:
        if self._understood is None:
            yield from self.read_all()
        with self._reading():
            is_folder = str(path) not in self._stamps and path.is_dir()
            yield from self._read_below(path) if is_folder else self._read(path)
            yield from self._files_read()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        self._readers += 1
        try:
            yield
        finally:
            self._readers -= 1

    def _files_read(self) -> Iterator[list[ev.Event]]:
        """Told once its totals are known, and again if it stops or starts making sense."""
        main = self._tails.get(self.transcript)
        met = main and not main.is_midway and (self.session.announced or not main.understood)
        if main and met and main.understood != self._understood:
            self._understood = main.understood
            at = self._stamps[str(self.transcript)][0]
            read = ev.FilesRead(self.session.key, at, main.understood)
            yield [read] if main.understood else [self.session.seen(at, "file"), read]

    def _read_below(self, directory: Path) -> Iterator[list[ev.Event]]:
        found = []
        for count, (rank, path) in enumerate(_files_below(str(directory)), 1):
            if state_of(path) != self._stamps.get(path) or path in self._midway:
                found.append((rank, path))
            if count % _FILES_A_BATCH == 0:
                yield []
        for _, path in sorted(found):
            yield from self._read(Path(path))

    def _read(self, path: Path) -> Iterator[list[ev.Event]]:
        stamp, name = state_of(path), str(path)
        if path == self.transcript:
            self.is_missing = stamp is None
        if stamp is None:
            if tail := self._tails.get(path):
                yield from tail.read()  # which counts the loss
        elif self._stamps.get(name) != stamp or name in self._midway:
            self._stamps[name] = stamp
            self._midway.add(name)
            yield from self._read_changed(path, stamp[0])
            self._midway.discard(name)

    def _read_changed(self, path: Path, modified: float) -> Iterator[list[ev.Event]]:
        name = path.name
        agent = name.removeprefix("agent-").partition(".")[0]
        if path == self.transcript or (name.startswith("agent-") and path.suffix == ".jsonl"):
            if path not in self._tails:
                owner = MAIN if path == self.transcript else agent
                reader = Transcript(self.session, path, owner, modified)
                self._tails[path] = Tail(path, reader.events, self._diagnostics)
            yield from self._tails[path].read()
        elif name == SIDE_CALLS_FILE:
            if path not in self._tails:
                translate = partial(self.session.side_call, SideCalls())
                self._tails[path] = Tail(path, translate, self._diagnostics)
            yield from self._tails[path].read()
        elif name == "journal.jsonl":
            yield from self._read_journal(path, modified)
        else:
            try:
                if name.endswith(".meta.json"):
                    yield self._read_meta(path, agent, self._plausible(modified))
                elif path.parent.name == "workflows" and path.suffix == ".json":
                    at = self._plausible(modified)
                    yield [snapshot_event(self.session.key, path.stem, read_whole(path), at)]
            except (OSError, Unreadable):  # its next write brings us back
                self._diagnostics.unreadable_records += 1

    def _read_journal(self, path: Path, modified: float) -> Iterator[list[ev.Event]]:
        if path not in self._tails:
            self._journals[path] = Journal(self.session.key, path.parent.name)
            self._tails[path] = Tail(path, self._journals[path].events, self._diagnostics)
        journal = self._journals[path]
        journal.at = self._plausible(modified)
        yield from self._tails[path].read()

    def _read_meta(self, path: Path, agent: str, at: float) -> list[ev.Event]:
        key, meta = self.session.key, decode(AGENT_META, read_whole(path))
        # /clear hands agents on to the next session as bare copies of this file.
        handed_on = not path.with_name(f"agent-{agent}.jsonl").exists()
        if handed_on and meta.finished:
            del self._stamps[str(path)]  # it may yet be woken
            return [ev.Finished(key, at, "recovered", agent)]
        if meta.tool_use_id:
            self.session.join(agent, meta.tool_use_id)
        seen = ev.AgentSeen(
            key,
            at,
            agent,
            meta.agent_type,
            meta.description,
            meta.parent_agent_id,
            meta.tool_use_id,
            workflow=path.parent.name if path.parent.parent.name == "workflows" else None,
            background=meta.request_shape == "background" or None,
        )
        return [seen, ev.Started(key, at, agent)] if handed_on else [seen]

    def _plausible(self, modified: float) -> float:
        """Copying a folder renews its files' times, which must not pass for activity."""
        return min(modified, self.session.written_at or modified)


def _files_below(directory: str) -> Iterator[tuple[int, str]]:
    """Those that we read, each with its place in the order."""
    for entry in listing(directory):
        if not entry.is_dir(follow_symlinks=False):
            for rank, (prefix, suffix) in enumerate(_READ_IN_ORDER):
                if entry.name.startswith(prefix) and entry.name.endswith(suffix):
                    yield rank, entry.path
        elif entry.name != "tool-results":
            yield from _files_below(entry.path)
