"""Finding OpenCode's SQLite files, and opening one without changing it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_BUSY_SECONDS = 0.05
_SESSION_TABLES = ("session_v2", "session")  # early builds of version 2 used the second
_OPTIONAL_COLUMNS = ("agent", "time_archived", "time_busy")


class UnknownTables(sqlite3.DatabaseError):
    """A database that holds sessions in no form that we know."""


def databases(directory: Path) -> list[Path]:
    """Each release channel has its own, and OPENCODE_DB may name any other file."""
    found = []
    with suppress(OSError), os.scandir(directory) as entries:
        found += [Path(entry.path) for entry in entries if entry.name.endswith(_SUFFIXES)]
    if (named := _named(directory)) and named not in found and named.is_file():
        found.append(named)
    return sorted(found)


def database_of(directory: Path, changed: Path) -> Path | None:
    """The database, existing or not, that a changed path belongs to."""
    if not changed.name:
        return None
    path = changed.with_name(changed.name.removesuffix("-wal") or changed.name)
    listed = path.parent == directory and path.name.endswith(_SUFFIXES)
    return path if listed or (os.environ.get("OPENCODE_DB") and path == _named(directory)) else None


def files_of(database: Path) -> tuple[Path, Path]:
    """A write changes one of these."""
    return database, database.with_name(f"{database.name}-wal")


class Database:
    """An open database, and which versions' tables it has. Raises sqlite3.Error."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.execute = connection.execute
        listed = self.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        self.tables = {text_in(name) for (name,) in listed}
        self.has_v1 = self.tables >= {"session", "message", "part"}
        self.has_v2 = "session_message" in self.tables
        self.session_tables = [name for name in _SESSION_TABLES if name in self.tables]
        # Version 1 has an empty session_message, and a later version may add a session_v3.
        later = any(name.startswith("session_v") for name in self.tables - {"session_v2"})
        broken = "message" in self.tables and not self.has_v1
        if later or broken or not (self.session_tables and (self.has_v1 or self.has_v2)):
            is_opencodes = path.name.startswith("opencode") or path == _named(path.parent)
            if self.tables and is_opencodes:
                raise UnknownTables("its tables are not those of OpenCode 1 or 2")
            self.has_v1 = self.has_v2 = False  # new and empty, or some plugin's own
            self.session_tables = []
        self._columns: dict[str, str] = {}

    def optional_columns(self, table: str) -> str:
        """A select list of _OPTIONAL_COLUMNS, with NULL for those that the table lacks."""
        if table not in self._columns:
            present = {text_in(row[1]) for row in self.execute(f"PRAGMA table_info({table})")}
            names = (name if name in present else f"NULL AS {name}" for name in _OPTIONAL_COLUMNS)
            self._columns[table] = ", ".join(names)
        return self._columns[table]

    @property
    def message_tables(self) -> list[str]:
        return ["message"] * self.has_v1 + ["session_message"] * self.has_v2

    @property
    def not_copied(self) -> str:
        """A condition on session_message. Upgrading copies each message under its old id."""
        if not self.has_v1:
            return "1"
        return "NOT EXISTS (SELECT 1 FROM message WHERE message.id = session_message.id)"


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """Text comes as bytes, since it need not be valid. Raises sqlite3.Error."""
    # With no log, nobody has the file open, and a plain reader would create one and leave it.
    options = "mode=ro" if files_of(path)[1].exists() else "immutable=1&mode=ro"
    address = f"{path.absolute().as_uri()}?{options}"
    with closing(
        sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS, check_same_thread=False)
    ) as connection:
        connection.text_factory = bytes
        yield Database(path, connection)


def text_in(column: object) -> str:
    return column.decode(errors="replace") if isinstance(column, bytes) else str(column or "")


def _named(directory: Path) -> Path | None:
    name = os.environ.get("OPENCODE_DB")
    return Path(os.path.realpath(directory / name)) if name and name != ":memory:" else None
