"""What a session has left running or scheduled that will wake it."""

from msgspec.structs import replace

from sidelight.fleet.bounded import trim
from sidelight.fleet.events import JobEnded, JobsListed, JobStarted
from sidelight.fleet.model import Job, JobKind
from sidelight.fleet.thread import NEVER, shifted

_MOST_KEPT = 500


class Jobs:
    def __init__(self) -> None:
        self.ended_at = NEVER  # of the last to end
        self._started: dict[str, JobStarted] = {}
        self._ended: dict[str, float] = {}
        self._listed: dict[JobKind, JobsListed] = {}
        self._open: dict[str, JobStarted] = {}  # all that may still run

    def start(self, event: JobStarted) -> None:
        known = self._started.get(event.job.id)
        if known is None or event.at >= known.at:
            self._started[event.job.id] = self._open[event.job.id] = event
            trim(self._started, _MOST_KEPT)
            trim(self._open, _MOST_KEPT)

    def end(self, event: JobEnded) -> None:
        self._ended[event.id] = max(event.at, self._ended.get(event.id, NEVER))
        trim(self._ended, _MOST_KEPT)

    def list_all(self, event: JobsListed) -> None:
        for kind in event.kinds:
            if kind not in self._listed or event.at >= self._listed[kind].at:
                self._listed[kind] = event
        self._open |= {id: self._started[id] for id in event.ids if id in self._started}

    def current(self, now: float, exited_at: float) -> list[Job]:
        for id, event in list(self._open.items()):
            if (ended_at := self._end_of(event, now, exited_at)) is not None:
                self.ended_at = max(self.ended_at, ended_at)
                del self._open[id]
        return [event.job for event in self._open.values()]

    def shift(self, seconds: float) -> None:
        self.ended_at += seconds
        for id, event in self._started.items():
            expires_at = event.expires_at and event.expires_at + seconds
            self._started[id] = replace(event, at=event.at + seconds, expires_at=expires_at)
        self._open = {id: self._started[id] for id in self._open if id in self._started}
        self._ended = {id: at + seconds for id, at in self._ended.items()}
        self._listed = {kind: shifted(event, seconds) for kind, event in self._listed.items()}

    def _end_of(self, event: JobStarted, now: float, exited_at: float) -> float | None:
        """None while it runs, and NEVER if it ended at a time unknown."""
        job, listed = event.job, self._listed.get(event.job.kind)
        if (ended_at := self._ended.get(job.id, NEVER)) >= event.at:
            return ended_at
        if exited_at >= event.at or (listed and listed.at > event.at and job.id not in listed.ids):
            return NEVER
        return event.expires_at if event.expires_at and event.expires_at <= now else None
