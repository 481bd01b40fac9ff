"""Every response in OpenCode's database."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from sidelight.sources.history import Reading, Stamp, row, stamp_of
from sidelight.sources.opencode import database
from sidelight.sources.opencode.records import MESSAGE
from sidelight.sources.opencode.spend import response
from sidelight.sources.records import Unreadable, decode

_ROWS_AT_ONCE = 5000
_EARLIEST = 3 * 86400.0  # Windows has no local time for the start of 1970
_LATE_MILLIS = 60_000  # a row is stamped before it is committed, and clocks get set back
_MESSAGES = """
    SELECT message.rowid, CAST(message.id AS TEXT), CAST(data AS TEXT),
        CAST(directory AS TEXT), CAST(session.time_created AS REAL)
    FROM message LEFT JOIN session ON session.id = session_id
    WHERE message.rowid <= ? AND (message.rowid > ? OR message.time_updated >= ?)"""


class _Bookmark(Struct, array_like=True):
    last_row: int = 0
    updated: float = 0  # rows change in place
    checksum: tuple[int, float] = (0, 0)  # of the rows up to the last, to notice one deleted


def files(directory: Path) -> Iterator[str]:
    yield str(directory / database.NAME)


def file_of(directory: Path, changed: Path) -> str | None:
    if not changed.name.startswith(database.NAME):
        return None
    path = directory / database.NAME
    return str(path) if changed in database.files_of(path) else None


def stamp(file: str) -> Stamp:
    main = log = stamp_of(file)
    with suppress(OSError):
        log = stamp_of(str(database.files_of(Path(file))[1]))
    return Stamp(max(main.modified, log.modified), main.size, f"{main.signature} {log.signature}")


def read(file: str, bookmark: bytes | None) -> Reading:
    place = msgspec.msgpack.decode(bookmark, type=_Bookmark) if bookmark else _Bookmark()
    try:
        with database.reading(Path(file)) as db:
            db.execute("BEGIN")  # one snapshot for all the queries
            return _read(db, place)
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _read(db: sqlite3.Connection, place: _Bookmark) -> Reading:
    afresh = _checksum(db, place.last_row) != place.checksum
    if afresh:
        place = _Bookmark()
    new, last_row = db.execute(
        """SELECT count(*), coalesce(max(rowid), ?) FROM
        (SELECT rowid FROM message WHERE rowid > ? ORDER BY rowid LIMIT ?)""",
        (place.last_row, place.last_row, _ROWS_AT_ONCE),
    ).fetchone()
    rows, skipped = [], 0
    wanted = (last_row, place.last_row, place.updated - _LATE_MILLIS)
    for number, id, data, cwd, session_created in db.execute(_MESSAGES, wanted):
        try:
            message = decode(MESSAGE, data or b"")
        except Unreadable:
            skipped += number > place.last_row
            continue
        if spent := response(database.text_in(id), message, session_created or 0):
            at = max(message.time.created / 1000, _EARLIEST)
            rows.append(row(spent, at, database.text_in(cwd), ""))
    (updated,) = db.execute("SELECT max(CAST(time_updated AS REAL)) FROM message").fetchone()
    place = _Bookmark(last_row, min(updated or 0, time.time() * 1000), _checksum(db, last_row))
    return Reading(afresh, rows, msgspec.msgpack.encode(place), skipped, new == _ROWS_AT_ONCE)


def _checksum(db: sqlite3.Connection, last_row: int) -> tuple[int, float]:
    query = "SELECT count(*), total(time_created % 1000003) FROM message WHERE rowid <= ?"
    count, total = db.execute(query, [last_row]).fetchone()
    return count, total
