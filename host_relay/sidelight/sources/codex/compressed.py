"""Rollouts that Codex has packed with Zstandard, which it can do after a week without a write."""

import sys
from collections.abc import Callable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from sidelight.fleet.events import Event
from sidelight.sources.base import Diagnostics
from sidelight.sources.lines import Cursor
from sidelight.sources.tail import Tail

SUFFIX = ".zst"


def all_lines(path: Path) -> Iterator[bytes | None]:
    """Like `Cursor.lines`, for a whole rollout of either kind. Raises OSError."""
    if path.suffix != SUFFIX:
        with path.open("rb") as file:
            yield from Cursor().lines(file)
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with BufferedReader(zstd.ZstdFile(path)) as unpacked:
            yield from Cursor().lines(unpacked)
    except (zstd.ZstdError, EOFError) as error:
        raise OSError("it is damaged, or cut short") from error


def tail_for(path: Path) -> type[Tail]:
    return _CompressedTail if path.suffix == SUFFIX else Tail


class _CompressedTail(Tail):
    """Such a file never grows, and cannot be entered in the middle, so it is read once."""

    def __init__(
        self, path: Path, translate: Callable[[bytes], list[Event]], diagnostics: Diagnostics
    ) -> None:
        super().__init__(path, translate, diagnostics)
        self._cursor = _Stream(rest=all_lines(path))


class _Stream(Cursor, kw_only=True):
    rest: Iterator[bytes | None]
    error: OSError | None = None

    def resume(self, file: BinaryIO) -> bool:
        if self.error:
            raise self.error
        return True

    def lines(self, file: BinaryIO, budget: float = float("inf")) -> Iterator[bytes | None]:
        try:
            for line in self.rest:
                yield line
                budget -= len(line or b"")
                if budget <= 0:
                    return
        except OSError as error:
            self.error = error
            raise
