"""Where the ledger lives: in a disposable file, or in memory when that cannot be used."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from sidelight.paths import cache_dir
from sidelight.sources.history import Place
from sidelight.usage.ledger import VERSION, Ledger

T = TypeVar("T")

BUSY_SECONDS = 10.0
# Damaged pages can hand back values of any type.
_DAMAGE = (sqlite3.Error, msgspec.DecodeError, TypeError, ValueError, OverflowError)
_DISK_AT_FAULT = ("SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR")


def cache_file(name: str, places: list[Place]) -> Path:
    """One for each set of directories, so that two accounts' shells do not undo each other's."""
    names = b"\0".join(client.encode() + os.fsencode(path) for client, path in places)
    return cache_dir() / f"{name}-{VERSION}-{zlib.crc32(names):08x}.db"


class Cache:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._in_memory: sqlite3.Connection | None = None
        self._behind = True

    def use(self, work: Callable[[Ledger, bool], T]) -> T:
        """Run `work` in one transaction, telling it whether the ledger may have missed changes."""
        with self._lock:
            behind, self._behind = self._behind, True
            for _ in range(0 if self._in_memory else 2):
                try:
                    with closing(self._open()) as database:
                        return self._transact(database, work, behind)
                except (OSError, *_DAMAGE) as error:
                    code = getattr(error, "sqlite_errorname", "")
                    if code.startswith("SQLITE_BUSY"):
                        return self._do_without(work)
                    if isinstance(error, OSError) or code.startswith(_DISK_AT_FAULT):
                        break
                    self._discard()
            self._in_memory = self._in_memory or _connect(":memory:")
            return self._transact(self._in_memory, work, behind)

    def _do_without(self, work: Callable[[Ledger, bool], T]) -> T:
        with closing(_connect(":memory:")) as database:
            return work(Ledger(database), True)

    def _transact(
        self, database: sqlite3.Connection, work: Callable[[Ledger, bool], T], behind: bool
    ) -> T:
        database.execute("PRAGMA cache_size = 32")  # pages: the system caches the file anyway
        database.execute("BEGIN IMMEDIATE")
        with database:
            ledger = Ledger(database)
            result = work(ledger, behind or ledger.is_new)
        self._behind = False
        return result

    def _open(self) -> sqlite3.Connection:
        if not self._file.exists():
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.touch(0o600)  # it names the user's projects
        return _connect(self._file)

    def _discard(self) -> None:
        for suffix in ("-journal", ""):
            with suppress(OSError):
                Path(f"{self._file}{suffix}").unlink()


def _connect(file: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(
        file, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
