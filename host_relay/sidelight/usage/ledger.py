"""Every response of every file in SQLite, with each day's sums kept until one of them changes."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

import msgspec

from sidelight.sources.history import AT, ID, Place, Reading, Row
from sidelight.usage.bundles import (
    Bundle,
    bundled,
    counted_copy,
    hashes_in,
    rows_in,
    sealed,
    unsealed,
)
from sidelight.usage.dates import Period
from sidelight.usage.prices import CATALOGUE, Prices
from sidelight.usage.sums import Sum, sums_of

VERSION = 4  # of the tables, and of what the history modules put in them
KEPT = b"kept:"  # starts the path of what stands in for a directory's deleted files

_TABLES = (
    """CREATE TABLE files (number INTEGER PRIMARY KEY, path BLOB UNIQUE, client TEXT,
        directory BLOB, signature TEXT, bookmark BLOB, skipped INTEGER)""",
    """CREATE TABLE bundles (file INTEGER, day INTEGER, first REAL, last REAL, hashes BLOB,
        rows BLOB, UNIQUE (file, day))""",
    "CREATE INDEX by_day ON bundles (day, first, last)",
    "CREATE TABLE days (start REAL, stop REAL, prices BLOB, sums BLOB, PRIMARY KEY (start, stop))",
)
_OVERLAPPING = """day BETWEEN CAST(:start / 86400 AS INTEGER) AND CAST(:stop / 86400 AS INTEGER)
    AND last >= :start AND first < :stop"""
_SUMS = msgspec.msgpack.Decoder(list[Sum])


class Known(NamedTuple):
    """A file as it was last read."""

    number: int
    signature: str
    client: str
    directory: bytes


class Ledger:
    """Works within the transaction that its caller has opened. Paths are `os.fsencode`d."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self.is_new = database.execute("PRAGMA user_version").fetchone()[0] != VERSION
        if self.is_new:
            for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}"):
                database.execute(statement)
        self._touched: set[int] = set()  # the hashes of responses that came, changed or went

    def files(self, paths: Iterable[bytes] | None) -> dict[bytes, Known]:
        query = "SELECT path, number, signature, client, directory FROM files"
        rows: Iterable[tuple[bytes, int, str, str, bytes]]
        if paths is None:
            rows = self._db.execute(query)
        else:
            rows = (row for p in paths for row in self._db.execute(f"{query} WHERE path = ?", [p]))
        return {row[0]: Known._make(row[1:]) for row in rows}

    def bookmark(self, file: Known) -> bytes:
        query = "SELECT bookmark FROM files WHERE number = ?"
        return unsealed(self._db.execute(query, [file.number]).fetchone()[0])

    def rows_as_json(self, file: Known) -> dict[int, str]:
        """By UTC day."""
        found = self._db.execute("SELECT day, rows FROM bundles WHERE file = ?", [file.number])
        return {day: unsealed(rows).decode() for day, rows in found}

    def skipped(self) -> dict[bytes, int]:
        """How many records could not be understood, for each file that has any."""
        return dict(self._db.execute("SELECT path, skipped FROM files WHERE skipped ORDER BY path"))

    def forget(self, file: Known) -> None:
        query = "SELECT first, last, hashes FROM bundles WHERE file = ?"
        for first, last, hashes in self._db.execute(query, [file.number]).fetchall():
            self._touched.update(hashes_in(hashes))
            self._drop_sums(first, last)
        self._db.execute("DELETE FROM bundles WHERE file = ?", [file.number])
        self._db.execute("DELETE FROM files WHERE number = ?", [file.number])

    def add(
        self, place: Place, path: bytes, signature: str, reading: Reading, bundles: list[Bundle]
    ) -> None:
        client, directory = place
        self._db.execute(
            """INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT (path) DO UPDATE SET
            signature = excluded.signature, bookmark = excluded.bookmark,
            skipped = skipped + excluded.skipped""",
            (path, client, bytes(directory), signature, sealed(reading.bookmark), reading.skipped),
        )
        number = self.files([path])[path].number
        for bundle in bundles:
            if not self.is_new:  # or else there are no sums to drop
                self._touched.update(hashes_in(bundle.hashes))
            query = "SELECT first, last, rows FROM bundles WHERE file = ? AND day = ?"
            if before := self._db.execute(query, (number, bundle.day)).fetchone():
                self._drop_sums(*before[:2])
                (bundle,) = bundled(rows_in(before[2]) + rows_in(bundle.rows))
            self._db.execute("REPLACE INTO bundles VALUES (?, ?, ?, ?, ?, ?)", (number, *bundle))

    def days(self, since: date | None, prices: Prices) -> list[tuple[date, list[Sum]]]:
        """Local days, oldest first."""
        self.drop_touched_sums()
        signature = prices.signature()
        query = "SELECT sums FROM days WHERE start = ? AND stop = ? AND prices = ?"
        days, stale = {}, []
        for day in self._days_in_use(since):
            if kept := self._db.execute(query, (*_bounds(day).values(), signature)).fetchone():
                days[day] = _SUMS.decode(unsealed(kept[0]))
            else:
                stale.append(day)
        winners = self._settle_copies(stale) if stale else {}
        for day in stale:
            by_client = self._rows_of(day, winners).items()
            days[day] = [sum for client, rows in by_client for sum in sums_of(client, rows, prices)]
            if not CATALOGUE.failed:
                sums = sealed(msgspec.msgpack.encode(days[day]))
                values = (*_bounds(day).values(), signature, sums)
                self._db.execute("REPLACE INTO days VALUES (?, ?, ?, ?)", values)
        return sorted(days.items())

    def _days_in_use(self, since: date | None) -> set[date]:
        since = since or date.min
        query = "SELECT min(first), max(last) FROM bundles WHERE day >= ? GROUP BY day"
        days = set()
        for first, last in self._db.execute(query, [(since - date(1970, 1, 2)).days]):
            start, end = date.fromtimestamp(first), date.fromtimestamp(last)
            days |= {start + timedelta(days=n) for n in range((end - start).days + 1)}
        return {day for day in days if day >= since}

    def _settle_copies(self, days: list[date]) -> dict[str, Row]:
        """For each response of these days that is in several bundles, the copy that counts."""
        query = f"SELECT rowid FROM bundles WHERE {_OVERLAPPING}"
        wanted = {number for day in days for (number,) in self._db.execute(query, _bounds(day))}
        stored = self._db.execute("SELECT rowid, hashes FROM bundles")
        bundles = {number: hashes_in(hashes) for number, hashes in stored}
        seen: set[int] = set()
        shared: set[int] = set()
        for number in sorted(bundles, key=lambda number: number not in wanted):
            shared |= seen.intersection(bundles[number])
            if number in wanted:
                seen.update(bundles[number])
        copies = defaultdict(list)
        for number in (n for n, hashes in bundles.items() if not shared.isdisjoint(hashes)):
            query = "SELECT file, rows FROM bundles WHERE rowid = ?"
            file, rows = self._db.execute(query, [number]).fetchone()
            for row in rows_in(rows):
                copies[row[ID]].append((file, row))
        return {id: counted_copy(found) for id, found in copies.items() if len(found) > 1}

    def _rows_of(self, day: date, winners: dict[str, Row]) -> dict[str, list[Row]]:
        """By client."""
        bounds = _bounds(day)
        start, stop = bounds.values()
        query = f"SELECT client, rows FROM bundles JOIN files ON file = number WHERE {_OVERLAPPING}"
        counted = set()
        found: defaultdict[str, list[Row]] = defaultdict(list)
        for client, rows in self._db.execute(query, bounds):
            own = found[client]
            for row in rows_in(rows):
                if start <= row[AT] < stop:
                    if row[ID] not in winners:
                        own.append(row)
                    elif row == winners[row[ID]] and row[ID] not in counted:
                        counted.add(row[ID])
                        own.append(row)
        return found

    def drop_touched_sums(self) -> None:
        """Those of each day with any copy of a response that changed. Due before each commit."""
        if self._touched:
            bundles = self._db.execute("SELECT first, last, hashes FROM bundles").fetchall()
            for first, last, hashes in bundles:
                if not self._touched.isdisjoint(hashes_in(hashes)):
                    self._drop_sums(first, last)
            self._touched.clear()

    def _drop_sums(self, first: float, last: float) -> None:
        self._db.execute("DELETE FROM days WHERE stop > ? AND start <= ?", (first, last))


def kept_path(place: Place) -> bytes:
    return KEPT + place.client.encode() + b":" + bytes(place.directory)


def _bounds(day: date) -> dict[str, float]:
    period = Period(day, day)
    return {"start": period.start, "stop": period.stop}
