"""Whether the OpenCode that ran a session is still there."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sidelight.fleet import events as ev
from sidelight.sources.opencode.session import OpenCodeSession
from sidelight.sources.processes import SURVEY_SECONDS, UNHELD_SECONDS, Holder, holders, running_as


@dataclass
class _Run:
    session: OpenCodeSession
    pid: int | None
    directory: str | None
    process: Holder | None  # None if it is out of sight


class Liveness:
    """The plugin gives a pid. Without it, all that shows is who has the database open."""

    def __init__(self) -> None:
        self._runs: dict[str, _Run] = {}
        self._unhooked: dict[str, tuple[OpenCodeSession, Path]] = {}
        self._modified: dict[Path, float] = {}
        self._once_held: set[Path] = set()
        self._surveyed = float("-inf")

    def heard(
        self, session: OpenCodeSession, pid: int | None, directory: str | None, now: float
    ) -> Iterator[ev.Event]:
        self._unhooked.pop(session.id, None)
        known = self._runs.get(session.id)
        if known is None or known.pid != pid:
            process = running_as("opencode", pid) if pid else None
            self._runs[session.id] = _Run(session, pid, directory, process)
            yield ev.Launched(session.key, now)
            if process:
                yield from process.outlived(session.key, session.agents)
                yield ev.StatusRead(session.key, now, "alive")

    def disposed(self, pid: int | None, directory: str | None, now: float) -> Iterator[ev.Event]:
        for id, run in list(self._runs.items()):
            if (run.pid, run.directory) == (pid, directory):
                del self._runs[id]
                yield ev.Exited(run.session.key, now)

    def written(self, session: OpenCodeSession, database: Path, modified: float) -> None:
        self._modified[database] = modified
        if session.id not in self._runs and session.id not in self._unhooked:
            self._unhooked[session.id] = session, database
            self._surveyed = float("-inf")

    def forget(self, id: str) -> None:
        self._runs.pop(id, None)
        self._unhooked.pop(id, None)

    def events(self, now: float) -> Iterator[ev.Event]:
        for id, run in list(self._runs.items()):
            if run.process and not run.process.alive:
                del self._runs[id]
                yield ev.Exited(run.session.key, now)
        if self._unhooked and abs(now - self._surveyed) >= SURVEY_SECONDS:
            self._surveyed = now
            yield from self._survey(now)

    def _survey(self, now: float) -> Iterator[ev.Event]:
        held = holders("opencode")
        self._once_held |= held.keys() & self._modified.keys()
        for id, (session, database) in list(self._unhooked.items()):
            if holder := held.get(database):
                ended = holder.is_newer_than(session.written_at)
            else:
                silent = now - self._modified[database] > UNHELD_SECONDS
                ended = silent or database in self._once_held
            if ended:
                del self._unhooked[id]
                yield ev.Exited(session.key, session.written_at)
