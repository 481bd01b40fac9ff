"""When a display that could answer requests is asked whether it should."""

from sidelight.frontends.board.screens.page import Context

_SHOWN_FOR_SECONDS = 60.0


class Invitation:
    def __init__(self) -> None:
        self.declined = False
        self._ends_at: float | None = None
        self._known_requests: set[str] = set()

    def is_shown(self, ctx: Context, now: float) -> bool:
        """For a while from the first call. A new request ends it, as it must not hide news."""
        requests = {ask.id for session in ctx.sessions.values() for ask in session.requests}
        if self._ends_at is None:
            self._ends_at, self._known_requests = now + _SHOWN_FOR_SECONDS, requests
        elif requests - self._known_requests:
            self._ends_at = now
        return not self.declined and now < self._ends_at

    def renew(self) -> None:
        """Ask again, since the question may have gone unseen."""
        self._ends_at = None
