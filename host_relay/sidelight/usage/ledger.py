"""Every response of every file in SQLite, with each day's sums kept until one of them changes."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from sidelight.fleet.model import Spend, Tokens
from sidelight.sources.history import (
    AT,
    CACHE_READ,
    CACHE_WRITE,
    CWD,
    ID,
    INPUT,
    MODEL,
    Row,
)
from sidelight.usage.pages import (
    Page,
    marks_in,
    paged,
    rows_in,
    sealed,
    the_one_that_counts,
    unsealed,
)
from sidelight.usage.prices import CATALOGUE, Prices
from sidelight.usage.tariff import band_index

VERSION = 3  # of the tables, and of what the history modules put in them

_TABLES = (
    """CREATE TABLE files (number INTEGER PRIMARY KEY, path BLOB UNIQUE, signature TEXT,
        bookmark BLOB, skipped INTEGER)""",
    """CREATE TABLE pages (file INTEGER, day INTEGER, first REAL, last REAL, marks BLOB,
        rows BLOB, UNIQUE (file, day))""",
    "CREATE INDEX by_day ON pages (day, first, last)",
    "CREATE TABLE days (start REAL, stop REAL, prices BLOB, sums BLOB, PRIMARY KEY (start, stop))",
)
_OVERLAPPING = """day BETWEEN CAST(:start / 86400 AS INTEGER) AND CAST(:stop / 86400 AS INTEGER)
    AND last >= :start AND first < :stop"""


class Known(NamedTuple):
    """A file as it was last read."""

    number: int
    signature: str


class Sum(msgspec.Struct, array_like=True, gc=False):
    model: str
    cwd: str
    spend: Spend


class Ledger:
    """Works within the transaction that its caller has opened. Paths are `os.fsencode`d."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self.is_new = database.execute("PRAGMA user_version").fetchone()[0] != VERSION
        if self.is_new:
            for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}"):
                database.execute(statement)
        self._touched: set[int] = set()  # the marks of responses that came, changed or went

    def files(self, paths: Iterable[bytes] | None) -> dict[bytes, Known]:
        query = "SELECT path, number, signature FROM files"
        rows: Iterable[tuple[bytes, int, str]]
        if paths is None:
            rows = self._db.execute(query)
        else:
            rows = (row for p in paths for row in self._db.execute(f"{query} WHERE path = ?", [p]))
        return {path: Known(number, signature) for path, number, signature in rows}

    def bookmark(self, file: Known) -> bytes:
        query = "SELECT bookmark FROM files WHERE number = ?"
        return unsealed(self._db.execute(query, [file.number]).fetchone()[0])

    def skipped(self) -> int:
        return int(self._db.execute("SELECT total(skipped) FROM files").fetchone()[0])

    def forget(self, file: Known) -> None:
        query = "SELECT first, last, marks FROM pages WHERE file = ?"
        for first, last, marks in self._db.execute(query, [file.number]).fetchall():
            self._touched.update(marks_in(marks))
            self._drop_sums(first, last)
        self._db.execute("DELETE FROM pages WHERE file = ?", [file.number])
        self._db.execute("DELETE FROM files WHERE number = ?", [file.number])

    def add(
        self, path: bytes, signature: str, bookmark: bytes, skipped: int, pages: list[Page]
    ) -> None:
        self._db.execute(
            """INSERT INTO files VALUES (NULL, ?, ?, ?, ?) ON CONFLICT (path) DO UPDATE SET
            signature = excluded.signature, bookmark = excluded.bookmark,
            skipped = skipped + excluded.skipped""",
            (path, signature, sealed(bookmark), skipped),
        )
        number = self.files([path])[path].number
        for page in pages:
            if not self.is_new:  # or else there are no sums to drop
                self._touched.update(marks_in(page.marks))
            query = "SELECT first, last, rows FROM pages WHERE file = ? AND day = ?"
            if before := self._db.execute(query, (number, page.day)).fetchone():
                self._drop_sums(*before[:2])
                (page,) = paged(rows_in(before[2]) + rows_in(page.rows))
            self._db.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", (number, *page))

    def days(self, since: date | None, prices: Prices) -> list[tuple[date, list[Sum]]]:
        """Local days, oldest first."""
        self._drop_touched_sums()
        signature = prices.signature()
        query = "SELECT sums FROM days WHERE start = ? AND stop = ? AND prices = ?"
        days, stale = {}, []
        for day in self._days_in_use(since):
            if kept := self._db.execute(query, (*_bounds(day).values(), signature)).fetchone():
                days[day] = msgspec.msgpack.decode(unsealed(kept[0]), type=list[Sum])
            else:
                stale.append(day)
        winners = self._settle_copies(stale) if stale else {}
        for day in stale:
            days[day] = _sums(self._rows_of(day, winners), prices)
            if not CATALOGUE.failed:
                values = (
                    *_bounds(day).values(),
                    signature,
                    sealed(msgspec.msgpack.encode(days[day])),
                )
                self._db.execute("REPLACE INTO days VALUES (?, ?, ?, ?)", values)
        return sorted(days.items())

    def _days_in_use(self, since: date | None) -> set[date]:
        since = since or date.min
        query = "SELECT min(first), max(last) FROM pages WHERE day >= ? GROUP BY day"
        days = set()
        for first, last in self._db.execute(query, [(since - date(1970, 1, 2)).days]):
            start, end = date.fromtimestamp(first), date.fromtimestamp(last)
            days |= {start + timedelta(days=n) for n in range((end - start).days + 1)}
        return {day for day in days if day >= since}

    def _settle_copies(self, days: list[date]) -> dict[str, Row]:
        """For each response of these days that is in several pages, the copy that counts."""
        query = f"SELECT rowid FROM pages WHERE {_OVERLAPPING}"
        wanted = {page for day in days for (page,) in self._db.execute(query, _bounds(day))}
        pages = [(p, marks_in(m)) for p, m in self._db.execute("SELECT rowid, marks FROM pages")]
        seen: set[int] = set()
        shared: set[int] = set()
        for page, marks in sorted(pages, key=lambda each: each[0] not in wanted):
            shared |= seen.intersection(marks)
            if page in wanted:
                seen.update(marks)
        copies = defaultdict(list)
        for page in (page for page, marks in pages if not shared.isdisjoint(marks)):
            query = "SELECT file, rows FROM pages WHERE rowid = ?"
            file, rows = self._db.execute(query, [page]).fetchone()
            for row in rows_in(rows):
                copies[row[ID]].append((file, row))
        return {id: the_one_that_counts(each) for id, each in copies.items() if len(each) > 1}

    def _rows_of(self, day: date, winners: dict[str, Row]) -> list[Row]:
        bounds = _bounds(day)
        start, stop = bounds.values()
        counted = set()
        found = []
        for (rows,) in self._db.execute(f"SELECT rows FROM pages WHERE {_OVERLAPPING}", bounds):
            for row in rows_in(rows):
                if start <= row[AT] < stop:
                    if row[ID] not in winners:
                        found.append(row)
                    elif row == winners[row[ID]]:
                        counted.add(row)
        return [*found, *sorted(counted)]

    def _drop_touched_sums(self) -> None:
        """Those of each day that holds any copy of a response that was touched."""
        if self._touched:
            pages = self._db.execute("SELECT first, last, marks FROM pages")
            for span in [p[:2] for p in pages if not self._touched.isdisjoint(marks_in(p[2]))]:
                self._drop_sums(*span)
            self._touched.clear()

    def _drop_sums(self, first: float, last: float) -> None:
        self._db.execute("DELETE FROM days WHERE stop > ? AND start <= ?", (first, last))


def _sums(rows: Iterable[Row], prices: Prices) -> list[Sum]:
    """Responses at the same rates are priced together."""
    groups: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    for key, run in groupby(rows, itemgetter(MODEL, CWD)):
        groups[key] += run
    sums = []
    for (model, cwd), group in sorted(groups.items()):
        tariff = prices.tariff(model) or []
        bands = {0: group}
        if len(tariff) > 1:
            bands = defaultdict(list)
            for row in group:
                context = row[INPUT] + row[CACHE_READ] + row[CACHE_WRITE]
                bands[band_index(tariff, context, row[AT])].append(row)
        for band, alike in sorted(bands.items()):
            tokens = Tokens(*map(sum, list(zip(*alike, strict=True))[INPUT:]))
            if tokens.total:
                cost = tariff[band].rates.cost(tokens) if tariff else 0.0
                sums.append(Sum(model, cwd, Spend(tokens, cost, 0 if tariff else tokens.total)))
    return sums


def _bounds(day: date) -> dict[str, float]:
    start, stop = (datetime.combine(day + timedelta(days=n), time.min).timestamp() for n in (0, 1))
    return {"start": start, "stop": stop}
