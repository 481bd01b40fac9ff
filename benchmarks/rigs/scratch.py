"""Keeping a benchmark away from the user's own clients, settings and relay."""

import os
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from benchmarks.rows import Row

_BELOW_HOME = {
    "HOME": "",
    "USERPROFILE": "",
    "CLAUDE_CONFIG_DIR": "claude",
    "CODEX_HOME": "codex",
    "XDG_CONFIG_HOME": "config",
    "XDG_DATA_HOME": "data",
    "SIDELIGHT_HOME": "sidelight",
}


@contextmanager
def scratch_home() -> Iterator[Path]:
    """For this process and those that it starts. Each client's directory bears its name."""
    with tempfile.TemporaryDirectory(prefix="sl-") as name:
        home = Path(name).resolve()
        variables = {key: str(home / each) for key, each in _BELOW_HOME.items()}
        for bus in ("SYSTEM", "SESSION"):  # no real Bluetooth or notifications
            variables[f"DBUS_{bus}_BUS_ADDRESS"] = f"unix:path={home}/no-bus"
        with patch.dict(os.environ, variables):
            yield home


def run_benchmark(name: str, quick: bool) -> list[Row]:
    """One that breaks becomes a row, so that the others still run."""
    try:
        with scratch_home():
            return list(import_module(f"benchmarks.{name}").measure(quick))
    except Exception as error:
        traceback.print_exc()
        return [Row(name, f"failed with {type(error).__name__}", met=False)]
