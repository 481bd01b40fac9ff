"""The fleet: every session, fed by events and a clock. Does no I/O."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

from sidelight.fleet.events import Event, LimitRead, SessionSeen, Spent
from sidelight.fleet.machines import Machine, distinct_limits, distinct_sessions
from sidelight.fleet.model import Limit, Moment, Session, Spend, State, Tokens, Turn
from sidelight.fleet.timeline import Timeline
from sidelight.fleet.tracker import Tracker

KEPT_SECONDS = 26 * 3600  # after its last activity, so that `today` has the whole day
_TEXT_KEPT_SECONDS = 3600


class _Counted(NamedTuple):
    session: str
    agent: str
    turn: Turn | None
    spend: Spend


class Fleet:
    def __init__(self, price: Callable[[str, Tokens, float], float | None]) -> None:
        """`price` gives the cost of a model's response at a time, or None if it is unpriced."""
        self.sessions: dict[str, Session] = {}
        self.machines: dict[str, Machine] = {}
        self.revision = 0
        self.revisions: dict[str, int] = {}  # rises whenever a session of ours may have changed
        self._price = price
        self._trackers: dict[str, Tracker] = {}
        self._responses: dict[str, _Counted] = {}
        self._limits: dict[tuple[str, str, int], Limit] = {}
        self._timeline = Timeline()
        self._joined_timeline: list[Moment] | None = None
        self._adopted: dict[str, int] = {}  # the numbers given to other machines' sessions
        self._sessions_seen = self._touches = 0
        self._now = float("-inf")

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
        own = self._current(self._limits[key] for key in sorted(self._limits))
        others = {name: self._current(each.limits) for name, each in self.machines.items()}
        return distinct_limits(own, others) if others else own

    def adopt(self, machines: dict[str, Machine]) -> None:
        """Show these other machines' sessions, in place of any before."""
        self.machines = machines
        numbers, self._adopted = self._adopted, {}
        for machine in machines.values():
            for key, session in machine.sessions.items():
                self._sessions_seen += key not in numbers
                self._adopted[key] = session.number = numbers.get(key, self._sessions_seen)
        self._join()
        self.revision += 1

    def apply(self, event: Event) -> None:
        tracker = self._trackers.get(event.session)
        is_new = tracker is None
        if tracker is None:
            if not isinstance(event, SessionSeen):
                return
            self._sessions_seen += 1
            tracker = Tracker(event, self._sessions_seen, self._timeline)
            self._trackers[event.session], self.sessions[event.session] = tracker, tracker.session
        if isinstance(event, Spent):
            self._count(tracker, event)
        elif isinstance(event, LimitRead):
            self._read_limit(tracker.session, event)
        else:
            tracker.apply(event)
        tracker.refresh(max(self._now, event.at))
        self._touch(event.session)
        if is_new and self.machines:
            self._join()
        self.revision += 1

    def tick(self, now: float) -> None:
        """Let time pass."""
        limits = self.limits
        self._now = now
        changed = limits != self.limits
        for tracker in self._trackers.values():
            session = tracker.session
            if session.state not in (State.ENDED, State.IDLE):
                before = session.state, [each.state for each in session.workflows.values()]
                tracker.recover(now)
                tracker.refresh(now)
                self._touch(session.key)
                changed |= before != (session.state, [w.state for w in session.workflows.values()])
            elif now - session.last_active > _TEXT_KEPT_SECONDS and not tracker.has_process:
                tracker.steps.shrink(0)
        self.revision += changed

    def prune(self, now: float) -> list[str]:
        """Drop the sessions that no screen has a use for, and return their keys."""
        old = [
            key
            for key, tracker in self._trackers.items()
            if now - tracker.session.last_active > KEPT_SECONDS and not tracker.has_process
        ]
        self.drop(set(old))
        return old

    def drop(self, keys: set[str]) -> None:
        if not keys:
            return
        for key in keys:
            del self._trackers[key], self.revisions[key]
        self._responses = {id: r for id, r in self._responses.items() if r.session not in keys}
        self._timeline.drop(lambda moment: moment.session in keys)
        self._join()
        self.revision += 1

    def _touch(self, key: str) -> None:
        self._touches += 1
        self.revisions[key] = self._touches
        self._joined_timeline = None

    def _join(self) -> None:
        own = {key: tracker.session for key, tracker in self._trackers.items()}
        self.sessions = {each.key: each for each in distinct_sessions(own, self.machines.values())}
        self._joined_timeline = None

    def _current(self, readings: Iterable[Limit]) -> list[Limit]:
        """A reading says nothing once its window has reset."""
        return [each for each in readings if each.resets_at is None or each.resets_at > self._now]

    def _count(self, tracker: Tracker, event: Spent) -> None:
        """Each response counts once, in the first session to report it."""
        known = self._responses.get(event.id)
        if known and (
            known.session != event.session or known.spend.tokens.output >= event.tokens.output
        ):
            return
        cost = self._price(event.model, event.tokens, event.at)
        spend = Spend(event.tokens, cost or 0.0, event.tokens.total if cost is None else 0)
        turn = known.turn if known else tracker.turns.at(event.at)
        response = _Counted(event.session, known.agent if known else event.agent, turn, spend)
        self._responses[event.id] = response
        extra = spend.plus(known.spend, -1) if known else spend
        agent = tracker.thread(response.agent, event.at).agent
        agent.spend, tracker.spend = agent.spend.plus(extra), tracker.spend.plus(extra)
        if turn:
            turn.spend = turn.spend.plus(extra)

    def _read_limit(self, session: Session, event: LimitRead) -> None:
        key = session.client, session.account or "", event.window_minutes
        known = self._limits.get(key)
        if known and not _supersedes(event, known):
            return
        self._limits[key] = Limit(
            client=session.client,
            client_name=session.client_name,
            account=session.account,
            window_minutes=event.window_minutes,
            used_percent=event.used_percent,
            resets_at=event.resets_at,
            read_at=event.at,
        )


def _supersedes(reading: LimitRead, known: Limit) -> bool:
    if reading.at < known.read_at:
        return False
    # An idle session repeats what it last heard, which may be a window that has since reset.
    return (reading.resets_at or 0) >= (known.resets_at or 0) - 3600 or reading.resets_at is None
