"""The price list of genai-prices, without its import: a child process exports it, once."""

import re
import sys
import threading
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from sidelight.paths import cache_dir
from sidelight.usage.tariff import Tariff

if TYPE_CHECKING:
    from subprocess import Popen

VERSION = 1
_EXPORT_SECONDS = 60


class Rule(Struct, array_like=True, gc=False):
    """A test of a lower-case model name."""

    kind: str
    text: str = ""
    parts: "tuple[Rule, ...]" = ()

    def accepts(self, name: str) -> bool:
        match self.kind:
            case "equals":
                return name == self.text
            case "starts_with":
                return name.startswith(self.text)
            case "ends_with":
                return name.endswith(self.text)
            case "contains":
                return self.text in name
            case "regex":
                return re.search(self.text, name) is not None
        return (all if self.kind == "and_" else any)(part.accepts(name) for part in self.parts)


class Maker(Struct, array_like=True):
    rule: Rule
    models: msgspec.Raw  # of Models; decoded only for the makers in use


Models = list[tuple[Rule, Tariff]]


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
        self._makers: list[Maker] | None = None
        self._export: Popen[bytes] | None = None

    @property
    def failed(self) -> bool:
        return self._makers == []

    def prepare(self) -> None:
        """Start the export now if it will be needed, so that it runs beside other work."""
        with self._lock:
            self._start()

    def load(self) -> list[Maker]:
        """Waits for the export, the first time after an installation."""
        with self._lock:
            self._start()
            if self._makers is None:
                self._makers = self._finish()
            return self._makers

    def find(self, name: str) -> Tariff | None:
        maker = next((each for each in self.load() if each.rule.accepts(name)), None)
        models = msgspec.msgpack.decode(maker.models, type=Models) if maker else []
        for spelling in (name, re.sub(r"-(20\d\d)(\d\d)(\d\d)\b", r"-\1-\2-\3", name)):
            for rule, tariff in models:
                if rule.accepts(spelling):
                    return tariff or None
        return None

    def close(self) -> None:
        """Finish an export that nothing came to need, so that no child is left behind."""
        with self._lock:
            if self._export:
                self._makers = self._finish()

    def _start(self) -> None:
        if self._makers is not None or self._export:
            return
        with suppress(OSError):
            self._makers = _unpacked(_cache_file().read_bytes())
        if self._makers is None:
            import subprocess

            # -P: a module in the user's working directory must not be taken for ours.
            command = [sys.executable, "-P", "-m", "sidelight.usage.export"]
            with suppress(OSError):
                self._export = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )

    def _finish(self) -> list[Maker]:
        from subprocess import TimeoutExpired

        from sidelight.files import write_atomically

        export, self._export = self._export, None
        if export is None:
            return []
        with export:
            try:
                packed = export.communicate(timeout=_EXPORT_SECONDS)[0]
            except TimeoutExpired:
                export.kill()
                return []
        makers = _unpacked(packed)
        if makers:
            with suppress(OSError):
                write_atomically(_cache_file(), packed)
        return makers or []


def pack(makers: list[Maker]) -> bytes:
    # Compressed for the checksum, so that a damaged file never passes for other prices.
    return zlib.compress(msgspec.msgpack.encode((edition(), makers)), 1)


def _unpacked(packed: bytes) -> list[Maker] | None:
    try:
        made_for, makers = msgspec.msgpack.decode(
            zlib.decompress(packed), type=tuple[str, list[Maker]]
        )
    except (zlib.error, msgspec.DecodeError):
        return None
    return makers if made_for == edition() else None


def _cache_file() -> Path:
    return cache_dir() / "prices.bin"
