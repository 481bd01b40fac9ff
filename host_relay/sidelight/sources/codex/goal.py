"""A goal, for which Codex starts one turn after another until it is met."""

from collections.abc import Iterator

from sidelight.fleet import events as ev
from sidelight.fleet.model import Job, Text
from sidelight.sources.codex.records import GoalState

_ID = "goal"
_NEXT_TURN_SECONDS = 60  # it comes at once, but not every end of a goal is recorded


class Goal:
    def __init__(self, key: str) -> None:
        self._key = key
        self._job: Job | None = None
        self._is_new = False  # no turn has begun on it yet
        self._expires_at = 0.0

    def updated(self, at: float, state: GoalState, in_turn: bool) -> Iterator[ev.Event]:
        if state.status != "active":
            yield from self.ended(at)
            return
        job = Job(_ID, "goal", state.objective[:300])
        self._is_new |= job != self._job and not in_turn
        self._job = job
        yield from self._renew(at, in_turn)

    def turn_started(self, at: float, turn: str | None, is_for_goal: bool) -> Iterator[ev.Event]:
        if is_for_goal:
            self._job = self._job or Job(_ID, "goal")
        elif at > self._expires_at:
            self._job = None
        if self._job and self._is_new and turn:
            yield ev.Prompted(self._key, at, turn, Text(f"/goal {self._job.description}"), "file")
        self._is_new = False
        yield from self._renew(at, in_turn=True)

    def turn_completed(self, at: float) -> Iterator[ev.Event]:
        yield from self._renew(at, in_turn=False)

    def ended(self, at: float) -> Iterator[ev.Event]:
        if self._job:
            yield ev.JobEnded(self._key, at, _ID)
        self._job = None

    def _renew(self, at: float, in_turn: bool) -> Iterator[ev.Event]:
        self._expires_at = at + _NEXT_TURN_SECONDS
        if self._job:
            yield ev.JobStarted(self._key, at, self._job, None if in_turn else self._expires_at)
