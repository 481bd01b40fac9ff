"""Hearing from the system which files have changed."""

import platform
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from watchfiles import Change
from watchfiles._rust_notify import RustNotify  # documented, and it lets the step vary

from sidelight.sources.places import is_within

_GATHER_MS = 50
_STEP_MS = 25
# watchfiles wakes at every step, which would be a fifth of an idle relay's work.
_QUIET_AFTER_MS, _QUIET_STEP_MS = 15_000, 200
_POLL_MS = 300


def changed_files(
    roots: list[Path], stop: threading.Event, on_ready: Callable[[], object]
) -> Iterator[list[Path]]:
    """Blocks until `stop` is set. `on_ready` hears when no further change can be missed.

    New files come last in each list, so that a flood of them delays no running session.
    """
    in_wsl = "microsoft" in platform.release().lower()
    polls = in_wsl and any(is_within(root, Path("/mnt")) for root in roots)  # Windows' drives
    with RustNotify(list(map(str, roots)), False, polls, _POLL_MS, True, False) as watcher:
        on_ready()
        while True:
            changes = watcher.watch(_GATHER_MS, _STEP_MS, _QUIET_AFTER_MS, stop)
            if changes == "timeout":
                changes = watcher.watch(_GATHER_MS, _QUIET_STEP_MS, 0, stop)
            if isinstance(changes, str):
                return
            added = {name for change, name in changes if change == Change.added}
            names = sorted({name for _, name in changes}, key=lambda name: (name in added, name))
            yield list(map(Path, names))
