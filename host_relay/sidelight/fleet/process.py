"""Whether a session's client is running, and what it says of itself."""

from bisect import bisect_left, insort
from typing import NamedTuple

from sidelight.fleet.events import StatusRead
from sidelight.fleet.thread import NEVER, shifted

_MOST_EXITS = 50


class Exit(NamedTuple):
    at: float
    killed: bool


class Process:
    def __init__(self) -> None:
        self.pid: int | None = None
        self.alive_at = NEVER  # of the last sign of life, of any kind
        self.idle_at = NEVER
        self._seen_at = NEVER  # when the process itself was last seen
        self._status: StatusRead | None = None
        self._exits: list[Exit] = []  # a session can be resumed

    @property
    def exited_at(self) -> float:
        return self._exits[-1].at if self._exits else NEVER

    @property
    def is_watched(self) -> bool:
        """Whether its source can see it running, and so will tell when it dies."""
        return self._seen_at > self.exited_at

    @property
    def status(self) -> StatusRead | None:
        return self._status if self._status and self._status.at > self.exited_at else None

    @property
    def final_exit(self) -> Exit | None:
        """None while it may be alive."""
        return self.exit_after(self.alive_at)

    def exit_after(self, at: float) -> Exit | None:
        index = bisect_left(self._exits, (at, False))
        return self._exits[index] if index < len(self._exits) else None

    def note_alive(self, at: float) -> None:
        self.alive_at = max(self.alive_at, at)

    def note_exit(self, exit: Exit) -> None:
        if exit.at >= self.alive_at:
            self.pid = None
        if exit not in self._exits:
            insort(self._exits, exit)
            del self._exits[:-_MOST_EXITS]

    def note_status(self, event: StatusRead) -> None:
        self.note_alive(event.at)
        self._seen_at = max(self._seen_at, event.at)
        if event.status == "idle":
            self.idle_at = max(self.idle_at, event.at)
        if event.status != "alive" and (self._status is None or event.at >= self._status.at):
            self._status = event

    def shift(self, seconds: float) -> None:
        self.alive_at += seconds
        self.idle_at += seconds
        self._seen_at += seconds
        self._status = self._status and shifted(self._status, seconds)
        self._exits = [Exit(at + seconds, killed) for at, killed in self._exits]
