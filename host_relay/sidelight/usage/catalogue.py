"""The price lists of genai-prices.

Importing that package takes a quarter of a second and 26 MB, so a child process turns its lists
into tables, once for each installation.
"""

import threading
import zlib
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sidelight.paths import cache_dir
from sidelight.programs import python_command
from sidelight.usage.tariff import Tiers

if TYPE_CHECKING:
    from subprocess import Popen

VERSION = 2
_EXPORT_SECONDS = 60


PriceList = dict[str, Tiers]  # by a model's key
MAKERS = ""  # in place of a seller: each model at its own maker's price
_Packed = dict[str, msgspec.Raw]  # by seller; a list is decoded only when it is needed


def edition() -> str:
    """Changes when the installed genai-prices does."""
    spec = find_spec("genai_prices")
    if spec is None or spec.origin is None:
        return f"{VERSION}-absent"
    data = Path(spec.origin).with_name("data.py").stat()
    return f"{VERSION}-{data.st_size}-{data.st_mtime_ns}"


class Catalogue:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lists: _Packed | None = None
        self._export: Popen[bytes] | None = None

    @property
    def failed(self) -> bool:
        return self._lists == {}

    def prepare(self) -> None:
        """Start the export now if it will be needed, so that it runs beside other work."""
        with self._lock:
            self._start()

    def load(self) -> _Packed:
        """Waits for the export, the first time after an installation."""
        with self._lock:
            self._start()
            if self._lists is None:
                self._lists = self._finish()
            return self._lists

    def find(self, sellers: Iterable[str], keys: Iterable[str]) -> Tiers | None:
        """From the first of the sellers that lists the model."""
        for seller in sellers:
            if packed := self.load().get(seller):
                listed = msgspec.msgpack.decode(packed, type=_Packed)
                if key := next((key for key in keys if key in listed), None):
                    return msgspec.msgpack.decode(listed[key], type=Tiers)
        return None

    def close(self) -> None:
        """Finish an export that nothing came to need, so that no child is left behind."""
        with self._lock:
            if self._export:
                self._lists = self._finish()

    def _start(self) -> None:
        if self._lists is not None or self._export:
            return
        with suppress(OSError):
            self._lists = _unpacked(_cache_file().read_bytes())
        if self._lists is None:
            import subprocess

            with suppress(OSError):
                self._export = subprocess.Popen(
                    python_command("sidelight.usage.export"),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )

    def _finish(self) -> _Packed:
        from subprocess import TimeoutExpired

        from sidelight.files import write_atomically

        export, self._export = self._export, None
        if export is None:
            return {}
        with export:
            try:
                packed = export.communicate(timeout=_EXPORT_SECONDS)[0]
            except TimeoutExpired:
                export.kill()
                return {}
        lists = _unpacked(packed)
        if lists:
            with suppress(OSError):
                write_atomically(_cache_file(), packed)
        return lists or {}


def pack(lists: dict[str, PriceList]) -> bytes:
    # Compressed for the checksum, so that a damaged file never passes for other prices.
    return zlib.compress(msgspec.msgpack.encode((edition(), lists)), 1)


def _unpacked(packed: bytes) -> _Packed | None:
    try:
        made_for, lists = msgspec.msgpack.decode(zlib.decompress(packed), type=tuple[str, _Packed])
    except (zlib.error, msgspec.DecodeError):
        return None
    return lists if made_for == edition() else None


def _cache_file() -> Path:
    return cache_dir() / "prices.bin"
