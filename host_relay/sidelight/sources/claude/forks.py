"""Telling the responses that a fork copied from its own. Each version marks them differently."""

from contextlib import suppress
from pathlib import Path

from sidelight.sources.claude import history
from sidelight.sources.claude.records import Record

_DISORDER_SECONDS = 1.0


class Origins:
    def __init__(self, session_id: str, transcript: Path) -> None:
        self.origin: str | None = None  # of the latest copy, if it says
        self._own = session_id
        self._transcript = transcript
        self._began: float | None = None
        self._responses: dict[str, set[str]] = {}  # of the sessions that lines have named

    def note_time(self, record: Record, at: float) -> None:
        """A headless fork has no mark, but queues its prompt before it copies older lines."""
        if self._began is None:
            self._began = at if record.type == "queue-operation" else 0

    def is_copy(self, record: Record, at: float) -> bool:
        marks = (record.forked_from and record.forked_from.session_id, record.request_session_id)
        # These two can also be out of date, so the session that they name must have the response.
        hints = (record.session_id, record.first_session_id)
        origin = next((id for id in marks if id and id != self._own), None) or next(
            (id for id in hints if id and id != self._own and self._has(id, record)), None
        )
        if origin or at < (self._began or 0) - _DISORDER_SECONDS:
            self.origin = origin or self.origin
            return True
        self._began = 0
        return False

    def _has(self, session_id: str, record: Record) -> bool:
        if session_id not in self._responses:
            self._responses[session_id] = set()
            with suppress(OSError, ValueError):
                rows = history.read(str(self._transcript.with_stem(session_id)), None).rows
                self._responses[session_id] = {row[0].partition("@")[0] for row in rows}
        return record.message is not None and record.message.id in self._responses[session_id]
