"""Hearing from the system which files have changed."""

import platform
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

# Documented, and unlike `watch` it lets the step vary.
from watchfiles._rust_notify import RustNotify

from sidelight.sources.places import is_within

_GATHER_MS = 50
_STEP_MS = 25
# watchfiles wakes at every step, which would be a fifth of an idle relay's work.
_QUIET_AFTER_MS, _QUIET_STEP_MS = 15_000, 200
_POLL_MS = 300


def changed_files(
    roots: list[Path], stop: threading.Event, on_ready: Callable[[], object]
) -> Iterator[set[Path]]:
    """Blocks until `stop` is set. `on_ready` hears when no further change can be missed."""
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
            yield {Path(name) for _, name in changes}
