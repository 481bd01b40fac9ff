"""Every response in Codex's rollouts."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct, field

from sidelight.sources.codex.compressed import SUFFIX, all_lines
from sidelight.sources.codex.layout import FOLDERS, READABLE, files_in, is_rollout
from sidelight.sources.codex.records import RECORD
from sidelight.sources.codex.spend import MARKS, Meter
from sidelight.sources.history import BLOCK_BYTES, Reading, row, stamp_of
from sidelight.sources.lines import Cursor
from sidelight.sources.places import is_within
from sidelight.sources.records import Unreadable, decode, unix_time

_MARKED = re.compile(b"|".join(map(re.escape, MARKS)))

files, stamp = files_in, stamp_of


class _Bookmark(Struct, array_like=True):
    meter: Meter
    cursor: Cursor = field(default_factory=Cursor)
    at: float | None = None


def file_of(directory: Path, changed: Path) -> str | None:
    ours = is_within(changed, directory) and any(is_within(changed, directory / f) for f in FOLDERS)
    return str(changed) if ours and is_rollout(str(changed)) else None


def read(file: str, bookmark: bytes | None) -> Reading:
    path = Path(file)
    if not file.endswith(READABLE):
        raise OSError("it is in a form that Sidelight does not know")
    rows, skipped = [], 0
    is_packed = path.suffix == SUFFIX
    with path.open("rb", BLOCK_BYTES) as stream:
        place = msgspec.msgpack.decode(bookmark, type=_Bookmark) if bookmark else None
        afresh = is_packed or not (place and place.cursor.offset and place.cursor.resume(stream))
        if afresh or place is None:
            place = _Bookmark(Meter.of(path))
        for text in all_lines(path) if is_packed else place.cursor.lines(stream):
            if text is None:
                skipped += 1
            elif _MARKED.search(text):
                try:
                    record = decode(RECORD, text)
                except Unreadable:
                    skipped += 1
                    continue
                place.at = unix_time(record.timestamp) or place.at or stamp(file).modified
                if spent := place.meter.read(record, path):
                    rows.append(row(spent, place.at, place.meter.cwd, place.meter.session))
    return Reading(afresh, rows, msgspec.msgpack.encode(place), skipped)
