"""What each client's `history` module offers, for totals over all that it ever recorded."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Final, NamedTuple, Protocol

from sidelight.fleet.model import Billing, Tokens
from sidelight.sources.lines import Cursor

BLOCK_BYTES = 120 * 1024  # stays in the processor's cache, and below what malloc maps afresh

Block = tuple[bytes, int]  # and how much of it is whole lines

# A response: id, time, model, directory, session, billing, then the five fields of Tokens.
# There are hundreds of thousands, so it is a plain tuple. The history file stores these as JSON.
Row = tuple[str, float, str, str, str, Billing | None, int, int, int, int, int]
ID: Final = 0
AT: Final = 1
MODEL: Final = 2
CWD: Final = 3
SESSION: Final = 4
BILLING: Final = 5
INPUT: Final = 6
OUTPUT: Final = 7
CACHE_READ: Final = 8
CACHE_WRITE: Final = 9


class Place(NamedTuple):
    """One of a client's directories."""

    client: str
    directory: Path


class Response(NamedTuple):
    id: str
    model: str
    tokens: Tokens
    billing: Billing | None = None


class Stamp(NamedTuple):
    modified: float
    size: int
    signature: str  # changes whenever the file does


class Reading(NamedTuple):
    afresh: bool  # what was read of this file before no longer holds
    rows: list[Row]  # of those that share an id, the last with the most output counts
    bookmark: bytes  # where to go on from
    skipped: int = 0  # records that could not be understood
    more: bool = False  # it stopped early, to bound its memory


class History(Protocol):
    def files(self, directory: Path) -> Iterator[str]:
        """The files below a config directory that record responses."""

    def file_of(self, directory: Path, changed: Path) -> str | None:
        """Which of those files, existing or not, a changed path bears on."""

    def stamp(self, file: str) -> Stamp:
        """Raises OSError."""

    def read(self, file: str, bookmark: bytes | None) -> Reading:
        """What is new since the bookmark. Raises OSError."""


def looks_unique(id: str) -> bool:
    """Some gateways give responses a constant or a small counter as their id."""
    return len(id) >= 16 or id.startswith(("msg_", "resp_"))


def row(response: Response, at: float, cwd: str | None, session: str) -> Row:
    """`session` is the id of the session as a whole, also for a subagent's response."""
    id, model, tokens, billing = response
    return (
        id, at, model or "unknown", cwd or "", session, billing,
        tokens.input, tokens.output, tokens.cache_read, tokens.cache_write, tokens.cache_write_1h,
    )  # fmt: skip


def stamp_of(file: str) -> Stamp:
    stat = os.stat(file)  # noqa: PTH116  (thousands of Paths would double the time of a sweep)
    return Stamp(
        stat.st_mtime, stat.st_size, f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    )


def blocks(cursor: Cursor, file: BinaryIO) -> Iterator[Block | None]:
    """Like `cursor.lines`, but many at a time, for a reader that skips most of them."""
    while True:
        data = file.read(BLOCK_BYTES)
        size = data.rfind(b"\n") + 1
        cursor.offset += size
        file.seek(cursor.offset)
        if size:
            yield data, size
            continue
        lines = list(cursor.lines(file, budget=1))  # a long line, or the end; this sets the mark
        if not lines:
            return
        yield (lines[0], len(lines[0])) if lines[0] else None


def json_lines_below(root: Path, endings: tuple[str, ...] = (".jsonl",)) -> Iterator[str]:
    """Follows links to directories, which people use to move a project's history, once each."""
    waiting, followed = [str(root)], set()
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    if entry.name.endswith(endings) and entry.is_file():
                        yield entry.path
                    elif entry.is_dir():
                        if entry.is_symlink():
                            if (target := os.path.realpath(entry.path)) in followed:
                                continue
                            followed.add(target)
                        waiting.append(entry.path)
        except OSError:
            continue
