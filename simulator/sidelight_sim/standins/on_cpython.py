"""Starts a simulated board in CPython, with an `import` that finds only what a board has."""

import builtins
import errno
import hashlib
import importlib
import importlib.util
import io
import json
import os
import sys
import traceback
from contextlib import suppress
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any

from sidelight_sim.standins import core
from sidelight_sim.standins.repl import Repl

# The parts of the standard library that MicroPython has too.
_LIBRARY = {
    "array": "array",
    "binascii": "a2b_base64 b2a_base64 crc32 hexlify unhexlify",
    "collections": "OrderedDict deque namedtuple",
    "errno": "EACCES EAGAIN EALREADY EBADF ECONNABORTED ECONNREFUSED ECONNRESET EEXIST "
    "EHOSTUNREACH EINPROGRESS EINVAL EIO EISDIR ENOBUFS ENODEV ENOENT ENOMEM ENOTCONN EPERM "
    "ETIMEDOUT errorcode",
    "heapq": "heapify heappop heappush",
    "math": "acos asin atan atan2 ceil copysign cos degrees e exp fabs floor fmod inf isclose "
    "isfinite isinf isnan log log10 log2 nan pi pow radians sin sqrt tan tau trunc",
    "random": "choice getrandbits randint random randrange seed uniform",
    "re": "compile match search sub",
    "struct": "calcsize pack pack_into unpack unpack_from",
}
_MISSING_BUILTINS = (
    "FileNotFoundError",
    "PermissionError",
    "TimeoutError",
    "ascii",
    "format",
    "vars",
)
_STAND_INS = ("framebuf", "neopixel", "socket", "bluetooth", "cryptolib", "network")
_mounts: dict[str, Any] = {}  # file systems written in Python, by their folders


class _Port:
    def __init__(self) -> None:
        self.source, self.sink = sys.stdin.buffer, sys.stdout.buffer
        self.flush = self.sink.flush

    def pause(self) -> int:
        """CPython's speed says nothing about a board's, so the simulator charges flat rates."""
        return 0

    def resume(self) -> None:
        pass

    def report_heap(self) -> None:
        """There is none to look at; `bytearray` reports on itself instead."""

    def write_traceback(self, error: BaseException) -> None:
        """In MicroPython's words, which mpremote reads."""
        lines = ["Traceback (most recent call last):"]
        for frame, number in traceback.walk_tb(error.__traceback__):
            if not os.path.isabs(file := frame.f_code.co_filename):
                lines.append(f'  File "{file}", line {number}, in {frame.f_code.co_name}')
        code = error.args[0] if isinstance(error, OSError) and error.args else None
        if isinstance(code, int) and code in errno.errorcode:
            lines.append(f"OSError: [Errno {code}] {errno.errorcode[code]}")
        else:
            lines.append(f"{type(error).__name__}: {error}")
        self.sink.write("\n".join([*lines, ""]).encode(errors="replace"))

    def open(self, path: str, mode: str = "r") -> Any:
        files, path = _mounted(path)
        if files:
            return files.open(path, mode)
        place = core.board.locate(path).decode()
        return open(place, mode) if "b" in mode else open(place, mode, encoding="utf-8", newline="")


class _Watched(type):
    def __call__(cls, *arguments: Any) -> bytearray:
        buffer = bytearray(*arguments)
        if len(buffer) > 4096:
            core.board.saw_buffer(len(buffer))
        return buffer

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, bytearray)


class _Importer:
    def __init__(self) -> None:
        self.modules: dict[str, Any] = {}
        self._path = ["", "/lib"]
        self.builtins = {
            **{
                name: value
                for name, value in vars(builtins).items()
                if name not in _MISSING_BUILTINS
            },
            "__import__": self.import_,
            "bytearray": _Watched("bytearray", (), {}),
            "open": core.port.open,
            "print": core.board_print,
        }
        self._built_in = _library() | core.built_in_modules(self._path, self.modules)

    def import_(
        self, name: str, names: Any = None, _: Any = None, wanted: Any = (), level: int = 0
    ) -> Any:
        if level:
            name = importlib.util.resolve_name("." * level + name, names["__package__"])
        module = self._module(name)
        for part in wanted or ():
            if isinstance(module, ModuleType) and not hasattr(module, part) and part != "*":
                self._module(f"{name}.{part}")
        return module if wanted else self._module(name.partition(".")[0])

    def _module(self, name: str) -> Any:
        if name in self.modules:
            return self.modules[name]
        if name in self._built_in:
            return self._built_in[name]
        parent_name, _, child = name.rpartition(".")
        parent = self._module(parent_name) if parent_name else None
        if name in self.modules:  # its package imported it
            return self.modules[name]
        folders = self._path if not parent else [getattr(parent, "__path__", "?")]
        for folder in folders:
            if module := self._load(name, f"{folder}/{child}" if folder else child):
                if parent:
                    setattr(parent, child, module)
                return module
        if name in _STAND_INS:
            self._built_in[name] = importlib.import_module(f"sidelight_sim.standins.{name}")
            vars(self._built_in[name])["__import__"] = self.import_  # for the board's `machine`
            return self._built_in[name]
        raise ImportError(f"no module named '{name}'")

    def _load(self, name: str, stem: str) -> ModuleType | None:
        is_package = _exists(stem + "/")
        path = stem + ("/__init__.py" if is_package else ".py")
        if not is_package and not _exists(path):
            if _exists(stem + ".mpy"):
                raise ImportError(f"{stem}.mpy needs real MicroPython")
            return None
        module = self.modules[name] = ModuleType(name)
        vars(module).update(__builtins__=self.builtins, __file__=path)
        module.__package__ = name if is_package else name.rpartition(".")[0]
        if is_package:
            vars(module)["__path__"] = stem
        if _exists(path):
            try:
                with core.port.open(path, "rb") as file:
                    exec(compile(file.read(), path, "exec"), vars(module))
            except BaseException:
                del self.modules[name]
                raise
        return module


class _Hash:
    def __init__(self, name: str, data: bytes = b"") -> None:
        hasher = hashlib.new(name, data, usedforsecurity=False)
        self.update, self.digest = hasher.update, hasher.digest


def _library() -> dict[str, Any]:
    def dumps(value: object, separators: tuple[str, str] | None = None) -> str:
        return json.dumps(value, separators=separators, ensure_ascii=False)

    modules: dict[str, Any] = {
        name: SimpleNamespace(**{part: getattr(__import__(name), part) for part in parts.split()})
        for name, parts in _LIBRARY.items()
    }
    return modules | {
        "gc": SimpleNamespace(
            collect=lambda: None,
            threshold=lambda *_: None,
            mem_alloc=lambda: 0,
            mem_free=lambda: core.board.heap_bytes() + core.board.idf_largest(),
        ),
        "vfs": SimpleNamespace(
            mount=lambda files, at: _mounts.update({at: files}), umount=_mounts.pop
        ),
        "hashlib": SimpleNamespace(**{n: partial(_Hash, n) for n in ("md5", "sha1", "sha256")}),
        "io": SimpleNamespace(
            # MicroPython takes a number as the room to reserve.
            BytesIO=lambda start=b"": io.BytesIO(b"" if isinstance(start, int) else start),
            StringIO=io.StringIO,
        ),
        "json": SimpleNamespace(
            dumps=dumps,
            dump=lambda value, file, separators=None: file.write(dumps(value, separators)),
            loads=lambda text: json.loads(bytes(text) if isinstance(text, memoryview) else text),
            load=lambda file: json.load(file),
        ),
    }


def _mounted(path: str) -> tuple[Any, str]:
    """The file system that is mounted there, if any, and the path within it."""
    for folder, files in _mounts.items():
        if path.startswith(folder + "/"):
            return files, path.removeprefix(folder)
    return None, path


def _exists(path: str) -> bool:
    """A trailing slash asks for a folder."""
    try:
        files, inner = _mounted(path.rstrip("/"))
        return bool((files or core.board).stat(inner)[0] & 0x4000) == path.endswith("/")
    except OSError:
        return False


def main() -> None:
    core.port = _Port()
    with suppress(BrokenPipeError):
        names = {"__name__": "__main__", "__builtins__": _Importer().builtins}
        core.boot(names)
        Repl(core, names).run()


if __name__ == "__main__":
    main()
