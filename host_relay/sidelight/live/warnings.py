"""Hooks and files fail apart, and a display says which is missing."""

import time

from sidelight.fleet.model import State
from sidelight.live.store import FleetStore

_GRACE_SECONDS = 10.0  # either may be the first to tell of a turn


def source_warning(hub: FleetStore) -> str | None:
    """Judged by what was seen, since hooks can be installed and yet never run."""
    now = time.time()
    for session in hub.fleet.sessions.values():
        if session.machine or session.state == State.ENDED:
            continue
        turns = [turn for turn in session.turns[-2:] if hub.started < turn.started]
        if not turns or now - turns[0].started < _GRACE_SECONDS:
            continue
        if not hub.sources[session.client].diagnostics.hooks:
            return f"No hooks from {session.client_name}"
        if not session.files_seen:
            return f"No files from {session.client_name}"
    return None
