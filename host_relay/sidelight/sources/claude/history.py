"""Every response in Claude Code's transcripts."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct, field

from sidelight.sources.claude.spend import SYNTHETIC, Usage, advisor_calls
from sidelight.sources.history import Block, Reading, Row, blocks, json_lines_below, row, stamp_of
from sidelight.sources.lines import Cursor
from sidelight.sources.places import is_within
from sidelight.sources.records import Unreadable, decode, unix_time

# Most bytes are tool results, which say so early. Quoted in a string, this has backslashes.
_FROM_THE_USER = b'"message":{"role":"user"'
_OPENING_BYTES = 600

stamp = stamp_of


class _Message(Struct, gc=False):
    id: str | None = None
    model: str = ""
    usage: Usage | None = None


class _Line(Struct, gc=False):
    type: str = ""
    uuid: str = ""
    timestamp: str | None = None
    cwd: str | None = None
    message: _Message | str | None = None


class _Bookmark(Struct, array_like=True):
    cursor: Cursor = field(default_factory=Cursor)
    cwd: str = ""  # the first, since a session's shell wanders
    at: float | None = None


_LINE = msgspec.json.Decoder(_Line)


@cache
def projects_of(directory: Path) -> Path:
    """Resolved, because some file watchers report real paths."""
    return Path(os.path.realpath(directory / "projects"))


def files(directory: Path) -> Iterator[str]:
    return json_lines_below(projects_of(directory))


def file_of(directory: Path, changed: Path) -> str | None:
    ours = changed.suffix == ".jsonl" and is_within(changed, projects_of(directory))
    return str(changed) if ours else None


def read(file: str, bookmark: bytes | None) -> Reading:
    place = msgspec.msgpack.decode(bookmark, type=_Bookmark) if bookmark else _Bookmark()
    fullest: dict[str, tuple[_Line, str, Usage]] = {}
    skipped = 0
    with open(file, "rb") as stream:  # noqa: PTH123  (a Path costs as much as the opening)
        afresh = not place.cursor.resume(stream)
        if afresh:
            place = _Bookmark()
        for block in blocks(place.cursor, stream):
            lines, unreadable = _decoded(block, every_line=not place.cwd)
            skipped += unreadable
            for line in lines:
                if not place.cwd:
                    place.cwd = line.cwd or ""
                message = line.message
                if line.type == "assistant" and type(message) is _Message and message.usage:
                    id, usage = message.id or line.uuid, message.usage
                    rival = fullest.get(id)
                    if not rival or (usage.output_tokens or 0) >= (rival[2].output_tokens or 0):
                        fullest[id] = line, message.model, usage
    rows: list[Row] = []
    for id, (line, model, usage) in fullest.items():
        at = place.at = unix_time(line.timestamp) or place.at or stamp(file).modified
        if model != SYNTHETIC:
            rows.append((id, at, model or "unknown", place.cwd, *usage.counts()))
        if usage.iterations:
            rows += [row(each, at, place.cwd) for each in advisor_calls(id, usage)]
    return Reading(afresh, rows, msgspec.msgpack.encode(place), skipped)


def _decoded(block: Block | None, every_line: bool) -> tuple[list[_Line], int]:
    """The lines that may matter, and how many were unreadable. A first `usage` is spent here."""
    if block is None:
        return [], 1
    data, size = block
    find, view, decode_view = data.find, memoryview(data), _LINE.decode
    lines, unreadable, end = [], 0, 0
    while end < size:
        start, end = end, find(b"\n", end) + 1
        if not every_line and 0 <= find(_FROM_THE_USER, start, start + _OPENING_BYTES) < end:
            continue
        try:
            line = decode_view(view[start:end])
        except (msgspec.DecodeError, ValueError, RecursionError):
            try:
                line = decode(_LINE, data[start:end])
            except Unreadable:
                unreadable += not data[start:end].isspace()
                continue
        lines.append(line)
        every_line = every_line and not line.cwd
    return lines, unreadable
