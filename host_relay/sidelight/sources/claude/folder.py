"""All the files of one Claude session: its transcript, subagents and workflows."""

from collections.abc import Iterator
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN
from sidelight.sources.base import Diagnostics
from sidelight.sources.claude.records import AGENT_META
from sidelight.sources.claude.session import ClaudeSession
from sidelight.sources.claude.transcript import Transcript
from sidelight.sources.claude.workflows import Journal, snapshot_event
from sidelight.sources.lines import FileState, read_whole, state_of
from sidelight.sources.records import Unreadable, decode
from sidelight.sources.tail import Tail


class SessionFiles:
    def __init__(self, session: ClaudeSession, transcript: Path, diagnostics: Diagnostics) -> None:
        self._session = session
        self.transcript = session.transcript = transcript
        self._diagnostics = diagnostics
        self._tails: dict[Path, Tail] = {}
        self._journals: dict[Path, Journal] = {}
        self._stamps: dict[Path, FileState] = {}
        self._understood: bool | None = None
        self.beside: list[Path] = []  # agents' files of the old layout that came before its own

    def read_all(self) -> Iterator[list[ev.Event]]:
        yield from self._read(self.transcript)
        yield from self._read_below(self.transcript.with_suffix(""))
        for path in self.beside:
            yield from self._read(path)
        yield from self._files_read()

    def read(self, path: Path) -> Iterator[list[ev.Event]]:
        if self._understood is None:
            yield from self.read_all()
        is_folder = path not in self._stamps and path.is_dir()
        yield from self._read_below(path) if is_folder else self._read(path)
        yield from self._files_read()

    def _files_read(self) -> Iterator[list[ev.Event]]:
        """Told once its totals are known, and again if it stops or starts making sense."""
        main = self._tails.get(self.transcript)
        met = main and (self._session.announced or not main.understood)
        if main and met and main.understood != self._understood:
            self._understood = main.understood
            at = self._stamps[self.transcript][0]
            read = ev.FilesRead(self._session.key, at, main.understood)
            yield [read] if main.understood else [self._session.seen(at, "file"), read]

    def _read_below(self, directory: Path) -> Iterator[list[ev.Event]]:
        # Agents first, then what ends them: a journal, and last of all a snapshot.
        for pattern in (
            "**/agent-*.meta.json",
            "**/agent-*.jsonl",
            "**/journal.jsonl",
            "**/wf_*.json",
        ):
            for path in sorted(directory.glob(pattern)):
                yield from self._read(path)

    def _read(self, path: Path) -> Iterator[list[ev.Event]]:
        stamp, tail = state_of(path), self._tails.get(path)
        if stamp is None:
            if tail:
                yield from tail.read()  # which counts the loss
            return
        if self._stamps.get(path) == stamp and not (tail and tail.is_midway):
            return
        self._stamps[path] = stamp
        name, modified = path.name, stamp[0]
        agent = name.removeprefix("agent-").partition(".")[0]
        if path == self.transcript or (name.startswith("agent-") and path.suffix == ".jsonl"):
            if path not in self._tails:
                owner = MAIN if path == self.transcript else agent
                reader = Transcript(self._session, path, owner, modified)
                self._tails[path] = Tail(path, reader.events, self._diagnostics)
            yield from self._tails[path].read()
        elif name == "journal.jsonl":
            yield from self._read_journal(path, modified)
        else:
            try:
                if name.endswith(".meta.json"):
                    yield self._read_meta(path, agent, self._plausible(modified))
                elif path.parent.name == "workflows" and path.suffix == ".json":
                    at = self._plausible(modified)
                    yield [snapshot_event(self._session.key, path.stem, read_whole(path), at)]
            except (OSError, Unreadable):  # its next write brings us back
                self._diagnostics.unreadable_records += 1

    def _read_journal(self, path: Path, modified: float) -> Iterator[list[ev.Event]]:
        if path not in self._tails:
            self._journals[path] = Journal(self._session.key, path.parent.name)
            self._tails[path] = Tail(path, self._journals[path].events, self._diagnostics)
        journal = self._journals[path]
        journal.at = self._plausible(modified)
        for events in self._tails[path].read():
            yield [*events, journal.summary()]

    def _read_meta(self, path: Path, agent: str, at: float) -> list[ev.Event]:
        key, meta = self._session.key, decode(AGENT_META, read_whole(path))
        # /clear hands agents on to the next session as bare copies of this file.
        handed_on = not path.with_name(f"agent-{agent}.jsonl").exists()
        if handed_on and meta.finished:
            del self._stamps[path]  # it may yet be woken
            return [ev.Finished(key, at, "recovered", agent)]
        if meta.tool_use_id:
            self._session.join(agent, meta.tool_use_id)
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
        return min(modified, self._session.written_at or modified)
