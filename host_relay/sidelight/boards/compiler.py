"""Source to the bytecode that takes the least of a board's heap."""

import hashlib
import subprocess
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from sidelight.boards.constants import with_constants_inlined
from sidelight.boards.names import with_short_names
from sidelight.boards.tracebacks import save_names
from sidelight.boards.unsupported import refuse_unsupported
from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import cache_dir


@cache
def compiler_version() -> str:
    try:
        return version("mpy-cross")
    except PackageNotFoundError:
        raise UserError(
            "This needs mpy-cross, which has no build for Windows on ARM. Its x64 build runs "
            "there: repeat the `uv tool install` command that you used, adding "
            '`--force --python cpython-3.13-windows-x86_64-none --with "mpy-cross==1.29.*"`.'
        ) from None


def compile_program(
    files: Mapping[str, bytes],
    panel: Mapping[str, bool] | None = None,
    build: str | None = None,
    optimise: bool = True,
) -> dict[str, bytes]:
    """The same files by path, with a .mpy in place of each .py.

    The true names are saved under `build`, for its tracebacks.
    """
    sources = {_module(path): content for path, content in files.items() if path.endswith(".py")}
    if optimise:
        refuse_unsupported(sources)
        sources = with_constants_inlined(sources, panel)
    with ThreadPoolExecutor(4) as pool:
        compiled = dict(zip(sources, pool.map(bytecode, sources, sources.values()), strict=True))
    if optimise:
        compiled, names = with_short_names(sources, compiled)
        if build:
            save_names(build, names)
    return dict(
        (path[:-2] + "mpy", compiled[_module(path)]) if path.endswith(".py") else (path, content)
        for path, content in files.items()
    )


def _module(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


@cache
def bytecode(module: str, source: bytes, *options: str) -> bytes:
    # Its last name is all that a traceback needs, and a board has that in its heap already.
    options = ("-s", module.rpartition(".")[2], *options)
    key = hashlib.sha256(f"{compiler_version()} {options} ".encode() + source).hexdigest()
    kept = cache_dir() / "mpy" / f"{key[:32]}.mpy"
    with suppress(OSError):
        return kept.read_bytes()
    made = _cross_compile(module, source, options)
    with suppress(OSError):
        write_atomically(kept, made)
    return made


def _cross_compile(module: str, source: bytes, options: tuple[str, ...]) -> bytes:
    import mpy_cross

    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "module.py"), Path(folder, "module.mpy")
        given.write_bytes(source)
        arguments = (*options, "-o", str(made), str(given))
        compiler = mpy_cross.run(*arguments, stderr=subprocess.PIPE, text=True)
        complaint = compiler.communicate()[1]
        if compiler.returncode:
            raise UserError(f"mpy-cross cannot compile {module}:\n{complaint}")
        return made.read_bytes()
