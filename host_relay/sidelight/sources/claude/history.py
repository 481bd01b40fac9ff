"""Every response in Claude Code's transcripts."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct, field

from sidelight.sources.claude.side_calls import SIDE_CALLS_FILE, SideCalls
from sidelight.sources.claude.spend import (
    SYNTHETIC,
    ModelCost,
    ResponseIds,
    Usage,
    advisor_calls,
)
from sidelight.sources.history import Block, Reading, Row, blocks, json_lines_below, row, stamp_of
from sidelight.sources.lines import Cursor
from sidelight.sources.places import is_within
from sidelight.sources.records import Dollars, Unreadable, decode, unix_time

# Most bytes are tool results, which say so early. Quoted in a string, this has backslashes.
_FROM_THE_USER = b'"message":{"role":"user"'
_OPENING_BYTES = 600
_ENDINGS = (".jsonl", SIDE_CALLS_FILE)

stamp = stamp_of


class _Message(Struct, gc=False):
    id: str | None = None
    model: str = ""
    stop_reason: str | None = None
    usage: Usage | None = None


class _Line(Struct, gc=False, rename="camel"):
    type: str = ""
    uuid: str = ""
    timestamp: str | None = None
    cwd: str | None = None
    session_id: str | None = None
    request_id: str | None = None
    message: _Message | str | None = None
    cost_usd: Dollars | None = field(default=None, name="costUSD")  # old clients
    model_usage: dict[str, ModelCost] | None = None
    has_unknown_model_cost: bool = False  # then it has guessed at a price


class _Bookmark(Struct, array_like=True):
    cursor: Cursor = field(default_factory=Cursor)
    cwd: str = ""  # the first, since a session's shell wanders
    session: str = ""
    at: float | None = None
    ids: ResponseIds = field(default_factory=ResponseIds)
    side_calls: SideCalls = field(default_factory=SideCalls)


_LINE = msgspec.json.Decoder(_Line)
_USER_LINE = _Line("user")  # stands for one that was not decoded


@cache
def projects_of(directory: Path) -> Path:
    """Resolved, because some file watchers report real paths."""
    return Path(os.path.realpath(directory / "projects"))


def files(directory: Path) -> Iterator[str]:
    return json_lines_below(projects_of(directory), _ENDINGS)


def file_of(directory: Path, changed: Path) -> str | None:
    ours = changed.name.endswith(_ENDINGS) and is_within(changed, projects_of(directory))
    return str(changed) if ours else None


def session_of(file: str) -> str | None:
    """None for a subagent of the old layout, which only its lines tie to a session."""
    *folders, name = file.encode(errors="replace").decode().split(os.sep)  # noqa: PTH206 (speed)
    if "subagents" in folders[-4:]:
        return folders[-2 - folders[::-1].index("subagents")]
    return None if name.startswith("agent-") else name.removesuffix(".jsonl")


def read(file: str, bookmark: bytes | None) -> Reading:
    place = msgspec.msgpack.decode(bookmark, type=_Bookmark) if bookmark else _Bookmark()
    reader = _read_side_calls if file.endswith(SIDE_CALLS_FILE) else _read_transcript
    with open(file, "rb") as stream:  # noqa: PTH123
        afresh = not place.cursor.resume(stream)
        if afresh:
            place = _Bookmark()
        reused = len(place.ids.reused)
        rows, skipped = reader(file, stream, place)
        if len(place.ids.reused) > reused:  # the first response with such an id was trusted
            afresh, place = True, _Bookmark(ids=ResponseIds(place.ids.reused))
            stream.seek(0)
            rows, skipped = reader(file, stream, place)
    return Reading(afresh, rows, msgspec.msgpack.encode(place), skipped)


def _read_transcript(file: str, stream: BinaryIO, place: _Bookmark) -> tuple[list[Row], int]:
    fullest: dict[str, tuple[_Line, str, Usage]] = {}
    charged: dict[str, ModelCost] = {}
    skipped, ids = 0, place.ids
    for block in blocks(place.cursor, stream):
        lines, unreadable = _decoded(block, every_line=not place.cwd)
        skipped += unreadable
        for line in lines:
            if not place.cwd:
                place.cwd = line.cwd or ""
                place.session = session_of(file) or line.session_id or place.session
            message = line.message
            if line.type == "user":
                ids.user_spoke = True
            elif line.type == "assistant" and type(message) is _Message and message.usage:
                usage = message.usage
                id = ids.of(
                    message.id,
                    line.uuid,
                    line.timestamp,
                    line.request_id,
                    message.stop_reason,
                    usage,
                )
                rival = fullest.get(id)
                if not rival or (usage.output_tokens or 0) >= (rival[2].output_tokens or 0):
                    fullest[id] = line, message.model, usage
            elif line.model_usage and not line.has_unknown_model_cost:
                charged = line.model_usage
    rows: list[Row] = []
    cwd, session = place.cwd, place.session
    for id, (line, model, usage) in fullest.items():
        at = place.at = unix_time(line.timestamp) or place.at or stamp(file).modified
        if model != SYNTHETIC:
            billing = usage.billing(line.cost_usd)
            rows.append((id, at, model or "unknown", cwd, session, billing, *usage.counts()))
        if usage.iterations:
            rows += [row(call, at, cwd, session) for call in advisor_calls(id, usage)]
    if at_end := place.at:
        rows += [row(c.response(session, m), at_end, cwd, session) for m, c in charged.items()]
    return rows, skipped


def _read_side_calls(file: str, stream: BinaryIO, place: _Bookmark) -> tuple[list[Row], int]:
    rows, skipped = [], 0
    for text in place.cursor.lines(stream):
        try:
            if call := place.side_calls.read(text or b""):
                rows.append(row(*call, session_of(file) or ""))
        except Unreadable:
            skipped += not (text and text.isspace())
    return rows, skipped


def _decoded(block: Block | None, every_line: bool) -> tuple[list[_Line], int]:
    """Its lines, and how many were unreadable. A first `usage` spends most of its time here."""
    if block is None:
        return [], 1
    data, size = block
    find, view, decode_view = data.find, memoryview(data), _LINE.decode
    lines, unreadable, end = [], 0, 0
    while end < size:
        start, end = end, find(b"\n", end) + 1
        if not every_line and 0 <= find(_FROM_THE_USER, start, start + _OPENING_BYTES) < end:
            lines.append(_USER_LINE)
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
