"""What is worth telling the user, found by comparing the fleet with how it last was."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from sidelight.fleet.model import MAIN, Agent, Limit, Session, State

NEARLY_USED_PERCENT = 90
# A state must last this long: a turn that "ends" is often woken by its agents at once.
SETTLE_SECONDS = 0.6
_NEWS_SECONDS = 20.0  # anything older is history that has only just been read
_TOLD = (State.NEEDS_YOU, State.FAILED, State.REFUSED, State.DONE)
LIMIT_SHOWN_SECONDS = 8.0  # "done" waits this long, so as not to push a limit's notice out
_SAME_MOMENT_SECONDS = 2.0  # hooks and files date one event a little apart

Mode = Literal["batch-and-errors", "every-agent", "errors", "off"]


class Notice(NamedTuple):
    state: State
    session: Session | None = None
    agent: Agent | None = None
    limit: Limit | None = None
    reminder: bool = False  # of a request that is still waiting

    @property
    def rank(self) -> int:
        """Lower is more urgent. A notice on show gives way only to one as urgent."""
        return _TOLD.index(self.state)

    def is_wanted(self, mode: Mode) -> bool:
        if self.limit is not None or self.state in (State.FAILED, State.REFUSED):
            return mode != "off"
        return mode == "every-agent" or (mode == "batch-and-errors" and self.agent is None)


class Noticer:
    """Tells of each change once. Call `look` after changes, and soon again while `unsettled`."""

    def __init__(self, started: float) -> None:
        self.unsettled = False  # whether to look again soon, even if nothing changes
        self._started = self._now = started
        self._limit_told_at = float("-inf")
        self._told: dict[tuple[str, str], tuple[str, float]] = {}  # state and time, by agent
        self._waiting: dict[str, float] = {}  # when each session's requests were last told of
        self._high: dict[tuple[str, str | None, int], bool] = {}

    def look(
        self,
        sessions: Mapping[str, Session],
        limits: Iterable[Limit],
        now: float,
        remind_seconds: float | None = None,
    ) -> list[Notice]:
        if now < self._now:
            self._shift(now - self._now)
        self._now, self.unsettled = now, False
        self._told = {key: told for key, told in self._told.items() if self._is_new(told[1], now)}
        self._waiting = {
            key: at
            for key, at in self._waiting.items()
            if key in sessions and sessions[key].requests
        }
        notices = list(self._of_limits(limits, now))
        for session in sessions.values():
            if (
                self._is_new(max(session.last_active, session.since), now)
                and not session.stale_since
            ):
                notices += self._of_session(session, now)
            if remind_seconds and session.state == State.NEEDS_YOU and not session.stale_since:
                told_at = self._waiting.get(session.key, max(session.since, self._started))
                if now - told_at >= remind_seconds:
                    self._waiting[session.key] = now
                    notices.append(Notice(State.NEEDS_YOU, session, reminder=True))
        return [notice for notice in notices if not (notice.session and notice.session.muted)]

    def _shift(self, seconds: float) -> None:
        """The clock was set back, and the fleet has moved its times likewise."""
        self._started += seconds
        self._limit_told_at += seconds
        self._told = {key: (state, at + seconds) for key, (state, at) in self._told.items()}
        self._waiting = {key: at + seconds for key, at in self._waiting.items()}

    def _of_session(self, session: Session, now: float) -> Iterator[Notice]:
        key, state = session.key, session.state
        untold = state in _TOLD and key not in self._waiting
        if untold and self._is_due((key, MAIN), state, session.since, now):
            if state == State.NEEDS_YOU:
                self._waiting[key] = now
            yield Notice(state, session)
        for agent in session.agents.values():
            ended = agent.id != MAIN and agent.state in _TOLD and agent.ended
            if ended and self._is_due((key, agent.id), agent.state, ended, now):
                yield Notice(State(agent.state), session, agent)

    def _of_limits(self, limits: Iterable[Limit], now: float) -> Iterator[Notice]:
        for limit in limits:
            key = limit.client, limit.account, limit.window_minutes
            high = limit.used_percent >= NEARLY_USED_PERCENT
            if high and not self._high.get(key) and self._is_new(limit.read_at, now):
                self._limit_told_at = now
                yield Notice(State.NEEDS_YOU, limit=limit)
            self._high[key] = high

    def _is_due(self, key: tuple[str, str], state: str, since: float, now: float) -> bool:
        told_state, told_since = self._told.get(key, ("", 0.0))
        repeated = told_state == state and abs(since - told_since) < _SAME_MOMENT_SECONDS
        if repeated or not self._is_new(since, now):
            return False
        held_back = state == State.DONE and now - self._limit_told_at < LIMIT_SHOWN_SECONDS
        if held_back or now - since < SETTLE_SECONDS:
            self.unsettled = True
            return False
        self._told[key] = state, since
        return True

    def _is_new(self, moment: float, now: float) -> bool:
        return moment >= self._started and abs(now - moment) < _NEWS_SECONDS
