"""A slot's entry point: what cannot wait for the second or so that the app takes to load."""

import gc
import sys
import time

import vfs

import sidelight_fw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOUNT = "/s"  # short, since the heap keeps each module's path
_LOADING_GARBAGE_BYTES = 2048
_FOLDER, _FILE = 0x4000, 0x8000
_ENOENT = 2


class _ImportFiles:
    """The slot as `import` sees it, with `stat` answered from the name alone.

    An import looks for a folder, a .py and a .mpy before it opens one, and littlefs takes about
    10 ms for each look. A module that is missing raises OSError in place of ImportError.
    """

    def __init__(self, slot: str) -> None:
        self._slot = slot
        self._suffix = __file__[__file__.rfind(".") :]

    def mount(self, *_: object) -> None:
        pass

    umount = mount

    def stat(self, path: str) -> "tuple[int, ...]":
        if path == "/sidelight_layouts" or path[path.rfind("/") :] in ("/shapes", "/drivers"):
            return (_FOLDER,) * 10
        if path.rfind("/") and path.endswith(self._suffix):  # within a package
            return (_FILE,) * 10
        raise OSError(_ENOENT)

    def open(self, path: str, mode: str) -> "Any":
        return open(self._slot + path, mode)


def main(slot: str) -> None:
    started = time.ticks_ms()
    search_path = sys.path[:]
    vfs.mount(_ImportFiles(slot), _MOUNT)
    # Most built-in modules are searched for on flash first, so its folders leave the path.
    sys.path[:] = [_MOUNT] + [folder for folder in search_path if folder not in (slot, "", "/lib")]
    package: Any = sidelight_fw
    package.__path__ = _MOUNT + "/sidelight_fw"
    try:
        _load_app(slot)(slot, started)
    finally:  # for the REPL
        sys.path[:] = search_path
        vfs.umount(_MOUNT)


def _load_app(slot: str) -> "Any":
    _prepare(slot)
    # Collecting often while the code loads packs it tightly, and leaves one large gap above it.
    gc.threshold(_LOADING_GARBAGE_BYTES)
    from sidelight_fw.links import open_radio

    open_radio()  # it needs memory that the heap would take as it grows
    from sidelight_fw.app import main

    return main


def _prepare(slot: str) -> None:
    import machine

    from sidelight_fw import storage
    from sidelight_fw.drivers.pins import hold_levels

    board = storage.load(slot + "/board.json")
    if board["mcu"] != "esp32c3":  # which stops at the usual 160 MHz
        machine.freq(240_000_000)
    hold_levels(board)
