"""The lock that Codex holds on each open thread. A process that is killed leaves its file."""

import os
import sys
from pathlib import Path

from sidelight.sources.codex.layout import home_of
from sidelight.sources.codex.session import CodexSession


def was_abandoned(session: CodexSession, rollout: Path) -> bool:
    """Only Linux lists its locks, and trying one could make Codex fail to take it."""
    if sys.platform != "linux" or not (home := home_of(rollout)):
        return False
    try:
        inode = (home / "thread-writer-locks" / f"{session.id}.lock").stat().st_ino
        locks = Path("/proc/locks").read_text()
    except OSError:
        return False
    # Another machine that shares the folder has its own locks, and as a rule its own projects.
    return f":{inode} " not in locks and os.path.isdir(session.cwd or "")  # noqa: PTH112
