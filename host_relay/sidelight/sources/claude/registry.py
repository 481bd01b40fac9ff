"""sessions/<pid>.json, which each running Claude Code keeps about itself."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec

from sidelight.sources.lines import read_whole
from sidelight.sources.processes import is_alive
from sidelight.sources.records import Millis, Unreadable, decode


class Entry(msgspec.Struct, rename="camel", frozen=True):
    pid: int
    session_id: str
    cwd: str | None = None
    proc_start: Any = None
    started_at: Millis | None = None
    status_updated_at: Millis | None = None
    status: str | None = None
    waiting_for: str | None = None
    name: str | None = None
    name_source: str | None = None
    entrypoint: str | None = None

    @property
    def alive(self) -> bool:
        started = self.started_at / 1000 if self.started_at else None
        return is_alive(self.pid, started, str(self.proc_start))

    @property
    def doing(self) -> Literal["busy", "idle", "permission", "question"] | None:
        if self.status == "waiting" and self.waiting_for != "dialog open":
            return "question" if self.waiting_for == "input needed" else "permission"
        if self.status in ("idle", "shell"):  # a background shell is not the agent's work
            return "idle"
        return "busy" if self.status == "busy" else None


_ENTRY = msgspec.json.Decoder(Entry)


def entries(config_dir: Path) -> Iterator[tuple[Path, Entry | None]]:
    """None for one that is being rewritten. The .key files beside them are never opened."""
    for path in (config_dir / "sessions").glob("*.json"):
        try:
            yield path, decode(_ENTRY, read_whole(path))
        except (OSError, Unreadable):
            yield path, None
