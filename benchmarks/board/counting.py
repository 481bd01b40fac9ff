"""Runs in MicroPython for firmware_speed.py: the whole firmware, from a real littlefs.

Each flash read and each write to the display's bus puts one letter on standard error.
"""

# ruff: noqa: PTH123 (MicroPython has no pathlib)

import json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BLOCK, _BLOCKS = 4096, 512
_BLOCK_COUNT, _BLOCK_SIZE = 4, 5  # operations of `ioctl`
_SLOT = "sidelight/a"
_vfs = __import__("vfs")
_count = sys.stderr.write


class _Flash:
    def __init__(self, mode: str) -> None:
        self.file: Any = open("flash.bin", mode)  # noqa: SIM115

    def readblocks(self, block: int, buffer: bytearray, offset: int) -> None:
        _count("r")
        self.file.seek(block * _BLOCK + offset)
        self.file.readinto(buffer)

    def writeblocks(self, block: int, buffer: bytearray, offset: int) -> None:
        self.file.seek(block * _BLOCK + offset)
        self.file.write(buffer)

    def ioctl(self, operation: int, _: int) -> int:
        return {_BLOCK_COUNT: _BLOCKS, _BLOCK_SIZE: _BLOCK}.get(operation, 0)


def install() -> None:
    """Copy in the files that job.json lists."""
    flash = _Flash("w+b")
    for _ in range(_BLOCKS):
        flash.file.write(b"\xff" * _BLOCK)
    _vfs.VfsLfs2.mkfs(flash)
    files = _vfs.VfsLfs2(flash)
    with open("job.json") as job:
        folders, names = json.load(job)
    for folder in ["sidelight", _SLOT] + [_SLOT + "/" + folder for folder in folders]:
        files.mkdir(folder)
    for name in names:
        with open(name, "rb") as source, files.open(_SLOT + "/" + name, "wb") as copy:
            copy.write(source.read())
    flash.file.close()


def main() -> None:
    machine: Any = __import__("no_wires")
    machine.SPI.write = lambda *_: _count("w")
    files = _vfs.VfsLfs2(_Flash("r+b"))
    _vfs.umount("/")
    _vfs.mount(files, "/")
    sys.path[:] = [_SLOT]
    __import__("sidelight_fw.start").start.main(_SLOT)
