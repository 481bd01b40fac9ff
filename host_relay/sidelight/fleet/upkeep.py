"""What a client does beside the conversation: advisor calls and compactions."""

from sidelight.fleet.events import Advised, Compaction
from sidelight.fleet.model import Session
from sidelight.fleet.thread import NEVER

_SAME_COMPACTION_SECONDS = 5.0


class Upkeep:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._advice: dict[str, bool] = {}  # whether each call has been answered
        self._compacted_at = NEVER

    def advise(self, event: Advised) -> None:
        self._advice[event.id] = event.done or self._advice.get(event.id, False)
        session = self._session
        session.advisor_calls, session.advisor_busy = len(self._advice), not self._advice[event.id]
        session.advisor_at = max(session.advisor_at or NEVER, event.at)

    def compact(self, event: Compaction) -> bool:
        """Whether one has just been completed."""
        news = event.at > self._compacted_at + (_SAME_COMPACTION_SECONDS if event.done else 0)
        self._session.compacting = news and not event.done
        if news and event.done:
            self._compacted_at = event.at
            self._session.compactions += 1
        return news and event.done
