"""Hooks and files fail apart, and the deck says which is missing."""

import time
from collections.abc import Mapping

from sidelight.fleet.model import State
from sidelight.live.reader import Reader
from sidelight.live.store import FleetStore

_GRACE_SECONDS = 10.0  # either may be the first to tell of a turn


def source_warning(store: FleetStore, readers: Mapping[str, Reader], since: float) -> str | None:
    """Judged by the turns after `since`, as hooks can be installed and yet never run."""
    for reader in readers.values():
        if reader.is_stuck:
            return f"{reader.client.title}'s folder does not answer"
    now = time.time()
    for session in store.fleet.sessions.values():
        if session.machine or session.state == State.ENDED:
            continue
        turns = [turn for turn in session.turns[-2:] if since < turn.started]
        if not turns or now - turns[0].started < _GRACE_SECONDS:
            continue
        if not readers[session.client].diagnostics.hooks:
            return f"No hooks from {session.client_name}"
        if not session.files_seen:
            return f"No files from {session.client_name}"
    return None
