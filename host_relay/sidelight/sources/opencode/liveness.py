"""Whether the OpenCode that ran a session is still there."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.sources.opencode.hooks import Body
from sidelight.sources.opencode.json_files import FOLDER
from sidelight.sources.opencode.session import OpenCodeSession
from sidelight.sources.processes import SURVEY_SECONDS, UNHELD_SECONDS, Holder, holders, running_as


@dataclass
class _Run:
    session: OpenCodeSession
    pid: int | None
    directory: str | None
    process: Holder | None  # None if it is out of sight
    plugin: str | None


class Liveness:
    """The plugin gives a pid. Without it, all that shows is who has the database open."""

    def __init__(self) -> None:
        self._runs: dict[str, _Run] = {}
        self._unhooked: dict[str, tuple[OpenCodeSession, Path]] = {}
        self._modified: dict[Path, float] = {}
        self._once_held: set[Path] = set()
        self._surveyed = float("-inf")

    def is_here(self, id: str) -> bool:
        """Whether a process of this machine is known to run a session."""
        return id in self._runs and self._runs[id].process is not None

    def plugin_of(self, id: str) -> str | None:
        """The copy of our plugin that takes a session's orders."""
        run = self._runs.get(id)
        return run.plugin if run else None

    def heard(self, session: OpenCodeSession, sender: Body, now: float) -> Iterator[ev.Event]:
        self._unhooked.pop(session.id, None)
        known = self._runs.get(session.id)
        if known and known.pid == sender.pid:
            known.directory, known.plugin = sender.directory, sender.plugin or known.plugin
            return
        process = running_as("opencode", sender.pid) if sender.pid else None
        self._runs[session.id] = _Run(session, sender.pid, sender.directory, process, sender.plugin)
        yield ev.Launched(session.key, now)
        if process:
            agents = (id for id in session.threads if id != session.id)
            yield from process.outlived(session.key, agents)
        # Version 2's service outlives every terminal, so only its death says anything.
        if process and not sender.shared:
            yield session.seen(now, None, pid=process.pid)
            yield ev.StatusRead(session.key, now, "alive")

    def closed(self, sender: Body, now: float) -> Iterator[ev.Event]:
        for id, run in list(self._runs.items()):
            if (run.pid, run.directory) == (sender.pid, sender.directory):
                del self._runs[id]
                yield ev.Exited(run.session.key, now)

    def written(self, session: OpenCodeSession, store: Path, modified: float) -> None:
        # File times may stand still.
        self._modified[store] = max(modified, session.written_at, self._modified.get(store, 0))
        if session.id not in self._runs and session.id not in self._unhooked:
            self._unhooked[session.id] = session, store
            self._surveyed = float("-inf")

    def forget(self, id: str) -> None:
        self._runs.pop(id, None)
        self._unhooked.pop(id, None)

    def events(self, now: float) -> Iterator[ev.Event]:
        processes = {run.process for run in self._runs.values() if run.process}
        dead = {process for process in processes if not process.alive}
        for id, run in list(self._runs.items()):
            if run.process in dead:
                del self._runs[id]
                yield ev.Exited(run.session.key, now, killed=True)
        if self._unhooked and abs(now - self._surveyed) >= SURVEY_SECONDS:
            self._surveyed = now
            yield from self._survey(now)

    def _survey(self, now: float) -> Iterator[ev.Event]:
        held = holders("opencode")
        self._once_held |= held.keys() & self._modified.keys()
        for id, (session, store) in list(self._unhooked.items()):
            at = session.written_at
            if holder := held.get(store):
                ended = holder.is_newer_than(at)
            elif store in self._once_held:
                ended, at = True, now
            else:
                ended = now - self._modified[store] > UNHELD_SECONDS
            if ended:
                del self._unhooked[id]
                # Nobody holds JSON files open, so their silence proves no death.
                yield ev.Exited(session.key, at, killed=store.name != FOLDER)
