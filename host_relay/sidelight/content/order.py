"""Which sessions are listed, in what order, and by what title."""

from collections.abc import Iterable

from sidelight.content.states import session_state
from sidelight.fleet.model import Session, State

ENDED_LISTED_SECONDS = 10 * 60
_PROBLEMS = (State.FAILED, State.REFUSED)


def by_urgency(sessions: Iterable[Session]) -> list[Session]:
    """A row moves only when its state changes or it is read."""
    return sorted(sessions, key=_place)


def is_listed(session: Session, now: float) -> bool:
    is_over = session.state == State.ENDED and now - session.since >= ENDED_LISTED_SECONDS
    return not (is_over or session.dismissed)


def is_read(session: Session) -> bool:
    """It finished or failed, and the user has looked since."""
    return session_state(session) in (State.DONE, *_PROBLEMS) and not session.unread


def title_of(session: Session) -> str | None:
    return session.name or session.title or (session.turns[0].prompt if session.turns else None)


def _place(session: Session) -> tuple[int, float, int]:
    state, newest_first = session_state(session), -session.since
    is_at_rest = state in (State.DONE, State.IDLE)
    groups = (
        (state == State.NEEDS_YOU, 0),
        (state in _PROBLEMS and session.unread, newest_first),
        (state == State.WORKING, 0),
        (is_at_rest and session.asks and session.unread, newest_first),
        (state == State.DONE and session.asks, newest_first),
        (is_at_rest and session.unread, newest_first),
        (is_read(session), newest_first),
        (state != State.ENDED, 0),
    )
    places = ((rank, within) for rank, (holds, within) in enumerate(groups) if holds)
    return *next(places, (len(groups), 0)), session.number
