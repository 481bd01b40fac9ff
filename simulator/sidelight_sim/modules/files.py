"""`os`, on the simulated flash."""

import errno
import os
from pathlib import Path
from types import SimpleNamespace

from sidelight_sim.chip import Chip
from sidelight_sim.modules.system import machine_name

_FOLDER, _FILE = 0x4000, 0x8000
_BLOCK, _BLOCKS = 4096, 512


def status_of(place: Path) -> tuple[int, ...]:
    kind, size = (_FOLDER, 0) if place.is_dir() else (_FILE, place.stat().st_size)
    return (kind, 0, 0, 0, 0, 0, size, 0, 0, 0)


class Os:
    """A board's has no `path`, `makedirs` or `replace`."""

    sep = "/"

    def __init__(self, chip: Chip) -> None:
        self._chip, self._flash = chip, chip.flash

    def stat(self, path: str) -> tuple[int, ...]:
        return status_of(self._flash.locate(path))

    def listdir(self, path: str = "") -> list[str]:
        return sorted(place.name for place in self._flash.locate(path).iterdir())

    def ilistdir(self, path: str = "") -> list[tuple[str, int, int, int]]:
        found = {name: status_of(self._flash.locate(path) / name) for name in self.listdir(path)}
        return [(name, status[0], 0, status[6]) for name, status in found.items()]

    def statvfs(self, path: str) -> tuple[int, ...]:
        places = self._flash.root.rglob("*")
        used = sum(2 if place.is_dir() else place.stat().st_size // _BLOCK + 1 for place in places)
        free = max(0, _BLOCKS - 2 - used)
        return (_BLOCK, _BLOCK, _BLOCKS, free, free, 0, 0, 0, 0, 255)

    def mkdir(self, path: str) -> None:
        self._flash.locate(path).mkdir()

    def remove(self, path: str) -> None:
        """As on littlefs, this takes an empty folder too."""
        place = self._below_root(path)
        (place.rmdir if place.is_dir() else place.unlink)()

    rmdir = remove

    def rename(self, old: str, new: str) -> None:
        self._below_root(old).replace(self._below_root(new))

    def chdir(self, path: str) -> None:
        if not self._flash.locate(path).is_dir():
            raise OSError(errno.ENOENT, path)
        self._flash.folder = self._flash.absolute(path)

    def getcwd(self) -> str:
        return self._flash.folder

    def sync(self) -> None:
        pass

    def urandom(self, count: int) -> bytes:
        return os.urandom(count)

    def uname(self) -> object:
        name = machine_name(self._chip)
        return SimpleNamespace(sysname="esp32", release="1.29.0", version="v1.29.0", machine=name)

    def _below_root(self, path: str) -> Path:
        if self._flash.absolute(path) == "/":
            raise OSError(errno.EINVAL, path)
        return self._flash.locate(path)
