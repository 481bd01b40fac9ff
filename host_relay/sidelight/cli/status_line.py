"""sidelight status --line"""

import time

from sidelight.api.client import RelayGone, find_relay
from sidelight.errors import UserError

_PATIENCE_SECONDS = 1.0  # a prompt is waiting


def fetch_line() -> str:
    """What is wrong is said in the line, since a status bar shows nothing else."""
    try:
        relay = find_relay()
        return str(relay.get("/v1/watch/line", _PATIENCE_SECONDS)) if relay else _from_files()
    except RelayGone:
        return "? Relay not answering"
    except (UserError, OSError):
        return "? Run sidelight doctor"


def _from_files() -> str:
    from sidelight.content.snapshot import Snapshot
    from sidelight.content.status_line import status_line
    from sidelight.live.once import read_fleet
    from sidelight.settings.store import load_settings

    now = time.time()
    fleet = read_fleet(load_settings(), now, everything=False)
    snapshot = Snapshot(now=now, sessions=fleet.sessions, unreadable=fleet.warnings)
    return f"{status_line(snapshot)} · relay off"
