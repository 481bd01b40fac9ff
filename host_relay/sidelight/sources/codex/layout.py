"""Where Codex keeps its rollouts, and which thread each one is.

A thread has one rollout, and one more for each time that it was rewound.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from sidelight.sources.codex.compressed import SUFFIX, all_lines
from sidelight.sources.codex.records import RECORD, Payload
from sidelight.sources.history import json_lines_below
from sidelight.sources.records import Unreadable, decode

FOLDERS = ("sessions", "archived_sessions")
READABLE = (".jsonl", f".jsonl{SUFFIX}")
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_NAME = re.compile(rf"rollout-.*?({_UUID})(?:_({_UUID}))?\.jsonl(?:\.zst)?")
# `.json` is from before Codex recorded tokens or turns.
_NOT_ROLLOUTS = (".tmp", ".lock", ".bak", ".json")

_indexes: dict[Path, dict[str, Path | None]] = {}  # for each config directory, by thread


def files_in(config_dir: Path) -> Iterator[str]:
    """Also rollouts in a form that we cannot read, so that they can be reported."""
    for folder in FOLDERS:
        yield from files_below(config_dir / folder)


def files_below(folder: Path) -> Iterator[str]:
    return (file for file in json_lines_below(folder, ("",)) if is_rollout(file))


def is_rollout(file: str) -> bool:
    name = file.rpartition(os.sep)[2]
    if name.endswith(READABLE):
        return True
    return name.startswith("rollout-") and ".jsonl" in name and not name.endswith(_NOT_ROLLOUTS)


def thread_of(path: Path) -> str | None:
    """By its name or, if it was renamed, by its first line."""
    if named := _NAME.fullmatch(path.name):
        return named[1]
    try:
        head = read_head(path)
    except (OSError, Unreadable):
        return None
    return head.id if head else None


def rewind_of(path: Path) -> str:
    """Empty for a thread's first rollout. The others' ids rise with time."""
    named = _NAME.fullmatch(path.name)
    return (named[2] or "") if named else ""


def has_head(path: Path) -> bool:
    try:
        return read_head(path) is not None
    except (OSError, Unreadable):
        return False


def read_head(path: Path) -> Payload | None:
    """Its session_meta, or None while the first line is unfinished."""
    for line in all_lines(path):
        if line is None or not line.isspace():
            record = decode(RECORD, line or b"")
            if record.type != "session_meta" or not record.payload.id:
                raise Unreadable("The first line is not a session_meta.")
            return record.payload
    return None


def home_of(rollout: Path) -> Path | None:
    return next((folder.parent for folder in rollout.parents if folder.name in FOLDERS), None)


def find_relative(rollout: Path, thread: str) -> Path | None:
    """Another thread's first rollout in the same config directory."""
    if (home := home_of(rollout)) is None:
        return None
    index = _indexes.setdefault(home, {})
    known = index.get(thread)
    if thread not in index or (known and not known.exists()):
        index[thread] = None
        for path in map(Path, files_in(home)):
            if not rewind_of(path) and (found := thread_of(path)):
                index[found] = path
    return index[thread]


def is_subagent(head: Payload) -> bool:
    return bool(head.parent_thread_id) or (
        isinstance(head.source, dict)
        and not head.source.keys().isdisjoint(("subagent", "internal"))
    )


def parent_of(head: Payload) -> str | None:
    match head.source:
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
            return parent
    return head.parent_thread_id
