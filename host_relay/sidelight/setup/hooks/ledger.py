"""Which files we put hooks in, so that `uninstall` finds those of projects and old accounts."""

import json
from pathlib import Path

import msgspec

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import state_dir

VERSION = 1


class Entry(msgspec.Struct):
    client: str
    project: bool
    created: bool  # by us, so it goes when it is empty again


def check() -> None:
    """Refuse to go on if saving would lose what a newer Sidelight recorded."""
    version = _read().get("version")
    if isinstance(version, int) and version > VERSION:
        raise UserError(f"{_path()} is version {version}, from a newer Sidelight. Upgrade it.")


def entries() -> dict[str, Entry]:
    try:
        return msgspec.convert(_read().get("files"), dict[str, Entry])
    except msgspec.ValidationError:
        return {}


def remember(path: Path, entry: Entry) -> None:
    _save({str(path): entry} | entries())


def forget(path: Path) -> None:
    files = entries()
    if files.pop(str(path), None):
        _save(files)


# Not with msgspec's JSON, which refuses a file name that is not UTF-8.
def _read() -> dict[str, object]:
    try:
        document = json.loads(_path().read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}  # the clients' usual files are found without it
    return document if isinstance(document, dict) else {}


def _save(files: dict[str, Entry]) -> None:
    text = json.dumps({"version": VERSION, "files": msgspec.to_builtins(files)})
    try:
        write_atomically(_path(), text.encode())
    except OSError as error:
        raise UserError(f"{_path()} cannot be written ({error.strerror})") from error


def _path() -> Path:
    return state_dir() / "hooks.json"
