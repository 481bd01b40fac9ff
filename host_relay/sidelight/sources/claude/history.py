"""Every response in Claude Code's transcripts."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct, field

from sidelight.sources.claude.spend import Usage, responses
from sidelight.sources.history import BUFFER_BYTES, Reading, Row, json_lines_below, row, stamp_of
from sidelight.sources.lines import Cursor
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


def files(directory: Path) -> Iterator[str]:
    return json_lines_below(directory / "projects")


def file_of(directory: Path, changed: Path) -> str | None:
    ours = changed.suffix == ".jsonl" and changed.is_relative_to(directory / "projects")
    return str(changed) if ours else None


def read(file: str, bookmark: bytes | None) -> Reading:
    place = msgspec.msgpack.decode(bookmark, type=_Bookmark) if bookmark else _Bookmark()
    rows: dict[str, Row] = {}
    skipped = 0
    with Path(file).open("rb", BUFFER_BYTES) as stream:
        afresh = not place.cursor.resume(stream)
        if afresh:
            place = _Bookmark()
        for text in place.cursor.lines(stream):
            if text is None:
                skipped += 1
                continue
            if place.cwd and text.find(_FROM_THE_USER, 0, _OPENING_BYTES) >= 0:
                continue
            try:
                line = decode(_LINE, text)
            except Unreadable:
                skipped += not text.isspace()
                continue
            place.cwd = place.cwd or line.cwd or ""
            message = line.message
            if line.type != "assistant" or not isinstance(message, _Message) or not message.usage:
                continue
            at = place.at = unix_time(line.timestamp) or place.at or stamp(file).modified
            for id, model, t in responses(message.id or line.uuid, message.model, message.usage):
                if id not in rows or t.output >= rows[id][5]:
                    rows[id] = row(id, at, model, place.cwd, t)
    return Reading(afresh, list(rows.values()), msgspec.msgpack.encode(place), skipped)
