"""Telling the responses that a fork copied from its own. Each version marks them differently."""

import re
from pathlib import Path

from sidelight.sources.claude.records import Record
from sidelight.sources.tail import NotYet

_DISORDER_SECONDS = 1.0
_SLICE_BYTES = 1024 * 1024
_ID = re.compile(rb'"id": ?"([^"\\]{1,200})"')
_OVERLAP_BYTES = 256  # longer than a match, so that none is cut in two


class Origins:
    def __init__(self, session_id: str, transcript: Path) -> None:
        self.origin: str | None = None  # of the latest copy, if it says
        self._own = session_id
        self._transcript = transcript
        self._began: float | None = None
        self._named: dict[str, _Ids] = {}  # the sessions that lines have named

    def note_time(self, record: Record, at: float) -> None:
        """A headless fork has no mark, but queues its prompt before it copies older lines."""
        if self._began is None:
            self._began = at if record.type == "queue-operation" else 0

    def is_copy(self, record: Record, at: float) -> bool:
        """May raise NotYet, while it searches another session's transcript."""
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
        if session_id not in self._named:
            try:
                self._named[session_id] = _Ids(self._transcript.with_stem(session_id))
            except ValueError:  # not a file's name
                return False
        return record.message is not None and self._named[session_id].has(record.message.id)


class _Ids:
    """The ids in a transcript, read only as far as each question needs."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._found: set[bytes] = set()
        self._offset: int | None = 0  # None once it has all been read

    def has(self, id: str) -> bool:
        if id.encode() in self._found or self._offset is None:
            return id.encode() in self._found
        try:
            with self._path.open("rb") as file:
                file.seek(self._offset)
                data = file.read(_SLICE_BYTES + _OVERLAP_BYTES)
        except (OSError, ValueError):
            data = b""
        self._found.update(_ID.findall(data))
        self._offset = self._offset + _SLICE_BYTES if len(data) > _SLICE_BYTES else None
        raise NotYet
