"""Which files we put hooks in, so that `uninstall` finds those of projects and old accounts."""

import json
from pathlib import Path

import msgspec

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import state_dir


class Entry(msgspec.Struct):
    client: str
    project: bool
    created: bool  # by us, so it goes when it is empty again


class Ledger(msgspec.Struct):
    version: int = 1
    files: dict[str, Entry] = {}


def entries() -> dict[str, Entry]:
    try:
        return msgspec.convert(json.loads(_path().read_bytes()), Ledger).files
    except (OSError, ValueError, RecursionError, msgspec.ValidationError):
        return {}  # the clients' usual files are found without it


def remember(path: Path, entry: Entry) -> None:
    _save({str(path): entry} | entries())


def forget(path: Path) -> None:
    files = entries()
    if files.pop(str(path), None):
        _save(files)


def _save(files: dict[str, Entry]) -> None:
    try:  # not with msgspec, which refuses a name that is not UTF-8
        write_atomically(_path(), json.dumps(msgspec.to_builtins(Ledger(files=files))).encode())
    except OSError as error:
        raise UserError(f"{_path()} cannot be written ({error.strerror})") from error


def _path() -> Path:
    return state_dir() / "hooks.json"
