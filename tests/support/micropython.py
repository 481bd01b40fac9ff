"""Finding a real MicroPython 1.29, or getting conda-forge's build."""

import asyncio
import os
import sys
from pathlib import Path

import pytest
from filelock import FileLock

CACHE = Path(__file__).parents[2] / ".cache"


def find_or_install():
    if chosen := os.environ.get("SIDELIGHT_MICROPYTHON"):
        assert Path(chosen).is_file(), f"SIDELIGHT_MICROPYTHON names {chosen}, which is no file"
        return Path(chosen)
    if sys.platform == "win32":
        pytest.skip("MicroPython's unix port has no Windows build")
    prefix = CACHE / "micropython"
    finished = prefix / "installed"
    CACHE.mkdir(exist_ok=True)
    with FileLock(CACHE / "micropython.lock"):  # other xdist workers wait here
        if not finished.exists():
            _install(prefix)
            finished.touch()
    return prefix / "bin" / "micropython"


def _install(prefix):
    from rattler.exceptions import SolverError

    from scripts.conda_install import install

    try:
        asyncio.run(install(prefix, "micropython 1.29.*"))
    except SolverError as error:
        if sys.platform == "linux":
            raise
        pytest.skip(f"conda-forge has no MicroPython 1.29 for this machine: {error}")
