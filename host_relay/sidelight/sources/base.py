"""What the relay needs from a client. Sources are synchronous and own no thread or clock."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from sidelight.fleet.events import Event

log = logging.getLogger(__name__)

_FAULTS_LOGGED = 20


class BadHook(Exception):
    """A hook body that is not what its client sends."""


class Diagnostics(Struct, kw_only=True):
    """Counts for `doctor`. Holds no prompt or path."""

    hooks: int = 0
    last_hook_at: float | None = None
    refused_hooks: int = 0
    files: int = 0
    unreadable_files: int = 0
    replaced_files: int = 0
    unreadable_records: int = 0
    oversized_records: int = 0
    unknown_records: int = 0
    faults: int = 0  # errors of our own

    def note_hook(self, now: float) -> None:
        self.hooks += 1
        self.last_hook_at = now

    def refuse_hook(self, cause: Exception) -> BadHook:
        self.refused_hooks += 1
        return BadHook(str(cause))

    def note_fault(self) -> None:
        """Call it while handling the exception."""
        self.faults += 1
        if self.faults <= _FAULTS_LOGGED:
            log.exception("Skipped something that could not be understood")

    def guarding(
        self, batches: Iterator[list[Event]], but: tuple[type[Exception], ...] = ()
    ) -> Iterator[list[Event]]:
        """What we trip over in one session's files must not hide the other sessions."""
        try:
            yield from batches
        except but:
            raise
        except Exception:
            self.note_fault()


class Source(Protocol):
    """One client, over all of its config directories.

    The iterators yield a batch after every few milliseconds of work, and the relay may call any
    other method between two batches.
    """

    diagnostics: Diagnostics

    @property
    def awaits_answer(self) -> bool:
        """Whether only `poll` can notice the answer to a request that is open now."""

    def roots(self) -> list[Path]:
        """Directories to watch, with all below them. They need not exist."""

    def scan(self, now: float, since: float) -> Iterator[list[Event]]:
        """Catch up on live sessions, then on those written after `since`. Safe to repeat."""

    def changed(self, path: Path, now: float) -> Iterator[list[Event]]:
        """Read what is new at a path below one of the roots."""

    def poll(self, now: float) -> Iterator[list[Event]]:
        """Notice what no file change tells, such as a dead process. Called every second."""

    def hook(self, body: bytes, now: float) -> list[Event]:
        """Translate one hook or status-line body, or raise BadHook."""

    def forget(self, session: str) -> None:
        """Free what is held for a session key that has left the fleet."""
