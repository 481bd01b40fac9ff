"""Changing a file that belongs to a client: shown first, backed up, and atomic."""

import difflib
import stat
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import state_dir
from sidelight.sources import hook_table

_LARGEST_BYTES = 8 * 1024 * 1024
_BACKUPS_KEPT = 50
_PARTS = {"hooks": "hooks", "status line": "statusLine"}


class Edit(NamedTuple):
    client: str
    path: Path
    before: bytes | None  # None: there is no such file
    after: str | None

    def summary(self) -> str:
        verb = "create" if self.before is None else "delete" if self.after is None else "change"
        old, new = decoded(self.before), self.after or ""
        parts = [name for name, part in _PARTS.items() if _part(old, part) != _part(new, part)]
        return f"{verb} {self.path}" + (f" ({' and '.join(parts)})" if parts else "")

    def diff(self) -> list[str]:
        old, new = decoded(self.before).splitlines(), (self.after or "").splitlines()
        name = str(self.path)
        # Little context, since these files can hold keys.
        return list(difflib.unified_diff(old, new, name, name, n=0, lineterm=""))

    def apply(self) -> Path | None:
        """Returns the backup, if there was anything to back up."""
        if read(self.path) != self.before:
            raise UserError("another program has just changed it")
        mode = 0o600 if self.before is None else stat.S_IMODE(self.path.stat().st_mode)
        if not mode & stat.S_IWUSR:  # replacing it would work, but go against its owner's wish
            raise UserError("it is read-only; `sidelight hooks print` shows what to add")
        backup = self._back_up(self.before) if self.before else None
        try:
            if self.after is None:
                self.path.unlink()
            else:
                write_atomically(self.path, self.after.encode(), mode)
        except OSError as error:
            raise UserError(f"it cannot be written ({error.strerror})") from error
        return backup

    def _back_up(self, content: bytes) -> Path:
        folder = state_dir() / "backups"
        backup = folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{self.client}-{self.path.name}"
        try:
            write_atomically(backup, content)
        except OSError as error:
            raise UserError(f"no backup can be kept in {folder} ({error.strerror})") from error
        for old in sorted(folder.glob("[0-9]*"))[:-_BACKUPS_KEPT]:
            with suppress(OSError):
                old.unlink()
        return backup


def read(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(f"it cannot be read ({error.strerror})") from error
    if len(content) > _LARGEST_BYTES:
        raise UserError("it is over 8 MB")
    return content


def decoded(content: bytes | None) -> str:
    try:
        return (content or b"").decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError("it is not UTF-8 text") from error


def _part(text: str, key: str) -> object:
    with suppress(UserError):  # a plugin is not JSON
        return hook_table.parse(text).get(key)
    return None
