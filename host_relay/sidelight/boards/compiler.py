"""Source to the bytecode that takes the least of a board's heap."""

import hashlib
import subprocess
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from sidelight.boards.constants import with_constants_inlined
from sidelight.boards.names import names_to_shorten, with_short_names
from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import cache_dir

_version = cache(version)


def compile_program(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The same files by path, with a .mpy in place of each .py."""
    modules = {_module(path): content for path, content in files.items() if path.endswith(".py")}
    sources, names = with_constants_inlined(modules), names_to_shorten(modules)

    def compiled(path: str) -> tuple[str, bytes]:
        if not path.endswith(".py"):
            return path, files[path]
        bytecode = _bytecode(path, sources[_module(path)])
        return path.removesuffix(".py") + ".mpy", with_short_names(bytecode, names[_module(path)])

    with ThreadPoolExecutor(4) as pool:
        return dict(pool.map(compiled, files))


def _module(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


@cache
def _bytecode(name: str, source: bytes) -> bytes:
    key = hashlib.sha256(f"{_version('mpy-cross')} {name} ".encode() + source).hexdigest()
    kept = cache_dir() / "mpy" / f"{key[:32]}.mpy"
    with suppress(OSError):
        return kept.read_bytes()
    bytecode = _cross_compile(name, source)
    with suppress(OSError):
        write_atomically(kept, bytecode)
    return bytecode


def _cross_compile(name: str, source: bytes) -> bytes:
    import mpy_cross

    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "module.py"), Path(folder, "module.mpy")
        given.write_bytes(source)
        # Its own file name is all that a traceback needs, and a path would stay in the heap.
        arguments = ("-s", name.rpartition("/")[2], "-o", str(made), str(given))
        compiler = mpy_cross.run(*arguments, stderr=subprocess.PIPE, text=True)
        complaint = compiler.communicate()[1]
        if compiler.returncode:
            raise UserError(f"mpy-cross cannot compile {name}:\n{complaint}")
        return made.read_bytes()
