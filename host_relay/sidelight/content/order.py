"""Which sessions are listed, in what order, and by what title."""

from collections.abc import Iterable

from sidelight.content.states import session_state
from sidelight.fleet.model import Session, State

ENDED_LISTED_SECONDS = 10 * 60
_PROBLEMS = (State.FAILED, State.REFUSED)
_FINISHED = (State.DONE, *_PROBLEMS)
# Between them come 1 unread failures, 3 and 4 questions, 5 the other unread and 6 the read.
_IN_ORDER_SEEN = {State.NEEDS_YOU: 0, State.WORKING: 2, State.UNKNOWN: 7, State.ENDED: 8}


def by_urgency(sessions: Iterable[Session]) -> list[Session]:
    """A row moves only when its state changes or it is read."""
    return sorted(sessions, key=_place)


def is_listed(session: Session, now: float) -> bool:
    is_over = session.state == State.ENDED and now - session.since >= ENDED_LISTED_SECONDS
    return not (is_over or session.dismissed)


def is_read(session: Session) -> bool:
    """It finished or failed, and the user has looked since."""
    return not session.unread and session_state(session) in _FINISHED


def title_of(session: Session) -> str | None:
    return session.name or session.title or (session.turns[0].prompt if session.turns else None)


def _place(session: Session) -> tuple[int, float, int]:
    rank, newest_first = _rank(session)
    return rank, -session.since * newest_first, session.number


def _rank(session: Session) -> tuple[int, bool]:
    """Its group, and whether that is newest first."""
    state = session_state(session)
    if state in _IN_ORDER_SEEN:
        return _IN_ORDER_SEEN[state], False
    if session.unread:
        return 1 if state in _PROBLEMS else 3 if session.asks else 5, True
    if state == State.IDLE:
        return _IN_ORDER_SEEN[State.UNKNOWN], False
    return 4 if session.asks and state == State.DONE else 6, True
