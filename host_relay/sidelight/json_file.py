"""A private JSON file with a version, which several processes may edit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec

from sidelight.errors import UserError
from sidelight.files import write_atomically

_LOCK_SECONDS = 10


class _Versioned(Protocol):
    version: int


T = TypeVar("T", bound=_Versioned)


@dataclass(frozen=True)
class JsonFile(Generic[T]):
    """Whatever goes wrong is a UserError that names the file."""

    path: Callable[[], Path]
    empty: Callable[[], T]  # what a missing file holds, with the present version
    repair: str  # what to do once a damaged one is deleted

    def load(self) -> T:
        path, empty = self.path(), self.empty()
        try:
            stored = msgspec.json.decode(path.read_text("utf-8-sig"), type=type(empty))
        except FileNotFoundError:
            return empty
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path} is damaged. Delete it, and {self.repair}.") from error
        if stored.version > empty.version:
            raise UserError(
                f"{path} is version {stored.version}, from a newer Sidelight. Upgrade it."
            )
        return stored

    @contextmanager
    def editing(self) -> Iterator[T]:
        from filelock import FileLock  # slow, and most commands only read

        path = self.path()
        try:
            with FileLock(path.with_suffix(".lock"), _LOCK_SECONDS):
                stored = self.load()
                yield stored
                write_atomically(path, msgspec.json.format(msgspec.json.encode(stored)) + b"\n")
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror or error}.") from error
