"""The history file: opening it, migrating it, and what happens when it is damaged."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sidelight.errors import UserError
from sidelight.history.schema import MIGRATIONS, SALVAGED
from sidelight.paths import state_dir

P = ParamSpec("P")
T = TypeVar("T")

BUSY_SECONDS = 10.0
_NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM")


def history_file() -> Path:
    return state_dir() / "history.db"


def create_store() -> None:
    """Due before storing anything. Until then history is empty, and leaves no trace."""
    if not history_file().exists():
        state_dir().mkdir(parents=True, exist_ok=True)
        history_file().touch(0o600)


def damage_notes() -> list[str]:
    """A sentence for each file that was set aside, until the user removes it."""
    return [
        f"A damaged history was set aside as {file}, and what could be read was kept. "
        "Move or delete that file to end this message."
        for file in sorted(state_dir().glob("history-damaged-*.db"))
    ]


def with_store(work: Callable[Concatenate[sqlite3.Connection, P], T]) -> Callable[P, T]:
    """Gives a function a connection of its own, so that any thread may call it.

    If the file proves damaged it is set aside, and the function runs again on what could be saved.
    Other trouble with the file raises UserError.
    """

    @wraps(work)
    def run(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            try:
                with closing(_open()) as database:
                    return work(database, *arguments, **options)
            except (sqlite3.DatabaseError, ValueError) as error:
                if _is_the_disks_fault(error) or not _is_damaged():
                    raise
            aside = _set_aside()
            create_store()
            with closing(_open()) as database:
                _salvage(aside, database)
                return work(database, *arguments, **options)
        except (sqlite3.Error, OSError) as error:
            if isinstance(error, sqlite3.Error) and not _is_the_disks_fault(error):
                raise
            raise UserError(f"Cannot use {history_file()}: {error}. Nothing is lost.") from error

    return run


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def _open() -> sqlite3.Connection:
    database = _connect(history_file() if history_file().exists() else ":memory:")
    try:
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("PRAGMA secure_delete = ON")  # what is forgotten must not linger
        if _version(database) != len(MIGRATIONS):
            _migrate(database)
    except BaseException:
        database.close()
        raise
    return database


def _connect(file: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=BUSY_SECONDS, isolation_level=None)


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _migrate(database: sqlite3.Connection) -> None:
    with transaction(database):
        version = _version(database)  # another process may just have done it
        if version > len(MIGRATIONS):
            raise UserError(f"A later Sidelight wrote {history_file()}. Upgrade to read it.")
        for statement in (statement for script in MIGRATIONS[version:] for statement in script):
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _is_the_disks_fault(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_NOT_DAMAGE)


def _is_damaged() -> bool:
    try:
        with closing(_connect(history_file())) as database:
            return bool(database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok")
    except (sqlite3.DatabaseError, ValueError) as error:
        return not _is_the_disks_fault(error)


def _set_aside() -> Path:
    aside = state_dir() / f"history-damaged-{time.time_ns() // 1000}.db"
    return history_file().rename(aside)


def _salvage(damaged: Path, database: sqlite3.Connection) -> None:
    """Copies each table from both ends, as far as it can be read."""
    with closing(_connect(damaged)) as old, transaction(database):
        for table in SALVAGED:
            for order in ("ASC", "DESC"):
                with suppress(sqlite3.DatabaseError, ValueError):
                    for row in old.execute(f"SELECT * FROM {table} ORDER BY rowid {order}"):
                        with suppress(sqlite3.IntegrityError):
                            slots = ", ".join("?" * len(row))
                            database.execute(f"INSERT INTO {table} VALUES ({slots})", row)
