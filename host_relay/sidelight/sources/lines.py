"""Reading a growing file of JSON lines by byte offset."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from sidelight.sources.records import Unreadable

LONGEST_LINE = 16 * 1024 * 1024
_MARK_BYTES = 256


FileState = tuple[float, int]  # a file's time and size


def state_of(path: Path | str) -> FileState | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (thousands are polled, and making a Path is slower)
    except OSError:
        return None
    return status.st_mtime, status.st_size


def listing(directory: Path | str) -> list[os.DirEntry[str]]:
    """Empty if it cannot be listed."""
    try:
        with os.scandir(directory) as entries:
            return list(entries)
    except OSError:
        return []


def read_whole(path: Path) -> bytes:
    """A file that is one record, with a line's limit. Raises OSError or Unreadable."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size > LONGEST_LINE:
            raise Unreadable("The file is too large.")
        return file.read(size)


class Cursor(Struct, array_like=True):
    """How far a file has been read."""

    offset: int = 0
    mark: int = 0  # a checksum of what lies just before, to notice a file that was replaced

    def resume(self, file: BinaryIO) -> bool:
        """Seek to where reading stopped. False if the file must be read afresh."""
        intact = os.fstat(file.fileno()).st_size >= self.offset and self._mark(file) == self.mark
        if not intact:
            self.offset = self.mark = 0
            file.seek(0)
        return intact

    def lines(self, file: BinaryIO, budget: float = float("inf")) -> Iterator[bytes | None]:
        """Whole lines, up to about `budget` bytes. None stands for one that is too long."""
        stop = self.offset + budget
        while self.offset < stop:
            line = file.readline(LONGEST_LINE)
            length = len(line)
            while len(line) == LONGEST_LINE and not line.endswith(b"\n"):
                line = file.readline(LONGEST_LINE)
                length += len(line)
            if not line.endswith(b"\n"):
                break  # still being written
            self.offset += length
            yield line if length == len(line) else None
        self.mark = self._mark(file)

    def _mark(self, file: BinaryIO) -> int:
        start = file.seek(max(0, self.offset - _MARK_BYTES))
        return zlib.crc32(file.read(self.offset - start))
