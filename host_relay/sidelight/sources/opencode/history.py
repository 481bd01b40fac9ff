"""Every response in OpenCode's databases and in its older JSON files."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from sidelight.sources.history import Reading, Row, Stamp, row, stamp_of
from sidelight.sources.opencode import database, json_files
from sidelight.sources.opencode.database import Database, text_in
from sidelight.sources.opencode.v1.records import MESSAGE, Message
from sidelight.sources.opencode.v2.records import CHARGE, Charge
from sidelight.sources.records import Unreadable, decode
from sidelight.sources.session import DEEPEST

_ROWS_AT_ONCE = 5000
_EARLIEST = 3 * 86400.0  # Windows has no local time for the start of 1970
_LATE_MILLIS = 60_000  # a row is stamped before it is committed, and clocks get set back
_NEWEST_FILES = 3  # of a session's messages, those that may still change


class _Session(NamedTuple):
    root: str
    cwd: str
    created: float


class _Place(Struct, array_like=True):
    """How far one table has been read."""

    last_row: int = 0
    updated: float = 0  # rows change in place
    checksum: tuple[int, float] = (0, 0)  # of the rows up to the last, to notice one deleted


class _Bookmark(Struct):
    places: dict[str, _Place] = {}
    is_partial: bool = False  # going on from it must not go over the earlier rows again


def files(directory: Path) -> Iterator[str]:
    """Of the JSON files, each session's folder of messages counts as one."""
    yield from map(str, database.databases(directory))
    messages = directory / json_files.FOLDER / "message"
    yield from (str(messages / name) for name in json_files.names_in(messages) if "." not in name)


def file_of(directory: Path, changed: Path) -> str | None:
    path = database.database_of(directory, changed)
    return str(path) if path else None


def stamp(file: str) -> Stamp:
    path, stamps = Path(file), [stamp_of(file)]
    if path.is_dir():
        others = [path / name for name in json_files.names_in(path)[-_NEWEST_FILES:]]
    else:
        others = [database.files_of(path)[1]]
    for other in others:
        with suppress(OSError):
            stamps.append(stamp_of(str(other)))
    signature = " ".join(stamp.signature for stamp in stamps)
    return Stamp(max(stamp.modified for stamp in stamps), stamps[0].size, signature)


def read(file: str, bookmark: bytes | None) -> Reading:
    if Path(file).is_dir():
        return _read_folder(Path(file))
    mark = msgspec.msgpack.decode(bookmark, type=_Bookmark) if bookmark else _Bookmark()
    try:
        with database.reading(Path(file)) as db:
            db.execute("BEGIN")  # one snapshot for all the queries
            return _read_database(db, mark)
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _read_database(db: Database, mark: _Bookmark) -> Reading:
    tables = {"message": "1"} if db.has_v1 else {}
    if db.has_v2:
        tables["session_message"] = f"type IN ('assistant', 'compaction') AND {db.not_copied}"
    afresh = not mark.is_partial and any(
        table not in tables or _checksum(db, table, 0, place.last_row) != place.checksum
        for table, place in mark.places.items()
    )
    places = {} if afresh else mark.places
    sessions: dict[str, _Session] = {}
    rows, skipped, more = [], 0, False
    for table, condition in tables.items():
        place = places.setdefault(table, _Place())
        first = place.last_row
        new, place.last_row = db.execute(
            f"""SELECT count(*), coalesce(max(rowid), ?1) FROM
            (SELECT rowid FROM {table} WHERE rowid > ?1 ORDER BY rowid LIMIT {_ROWS_AT_ONCE})""",
            [first],
        ).fetchone()
        more |= new == _ROWS_AT_ONCE
        select = f"SELECT rowid, id, session_id, CAST(data AS TEXT) FROM {table} WHERE {condition}"
        query, values = f"{select} AND rowid > ?1 AND rowid <= ?2", [first, place.last_row]
        if not mark.is_partial:
            query += f" UNION ALL {select} AND rowid <= ?1 AND time_updated >= ?3"
            values.append(place.updated - _LATE_MILLIS)
            (updated,) = db.execute(f"SELECT max(time_updated + 0) FROM {table}").fetchone()
            place.updated = min(updated or 0, time.time() * 1000)
        for number, id, session_id, data in db.execute(query, values):
            session = _session_in(db, text_in(session_id), sessions)
            try:
                message = decode(MESSAGE, data or b"") if table == "message" else None
                rows += _rows(text_in(id), message or decode(CHARGE, data or b""), session)
            except Unreadable:
                skipped += number > first
        count, total = _checksum(db, table, first, place.last_row)
        place.checksum = place.checksum[0] + count, place.checksum[1] + total
    return Reading(afresh, rows, msgspec.msgpack.encode(_Bookmark(places, more)), skipped, more)


def _checksum(db: Database, table: str, after: int, last: int) -> tuple[int, float]:
    """Of ids, whose ends are random: a retried response's time changes."""
    query = f"""SELECT count(*), total(unicode(substr(id, -1)) * 128 + unicode(substr(id, -2))
        + unicode(substr(id, -3)) * 16384) FROM {table} WHERE rowid > ? AND rowid <= ?"""
    count, total = db.execute(query, [after, last]).fetchone()
    return count, total


def _session_in(db: Database, id: str, known: dict[str, _Session], depth: int = 0) -> _Session:
    if id not in known:
        known[id] = _Session(id, "", 0)
        for table in db.session_tables:
            query = f"SELECT parent_id, directory, time_created + 0 FROM {table} WHERE id = ?"
            for parent, cwd, created in db.execute(query, [id]).fetchall():
                above = parent and depth < DEEPEST
                root = _session_in(db, text_in(parent), known, depth + 1).root if above else id
                known[id] = _Session(root, text_in(cwd), created or 0)
    return known[id]


def _read_folder(folder: Path) -> Reading:
    session, rows, skipped = _session_beside(folder.parents[1], folder.name), [], 0
    for id, data in json_files.records_in(folder):
        try:
            rows += _rows(id, decode(MESSAGE, data or b""), session)
        except Unreadable:
            skipped += 1
    return Reading(True, rows, b"", skipped)


def _session_beside(storage: Path, id: str, depth: int = 0) -> _Session:
    for project in json_files.names_in(storage / "session"):
        _, data = json_files.record_at(storage / "session" / project / f"{id}.json")
        if data:
            with suppress(Unreadable):
                info = decode(json_files.INFO, data)
                parent = info.parent_id if depth < DEEPEST else None
                root = _session_beside(storage, parent, depth + 1).root if parent else id
                return _Session(root, info.directory or "", info.time.created)
    return _Session(id, "", 0)


def _rows(id: str, message: Message | Charge, session: _Session) -> list[Row]:
    """None for a message older than its session: a fork copies messages under new ids."""
    response, created = message.response(id), message.time.created
    if response is None or created < session.created:
        return []
    return [row(response, max(created / 1000, _EARLIEST), session.cwd, session.root)]
