"""sessions/<pid>.json, which each running Claude Code keeps about itself."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from sidelight.sources.lines import read_whole
from sidelight.sources.processes import is_alive
from sidelight.sources.records import Millis, Unreadable, decode

_QUESTIONS = ("input needed", "goal proposal")
# Dialogs that are not about the tool call under way.
_ABOUT = {
    "sandbox request": "Network access from the sandbox",
    "worker request": "A teammate's request",
    "goal proposal": "A proposed goal",
}


class Entry(msgspec.Struct, rename="camel", frozen=True):
    pid: int
    session_id: str
    cwd: str | None = None
    proc_start: Any = None
    pid_domain: Any = None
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
    def is_local(self) -> bool:
        """A container's pid means nothing here, so its absence proves no crash."""
        domain = str(self.pid_domain)
        return "pid:[" not in domain or domain.endswith(_own_pid_namespace())

    @property
    def doing(self) -> Literal["busy", "idle", "permission", "question"] | None:
        if self.status == "waiting" and self.waiting_for != "dialog open":
            return "question" if self.waiting_for in _QUESTIONS else "permission"
        if self.status in ("idle", "shell"):  # background shells are followed as jobs
            return "idle"
        return "busy" if self.status == "busy" else None

    @property
    def about(self) -> str:
        return _ABOUT.get(self.waiting_for or "", "") if self.status == "waiting" else ""


_ENTRY = msgspec.json.Decoder(Entry)


def entries(config_dir: Path) -> Iterator[tuple[Path, Entry | None]]:
    """None for one that is being rewritten. The .key files beside them are never opened."""
    for path in (config_dir / "sessions").glob("*.json"):
        yield path, read_entry(path)


def read_entry(path: Path) -> Entry | None:
    try:
        return decode(_ENTRY, read_whole(path))
    except (OSError, Unreadable):
        return None


@cache
def _own_pid_namespace() -> str:
    try:
        return str(Path("/proc/self/ns/pid").readlink())
    except OSError:
        return "none"
