"""What each client's `history` module offers, for totals over all that it ever recorded."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Final, NamedTuple, Protocol

from sidelight.fleet.model import Tokens
from sidelight.sources.lines import Cursor

BLOCK_BYTES = 120 * 1024  # stays in the processor's cache, and below what malloc maps afresh

Block = tuple[bytes, int]  # and how much of it is whole lines

# A response: id, time, model, directory, then the five fields of Tokens. A history holds
# hundreds of thousands, so it is a plain tuple.
Row = tuple[str, float, str, str, int, int, int, int, int]
ID: Final = 0
AT: Final = 1
MODEL: Final = 2
CWD: Final = 3
INPUT: Final = 4
OUTPUT: Final = 5
CACHE_READ: Final = 6
CACHE_WRITE: Final = 7


class Response(NamedTuple):
    id: str
    model: str
    tokens: Tokens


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


def row(response: Response, at: float, cwd: str | None) -> Row:
    id, model, tokens = response
    return (
        id, at, model or "unknown", cwd or "",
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


def json_lines_below(root: Path) -> Iterator[str]:
    """Follows links to directories, which people use to move a project's history, once each."""
    waiting, followed = [str(root)], set()
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    if entry.name.endswith(".jsonl") and entry.is_file():
                        yield entry.path
                    elif entry.is_dir():
                        if entry.is_symlink():
                            if (target := os.path.realpath(entry.path)) in followed:
                                continue
                            followed.add(target)
                        waiting.append(entry.path)
        except OSError:
            continue
