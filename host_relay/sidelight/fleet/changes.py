"""What has changed in the fleet since a given revision, at a cost that follows the change."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sidelight.fleet.bounded import trim

_MOST_REMOVED = 10_000  # remembered, for a reader that has fallen behind


class Changes(NamedTuple):
    revision: int  # to ask with next time
    sessions: dict[str, list[str]]  # those that are new or changed, with the agents that are
    removed: list[str]  # sessions that have left
    limits: bool
    warnings: bool


class ChangeLog:
    def __init__(self) -> None:
        self.revision = 0
        self.limits_at = self.warnings_at = 0
        self.sessions: dict[str, int] = {}  # each one's last revision, oldest first
        self._agents: dict[str, dict[str, int]] = {}
        self._removed: dict[str, int] = {}

    def next_revision(self) -> int:
        self.revision += 1
        return self.revision

    def note(self, key: str, agents: Iterable[str] = ()) -> None:
        revision = self.next_revision()
        self._removed.pop(key, None)
        _move_last(self.sessions, key, revision)
        known = self._agents.setdefault(key, {})
        for agent in agents:
            _move_last(known, agent, revision)

    def note_removal(self, key: str) -> None:
        self.sessions.pop(key, None)
        self._agents.pop(key, None)
        _move_last(self._removed, key, self.next_revision())
        trim(self._removed, _MOST_REMOVED)

    def since(self, revision: int) -> Changes:
        keys = _after(self.sessions, revision)
        return Changes(
            self.revision,
            {key: list(_after(self._agents[key], revision)) for key in keys},
            list(_after(self._removed, revision)),
            self.limits_at > revision,
            self.warnings_at > revision,
        )


def _move_last(revisions: dict[str, int], key: str, revision: int) -> None:
    revisions.pop(key, None)
    revisions[key] = revision


def _after(revisions: dict[str, int], revision: int) -> Iterator[str]:
    for key in reversed(revisions):
        if revisions[key] <= revision:
            return
        yield key
