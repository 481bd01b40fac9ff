"""Which sessions are listed, in what order, and by what title."""

from collections.abc import Iterable

from sidelight.fleet.model import Session, State

ENDED_LISTED_SECONDS = 10 * 60
_RANK = {State.NEEDS_YOU: 0, State.FAILED: 1, State.REFUSED: 1, State.WORKING: 2, State.DONE: 3}


def by_urgency(sessions: Iterable[Session]) -> list[Session]:
    """Stable within each rank, so that a row moves only when its state does."""
    return sorted(
        sessions,
        key=lambda each: (
            _RANK.get(each.state, 5 if each.state == State.ENDED else 4),
            each.number,
        ),
    )


def is_listed(session: Session, now: float) -> bool:
    return session.state != State.ENDED or now - session.since < ENDED_LISTED_SECONDS


def title_of(session: Session) -> str | None:
    return session.name or session.title or (session.turns[0].prompt if session.turns else None)
