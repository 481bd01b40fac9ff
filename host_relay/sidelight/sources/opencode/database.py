"""Opening OpenCode's SQLite file without changing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

NAME = "opencode.db"
_BUSY_SECONDS = 0.05


def files_of(database: Path) -> tuple[Path, Path]:
    """A write changes one of these."""
    return database, database.with_name(f"{database.name}-wal")


@contextmanager
def reading(database: Path) -> Iterator[sqlite3.Connection]:
    """Text comes as bytes, since it need not be valid. Raises sqlite3.Error."""
    # With no log, nobody has the file open, and a plain reader would create one and leave it.
    options = "mode=ro" if files_of(database)[1].exists() else "immutable=1&mode=ro"
    address = f"{database.absolute().as_uri()}?{options}"
    with closing(sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS)) as connection:
        connection.text_factory = bytes
        yield connection


def text_in(column: object) -> str:
    return column.decode(errors="replace") if isinstance(column, bytes) else str(column or "")
