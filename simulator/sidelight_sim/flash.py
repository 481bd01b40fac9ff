"""The board's file system: a folder of the host that no path leads out of."""

import errno
import posixpath
from collections.abc import Callable
from pathlib import Path

_ROM = "/.rom/"  # the stand-ins, as if frozen into the interpreter
_SECONDS_PER_NAME = 2.5e-3  # of a path: littlefs reads the log of each folder on the way


class Flash:
    """`spend` is given the time that each look-up takes."""

    def __init__(self, root: Path, rom: Path | None, spend: Callable[[float], None]) -> None:
        self.root = root
        self.folder = "/"
        self._rom, self._spend = rom, spend

    def absolute(self, path: str) -> str:
        if "\\" in path or ":" in path or "\0" in path:  # which mean more to some hosts
            raise OSError(errno.EINVAL, path)
        return "/" + posixpath.normpath(posixpath.join(self.folder, path)).lstrip("/")

    def locate(self, path: str) -> Path:
        path = self.absolute(path)
        self._spend(path.count("/") * _SECONDS_PER_NAME)
        return self.root / path[1:]

    def locate_for_import(self, path: str) -> Path:
        if self._rom and self.absolute(path).startswith(_ROM):
            return self._rom / self.absolute(path).removeprefix(_ROM)
        return self.locate(path)
