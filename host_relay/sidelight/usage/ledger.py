"""Every response of every file in SQLite, with each day's sums kept until one of them changes."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

import msgspec

from sidelight.fleet.model import Spend, Tokens
from sidelight.sources.history import Reading
from sidelight.usage.prices import CATALOGUE, Prices
from sidelight.usage.tariff import band_index

VERSION = 1  # of the tables, and of what the history modules put in them

_TABLES = (
    """CREATE TABLE files (number INTEGER PRIMARY KEY, path BLOB UNIQUE, signature TEXT,
        bookmark BLOB, skipped INTEGER)""",
    """CREATE TABLE responses (id TEXT, at REAL, model TEXT, cwd TEXT, input INTEGER,
        output INTEGER, cache_read INTEGER, cache_write INTEGER, cache_write_1h INTEGER,
        file INTEGER)""",
    "CREATE UNIQUE INDEX by_id ON responses (id, file)",
    "CREATE INDEX by_time ON responses (at)",
    "CREATE TABLE days (start REAL, stop REAL, prices BLOB, sums BLOB, PRIMARY KEY (start, stop))",
)
_ADD = """
    INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id, file) DO UPDATE SET
        (at, model, input, output, cache_read, cache_write, cache_write_1h) = (excluded.at,
        excluded.model, excluded.input, excluded.output, excluded.cache_read,
        excluded.cache_write, excluded.cache_write_1h)
    WHERE excluded.output >= output"""
# Of a response's copies, the fullest counts, and of equals the earliest, which is the original.
_SUM = """
    SELECT model, cwd, band(model, input + cache_read + cache_write, at) AS band, sum(input),
        sum(output), sum(cache_read), sum(cache_write), sum(cache_write_1h)
    FROM responses AS this WHERE at >= ? AND at < ? AND NOT EXISTS (
        SELECT 1 FROM responses AS other WHERE other.id = this.id AND other.file != this.file
        AND (other.output, other.input + other.cache_read + other.cache_write, this.at, this.cwd,
             this.file)
          > (this.output, this.input + this.cache_read + this.cache_write, other.at, other.cwd,
             other.file))
    GROUP BY model, cwd, band"""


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
        self._has_sums = bool(database.execute("SELECT 1 FROM days LIMIT 1").fetchone())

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
        return zlib.decompress(self._db.execute(query, [file.number]).fetchone()[0])

    def skipped(self) -> int:
        return int(self._db.execute("SELECT total(skipped) FROM files").fetchone()[0])

    def forget(self, numbers: list[int]) -> None:
        if numbers:
            listed = ",".join(map(str, numbers))
            self._spoil_sums(f"SELECT id FROM responses WHERE file IN ({listed})")
            self._db.execute(f"DELETE FROM responses WHERE file IN ({listed})")
            self._db.execute(f"DELETE FROM files WHERE number IN ({listed})")

    def add(self, path: bytes, signature: str, reading: Reading) -> None:
        self._db.execute(
            """INSERT INTO files VALUES (NULL, ?, ?, ?, ?) ON CONFLICT (path) DO UPDATE SET
            signature = excluded.signature, bookmark = excluded.bookmark,
            skipped = skipped + excluded.skipped""",
            (path, signature, zlib.compress(reading.bookmark, 0), reading.skipped),
        )
        if not reading.rows:
            return
        (number,) = self._db.execute("SELECT number FROM files WHERE path = ?", [path]).fetchone()
        ids = msgspec.json.encode([row[0] for row in reading.rows]) if self._has_sums else b""
        self._spoil_sums("SELECT value FROM json_each(?)", ids.decode())
        self._db.executemany(_ADD, [(*row, number) for row in reading.rows])
        self._spoil_sums("SELECT value FROM json_each(?)", ids.decode())

    def days(self, since: date | None, prices: Prices) -> Iterator[tuple[date, list[Sum]]]:
        """The local days that have responses, oldest first."""

        def band(model: str, context: int, at: float) -> int:
            return band_index(prices.tariff(model) or [], context, at)

        self._db.create_function("band", 3, band)
        signature = prices.signature()
        stop = _midnight(since) if since else 0.0
        next_response = "SELECT min(at) FROM responses WHERE at >= ?"
        while (at := self._db.execute(next_response, [stop]).fetchone()[0]) is not None:
            day = date.fromtimestamp(at)
            start, stop = max(stop, _midnight(day)), _midnight(day + timedelta(days=1))
            stop = max(stop, at + 1e-3)  # where clocks go back across midnight, a day resumes
            yield day, self._sums(start, stop, prices, signature)

    def _sums(self, start: float, stop: float, prices: Prices, signature: bytes) -> list[Sum]:
        query = "SELECT sums FROM days WHERE start = ? AND stop = ? AND prices = ?"
        if kept := self._db.execute(query, (start, stop, signature)).fetchone():
            return msgspec.msgpack.decode(zlib.decompress(kept[0]), type=list[Sum])
        sums = []
        for model, cwd, band, *counts in self._db.execute(_SUM, (start, stop)).fetchall():
            tokens, tariff = Tokens(*counts), prices.tariff(model)
            if tokens.total:
                cost = tariff[band].rates.cost(tokens) if tariff else 0.0
                sums.append(Sum(model, cwd, Spend(tokens, cost, 0 if tariff else tokens.total)))
        if not CATALOGUE.failed:
            packed = zlib.compress(msgspec.msgpack.encode(sums), 1)  # for its checksum
            self._db.execute(
                "REPLACE INTO days VALUES (?, ?, ?, ?)", (start, stop, signature, packed)
            )
            self._has_sums = True
        return sums

    def _spoil_sums(self, select_ids: str, *parameters: str) -> None:
        """Drop the sums of each day that holds any copy of these responses."""
        if self._has_sums:
            # Every time zone's midnight falls on a quarter of an hour.
            quarters = self._db.execute(
                f"""SELECT DISTINCT CAST(at / 900 AS INTEGER) * 900 FROM responses
                WHERE id IN ({select_ids})""",
                parameters,
            ).fetchall()
            self._db.executemany(
                "DELETE FROM days WHERE ? BETWEEN start - 899 AND stop - 1", quarters
            )


def _midnight(day: date) -> float:
    return datetime.combine(day, time.min).timestamp()
