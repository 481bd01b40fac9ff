"""What the user has done about a session: read, dismissed or muted it."""

from msgspec import Struct

from sidelight.fleet.model import Session, State

_SAME_MOMENT_SECONDS = 2.0  # hooks and files date one event a little apart
_FINISHED = (State.DONE, State.FAILED, State.REFUSED)


class Seen(Struct, frozen=True):
    """The state that the user saw. A mark lasts until the session moves on from it."""

    state: State
    since: float

    @classmethod
    def of(cls, session: Session) -> "Seen":
        done_long_ago = session.state == State.IDLE and session.main.state == "done"
        return cls(State.DONE if done_long_ago else session.state, session.since)

    def covers(self, other: "Seen") -> bool:
        if other.since < self.since - _SAME_MOMENT_SECONDS:  # its files are still being read
            return other.state not in (State.NEEDS_YOU, State.WORKING)
        return self.state == other.state and other.since - self.since < _SAME_MOMENT_SECONDS

    def unless_outdated(self, other: "Seen") -> "Seen | None":
        return None if other.since > self.since and not self.covers(other) else self


class Marks(Struct, omit_defaults=True):
    read: Seen | None = None
    dismissed: Seen | None = None
    muted: bool = False

    def shift(self, seconds: float) -> None:
        self.read = self.read and Seen(self.read.state, self.read.since + seconds)
        self.dismissed = self.dismissed and Seen(
            self.dismissed.state, self.dismissed.since + seconds
        )


def show_marks(session: Session, marks: Marks | None) -> None:
    """Set its `unread`, `dismissed` and `muted`, and drop the marks that it has outlived."""
    current = Seen.of(session)
    if marks and session.state != State.ENDED:
        marks.read = marks.read and marks.read.unless_outdated(current)
        marks.dismissed = marks.dismissed and marks.dismissed.unless_outdated(current)
    read, dismissed = (marks.read, marks.dismissed) if marks else (None, None)
    session.unread = current.state in _FINISHED and not (read and read.covers(current))
    session.dismissed = dismissed is not None and (
        dismissed.covers(current) or session.state == State.ENDED
    )
    session.muted = marks is not None and marks.muted
