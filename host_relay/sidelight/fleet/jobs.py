"""What a session has left running or scheduled that will wake it."""

from sidelight.fleet.events import JobEnded, JobsListed, JobStarted
from sidelight.fleet.model import Job
from sidelight.fleet.thread import NEVER

_MOST_KEPT = 500


class Jobs:
    def __init__(self) -> None:
        self.ended_at = NEVER  # of the last to end
        self._started: dict[str, JobStarted] = {}
        self._ended: dict[str, float] = {}
        self._listed: JobsListed | None = None

    def start(self, event: JobStarted) -> None:
        known = self._started.get(event.job.id)
        if known is None or event.at > known.at:
            self._started[event.job.id] = event
            _trim(self._started)

    def end(self, event: JobEnded) -> None:
        self._ended[event.id] = max(event.at, self._ended.get(event.id, NEVER))
        _trim(self._ended)

    def list_all(self, event: JobsListed) -> None:
        if self._listed is None or event.at > self._listed.at:
            self._listed = event

    def current(self, now: float, exited_at: float) -> list[Job]:
        """None outlives its client's process."""
        jobs = []
        self.ended_at = NEVER
        for event in self._started.values():
            ended_at = self._end_of(event, now)
            if ended_at is not None:
                self.ended_at = max(self.ended_at, ended_at)
            elif event.at > exited_at:
                jobs.append(event.job)
        return jobs

    def _end_of(self, event: JobStarted, now: float) -> float | None:
        job, listed = event.job, self._listed
        if (ended_at := self._ended.get(job.id, NEVER)) >= event.at:
            return ended_at
        if (
            listed
            and listed.at > event.at
            and job.kind in listed.kinds
            and job.id not in listed.ids
        ):
            return event.at
        return event.expires_at if event.expires_at and event.expires_at <= now else None


def _trim(kept: dict[str, JobStarted] | dict[str, float]) -> None:
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
