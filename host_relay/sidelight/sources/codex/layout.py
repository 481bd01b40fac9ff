"""Where Codex keeps its rollouts, and which thread each one is."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from sidelight.sources.codex.records import RECORD, Payload
from sidelight.sources.history import json_lines_below
from sidelight.sources.lines import LONGEST_LINE
from sidelight.sources.records import Unreadable, decode

FOLDERS = ("sessions", "archived_sessions")
_NAME = re.compile(r"rollout-.*([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl")


def files_in(config_dir: Path) -> Iterator[str]:
    for folder in FOLDERS:
        yield from json_lines_below(config_dir / folder)


def thread_of(path: Path) -> str | None:
    """By its name or, if it was renamed, by its first line."""
    if named := _NAME.fullmatch(path.name):
        return named[1]
    try:
        head = read_head(path)
    except (OSError, Unreadable):
        return None
    return head.id if head else None


def has_head(path: Path) -> bool:
    try:
        return read_head(path) is not None
    except (OSError, Unreadable):
        return False


def read_head(path: Path) -> Payload | None:
    """Its session_meta, or None while the first line is unfinished."""
    with path.open("rb") as file:
        while (line := file.readline(LONGEST_LINE)).isspace():
            continue
    if not line.endswith(b"\n") and len(line) < LONGEST_LINE:
        return None
    record = decode(RECORD, line)
    if record.type != "session_meta" or not record.payload.id:
        raise Unreadable("The first line is not a session_meta.")
    return record.payload


def find_relative(rollout: Path, thread: str) -> Path | None:
    """Another thread's rollout in the same config directory."""
    home = next((each.parent for each in rollout.parents if each.name in FOLDERS), None)
    for file in files_in(home) if home else ():  # not Paths, which would be slow for thousands
        name = file.rpartition(os.sep)[2]
        if (thread in name or not name.startswith("rollout-")) and thread_of(Path(file)) == thread:
            return Path(file)
    return None


def is_subagent(head: Payload) -> bool:
    return bool(head.parent_thread_id) or (
        isinstance(head.source, dict) and "subagent" in head.source
    )


def parent_of(head: Payload) -> str | None:
    match head.source:
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
            return parent
    return head.parent_thread_id
