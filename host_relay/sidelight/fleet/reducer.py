"""The fleet: every session, fed by events and a clock. Does no I/O."""

from itertools import chain

from msgspec import Struct, field

from sidelight.fleet import limits
from sidelight.fleet.bounded import trim
from sidelight.fleet.changes import ChangeLog, Changes
from sidelight.fleet.events import DataSkipped, Event, LimitRead, SessionSeen, Spent
from sidelight.fleet.machines import Machine, distinct_limits, distinct_sessions
from sidelight.fleet.marks import Marks, Seen, show_marks
from sidelight.fleet.model import Limit, Moment, Session, State
from sidelight.fleet.spending import Price, Spending
from sidelight.fleet.timeline import Timeline
from sidelight.fleet.tracker import Tracker

KEPT_SECONDS = 26 * 3600  # after its last activity, so that `today` has the whole day
_TEXT_KEPT_SECONDS = 3600
_MOST_MARKED = 2000


class Saved(Struct, kw_only=True):
    """What no client's files would tell again after a restart."""

    version: int = 1
    marks: dict[str, Marks] = field(default_factory=dict)
    windows: list[limits.Window] = field(default_factory=list)


class Fleet:
    def __init__(self, price: Price) -> None:
        self.sessions: dict[str, Session] = {}
        self.machines: dict[str, Machine] = {}
        self._log = ChangeLog()
        self._spending = Spending(price)
        self._trackers: dict[str, Tracker] = {}
        self._limits = limits.Limits()
        self._marks: dict[str, Marks] = {}
        self._warnings: dict[str, str] = {}
        self._timeline = Timeline()
        self._joined_timeline: list[Moment] | None = None
        self._adopted: dict[str, int] = {}  # the numbers given to other machines' sessions
        self._sessions_seen = 0
        self._now = float("-inf")

    @property
    def revision(self) -> int:
        """Rises with every change."""
        return self._log.revision

    @property
    def revisions(self) -> dict[str, int]:
        """The revision at which each session last changed."""
        return self._log.sessions

    @property
    def warnings(self) -> list[str]:
        """Sentences about data that was found but cannot be read."""
        return list(self._warnings.values())

    @property
    def timeline(self) -> list[Moment]:
        if not self.machines:
            return self._timeline.ordered()
        if self._joined_timeline is None:
            moments = chain(self._timeline.ordered(), *(m.timeline for m in self.machines.values()))
            listed = (moment for moment in moments if moment.session in self.sessions)
            self._joined_timeline = sorted(listed, key=lambda moment: moment.at)
        return self._joined_timeline

    @property
    def limits(self) -> list[Limit]:
        own = limits.current(self._limits.readings(), self._now)
        others = {name: limits.current(m.limits, self._now) for name, m in self.machines.items()}
        return distinct_limits(own, others) if others else own

    def has_own(self, key: str) -> bool:
        """Even if another machine's copy of that session is shown in its place."""
        return key in self._trackers

    def changes_since(self, revision: int) -> Changes:
        """From 0, everything. An agent that is named but gone has been dropped."""
        changes = self._log.since(revision)
        # One of ours may be hidden behind another machine's copy.
        listed = {key: ids for key, ids in changes.sessions.items() if key in self.sessions}
        return changes._replace(sessions=listed)

    def apply(self, event: Event) -> None:
        if isinstance(event, DataSkipped):
            self._warn(event)
            return
        tracker = self._trackers.get(event.session)
        if tracker is None:
            if not isinstance(event, SessionSeen):
                return
            tracker = self._add(event)
        if isinstance(event, SessionSeen) and event.via == "hook":
            self._set_clock(tracker, event.at, from_hook=True)
        if isinstance(event, Spent):
            self._spending.count(tracker, event)
        elif isinstance(event, LimitRead):
            self._read_limit(tracker.session, event)
        else:
            tracker.apply(event)
        self._note_change(tracker.session, tracker.refresh(event.at))

    def tick(self, now: float) -> None:
        """Let time pass."""
        before = self.limits
        if now < self._now:
            self._limits.rewind(now)
        self._now = now
        if before != self.limits:
            self._log.limits_at = self._log.next_revision()
        for tracker in self._trackers.values():
            session = tracker.session
            if self._set_clock(tracker, now) or session.state not in (State.ENDED, State.IDLE):
                if (agents := tracker.tick()) is not None:
                    self._note_change(session, agents)
            elif now - session.last_active > _TEXT_KEPT_SECONDS and not tracker.process.is_watched:
                tracker.steps.shrink(0)

    def adopt(self, machines: dict[str, Machine]) -> None:
        """Show these other machines' sessions, in place of any before."""
        self.machines = machines
        numbers, self._adopted = self._adopted, {}
        for machine in machines.values():
            for key, session in machine.sessions.items():
                self._sessions_seen += key not in numbers
                self._adopted[key] = session.number = numbers.get(key, self._sessions_seen)
        self._join()
        for key in self._adopted.keys() & self.sessions.keys():
            self._note_change(self.sessions[key], list(self.sessions[key].agents))
        self._log.limits_at = self._log.next_revision()

    def reprice(self, price: Price) -> None:
        """Work every cost out again, keeping all else."""
        self._spending.price = price
        for tracker in self._trackers.values():
            self._spending.reprice(tracker)
            self._note_change(tracker.session, tracker.refresh())

    def mark_read(self, key: str) -> None:
        """The user has opened or visited it. An unknown key is ignored, here and below."""
        if (session := self.sessions.get(key)) and session.unread:
            self._marks_of(key).read = Seen.of(session)
            self._note_change(session, [])

    def dismiss(self, key: str, dismissed: bool = True) -> None:
        """Hide its row until its state next changes."""
        if session := self.sessions.get(key):
            self.mark_read(key)
            self._marks_of(key).dismissed = Seen.of(session) if dismissed else None
            self._note_change(session, [])

    def mute(self, key: str, muted: bool = True) -> None:
        """A muted session raises no notice."""
        if session := self.sessions.get(key):
            self._marks_of(key).muted = muted
            self._note_change(session, [])

    def saved(self) -> Saved:
        return Saved(marks=self._marks, windows=list(self._limits.windows.values()))

    def restore(self, saved: Saved) -> None:
        """Before or after the files are read. Newer readings and marks stay."""
        self._marks = saved.marks | self._marks
        for key in saved.marks.keys() & self.sessions.keys():
            self._note_change(self.sessions[key], [])
        self._limits.restore(saved.windows)
        self._log.limits_at = self._log.next_revision()

    def prune(self, now: float) -> list[str]:
        """Drop the sessions that no screen has a use for, and return their keys."""
        old = [
            key
            for key, tracker in self._trackers.items()
            if now - tracker.session.last_active > KEPT_SECONDS and not tracker.process.is_watched
        ]
        self.drop(set(old))
        return old

    def drop(self, keys: set[str]) -> None:
        if not keys:
            return
        for key in keys:
            del self._trackers[key]
            self._spending.forget(key)
            self._timeline.drop(key)
        self._join()

    def _add(self, event: SessionSeen) -> Tracker:
        self._sessions_seen += 1
        tracker = Tracker(event, self._sessions_seen, self._timeline, self._now)
        self._trackers[event.session], self.sessions[event.session] = tracker, tracker.session
        if any(f"{name}/{event.session}" in self._adopted for name in self.machines):
            tracker.apply(event)  # which copy is trusted depends on it
            self._join()
        return tracker

    def _set_clock(self, tracker: Tracker, now: float, from_hook: bool = False) -> bool:
        """Whether the session's times had to move."""
        seconds = tracker.set_clock(now, from_hook)
        if seconds and (marks := self._marks.get(tracker.session.key)):
            marks.shift(seconds)
        return bool(seconds)

    def _note_change(self, session: Session, agents: list[str]) -> None:
        show_marks(session, self._marks.get(session.key))
        self._log.note(session.key, agents)
        self._joined_timeline = None

    def _join(self) -> None:
        own = {key: tracker.session for key, tracker in self._trackers.items()}
        before = self.sessions
        self.sessions = {s.key: s for s in distinct_sessions(own, self.machines.values())}
        for key in before.keys() - self.sessions.keys():
            self._log.note_removal(key)
        for key in self.sessions.keys() - before.keys():
            self._note_change(self.sessions[key], list(self.sessions[key].agents))
        self._joined_timeline = None

    def _marks_of(self, key: str) -> Marks:
        self._marks[key] = self._marks.pop(key, Marks())  # last, so that the oldest go first
        trim(self._marks, _MOST_MARKED)
        return self._marks[key]

    def _warn(self, event: DataSkipped) -> None:
        if self._warnings.get(event.id) != event.text:
            self._warnings.pop(event.id, None)
            if event.text is not None:
                self._warnings[event.id] = event.text
            self._log.warnings_at = self._log.next_revision()

    def _read_limit(self, session: Session, event: LimitRead) -> None:
        reading = Limit(
            client=session.client,
            client_name=session.client_name,
            account=session.account,
            window_minutes=event.window_minutes,
            used_percent=event.used_percent,
            resets_at=event.resets_at or None,  # some gateways send 0 for "unknown"
            read_at=event.at,
        )
        if self._limits.read(reading, event.exact):
            self._log.limits_at = self._log.next_revision()
