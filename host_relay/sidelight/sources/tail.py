"""Following one transcript, and judging whether it is still understood."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from sidelight.fleet.events import Event
from sidelight.sources.base import Diagnostics
from sidelight.sources.lines import Cursor
from sidelight.sources.records import Unreadable

_BATCH_BYTES = 64 * 1024
_LOST_AFTER = 25  # records in a row that mean nothing to us


class UnknownRecord(Exception):
    """A record of a type that we have not met."""


class NotYet(Exception):
    """A translator has done part of some slow work, and wants the same line again."""


class Tail:
    def __init__(
        self, path: Path, translate: Callable[[bytes], list[Event]], diagnostics: Diagnostics
    ) -> None:
        self.path = path
        self.is_midway = False  # a reader has paused between two batches
        self._translate = translate
        self._diagnostics = diagnostics
        self._cursor = Cursor()
        self._lines: deque[bytes | None] = deque()  # read, but not yet translated
        self._useful = False
        self._misses = 0
        self._readable = True
        diagnostics.files += 1

    @property
    def understood(self) -> bool:
        return self._misses < (_LOST_AFTER if self._useful else 1)

    def read(self) -> Iterator[list[Event]]:
        """The file is open only within a batch, so two readers can take turns."""
        while self._lines or self._read_lines():
            self.is_midway = True
            events: list[Event] = []
            with suppress(NotYet):
                while self._lines:
                    events += self._events(self._lines[0])
                    self._lines.popleft()
            yield events
        self.is_midway = False

    def _read_lines(self) -> bool:
        try:
            with self.path.open("rb") as file:
                self._diagnostics.replaced_files += not self._cursor.resume(file)
                self._readable = True
                self._lines += self._cursor.lines(file, _BATCH_BYTES)
        except OSError as error:
            self._diagnostics.unreadable_files += self._readable
            self._misses += self._readable and not isinstance(error, FileNotFoundError)
            self._readable = False
        return bool(self._lines)

    def _events(self, line: bytes | None) -> list[Event]:
        if line is None:
            self._diagnostics.oversized_records += 1
            return []
        if line.isspace():
            return []
        try:
            events = self._translate(line)
        except NotYet:
            raise
        except UnknownRecord:
            self._diagnostics.unknown_records += 1
        except Unreadable:
            self._diagnostics.unreadable_records += 1
        except Exception:
            self._diagnostics.note_fault()
        else:
            if events:
                self._useful, self._misses = True, 0
            return events
        self._misses += 1
        return []
