"""What each client's `archive` module offers: whole past sessions, replayed for history."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from sidelight.fleet.events import Event
from sidelight.sources.base import Diagnostics
from sidelight.sources.history import stamp_of
from sidelight.sources.tail import Tail


class Recording(NamedTuple):
    """One session with its subagents, as its client stored it."""

    id: str
    modified: float
    size: int
    signature: str  # changes whenever it does
    files: tuple[str, ...]


class Archive(Protocol):
    def recordings(self, directory: Path) -> Iterator[Recording]:
        """Quick: it parses as little as it can. May raise OSError."""

    def events(self, recording: Recording) -> Iterator[Event]:
        """From its files alone. May raise OSError.

        `RequestClosed` with a call's id tells when that call began to run.
        """


def recordings_of(files_by_session: dict[str, list[str]]) -> Iterator[Recording]:
    for id, files in files_by_session.items():
        with suppress(OSError):  # deleted meanwhile
            stamps = [stamp_of(file) for file in files]
            signature = zlib.crc32(" ".join(stamp.signature for stamp in stamps).encode())
            modified, size = max(s.modified for s in stamps), sum(s.size for s in stamps)
            yield Recording(id, modified, size, f"{size} {signature}", tuple(files))


def replayed(
    path: Path,
    translate: Callable[[bytes], list[Event]],
    tail: type[Tail] = Tail,
    is_main: bool = False,
) -> Iterable[Event]:
    """A file's events, without the lines that cannot be understood. May raise OSError."""
    diagnostics, found = Diagnostics(), 0
    reader = tail(path, translate, diagnostics)
    for events in reader.read():
        found += len(events)
        yield from events
    if diagnostics.unreadable_files and path.exists():
        raise OSError(f"{path} cannot be opened")
    if is_main and not found and not reader.understood:
        raise OSError(f"{path} is in an unknown form")
