"""Turning the optimiser's short names back in what a board prints."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from sidelight.files import write_atomically
from sidelight.paths import cache_dir

_FRAME = re.compile(r'File "(\w+)", line')
_SHORT_NAME = re.compile(r"\$\d+(?P<of_class>(?=' object| object|' has no))?")


class NameTable(msgspec.Struct):
    """The names that each short name stands for."""

    by_file: dict[str, dict[str, list[str]]] = {}  # a traceback has a module's last name only
    classes: dict[str, list[str]] = {}


def save_names(build: str, table: NameTable) -> None:
    """Kept by build, since a board may run an older one than this Sidelight would install."""
    with suppress(OSError):
        if not (path := _path(build)).exists():
            write_atomically(path, msgspec.json.encode(table))


class NameRestorer:
    """Takes one board's output in order. With no table for its build, it changes nothing."""

    def __init__(self, build: str) -> None:
        self._file = ""
        self._table = NameTable()
        with suppress(OSError, ValueError, msgspec.DecodeError):
            self._table = msgspec.json.decode(_path(build).read_bytes(), type=NameTable)

    def restore(self, text: str) -> str:
        return "\n".join(map(self._restore_line, text.split("\n")))

    def _restore_line(self, line: str) -> str:
        if frame := _FRAME.search(line):
            self._file = frame[1]
        return _SHORT_NAME.sub(self._true_name, line)

    def _true_name(self, found: re.Match[str]) -> str:
        files = self._table.by_file
        if found["of_class"] is not None:
            tables = [self._table.classes]
        else:
            tables = [files[self._file]] if self._file in files else list(files.values())
        names = sorted({name for table in tables for name in table.get(found[0], ())})
        return " or ".join(names) or found[0]


def _path(build: str) -> Path:
    # The build is the board's word, so it must not be able to name another folder.
    return cache_dir() / "names" / (re.sub(r"\W", "", build)[:40] + ".json")
