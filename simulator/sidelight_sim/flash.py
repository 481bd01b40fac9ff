"""The board's file system: a folder of the host that no path leads out of."""

import errno
import posixpath
from pathlib import Path

_ROM = "/.rom/"  # the stand-ins, as if frozen into the interpreter


class Flash:
    def __init__(self, root: Path, rom: Path | None) -> None:
        self.root = root
        self.folder = "/"
        self._rom = rom

    def absolute(self, path: str) -> str:
        if "\\" in path or ":" in path or "\0" in path:  # which mean more to some hosts
            raise OSError(errno.EINVAL, path)
        return "/" + posixpath.normpath(posixpath.join(self.folder, path)).lstrip("/")

    def locate(self, path: str) -> Path:
        return self.root / self.absolute(path)[1:]

    def locate_for_import(self, path: str) -> Path:
        if self._rom and self.absolute(path).startswith(_ROM):
            return self._rom / self.absolute(path).removeprefix(_ROM)
        return self.locate(path)
