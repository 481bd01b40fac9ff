"""Reading and changing settings.toml."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sidelight.errors import UserError
from sidelight.paths import settings_dir
from sidelight.settings import privacy
from sidelight.settings.check import Key, check_lines, checked
from sidelight.settings.schema import VERSION, Settings

_LARGEST_BYTES = 1024 * 1024
_LOCK_SECONDS = 10


def settings_path() -> Path:
    return settings_dir() / "settings.toml"


def load_settings() -> Settings:
    """The defaults if there is no file; UserError if it cannot be understood."""
    table = _parsed(_read() or "")
    return _understood(table if "privacy" in table else {"privacy": privacy.was_on(), **table})


def reload_settings(privacy_was_on: bool) -> tuple[Settings, str | None]:
    """For the relay, which also notes the state of privacy. Gives a warning if it was kept on."""
    table = _parsed(_read() or "")
    kept_on = "privacy" not in table and (privacy_was_on or privacy.was_on())
    settings = _understood({"privacy": kept_on, **table})
    privacy.remember(settings.privacy)
    return settings, "Privacy stays on until set to false" if kept_on else None


def update_settings(changes: Mapping[Key, object]) -> None:
    """Set each key, or remove it or its table for None: all of them or, with UserError, none."""
    from filelock import FileLock, Timeout

    from sidelight.files import write_atomically
    from sidelight.settings.edit import edited

    path = settings_path()
    if changes.get(("privacy",), False) is None:
        changes = {**changes, ("privacy",): False}  # a missing key would leave it on
    try:
        with FileLock(path.with_suffix(".lock"), _LOCK_SECONDS):
            before = _read()
            if before is None:
                before = Path(__file__).with_name("template.toml").read_text("utf-8")
                changes = {("privacy",): privacy.was_on(), **changes}
            _parsed(before)
            # Only the result must be valid, so that a change can mend a bad value.
            after = edited(before, changes)
            table = _parsed(after)
            settings = _understood(table)
            write_atomically(path, after.encode())
            if "privacy" in table:
                privacy.remember(settings.privacy)
    except UnicodeEncodeError as error:
        raise UserError("That value is not valid text.") from error
    except Timeout as error:
        raise UserError(f"Another program is changing {path}. Try again.") from error
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. It is unchanged.") from error


def _read() -> str | None:
    path = settings_path()
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_BYTES + 1)
        if len(content) > _LARGEST_BYTES:
            raise UserError(f"{path} is over 1 MB, too large to be settings.")
        return content.decode("utf-8-sig")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error


def _parsed(text: str) -> dict[str, Any]:
    path = settings_path()
    try:
        check_lines(text)
        table = tomllib.loads(text)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from error
    except RecursionError as error:
        raise UserError(f"{path} is nested too deeply to be settings.") from error
    version = table.get("version")
    if isinstance(version, int) and version > VERSION:
        raise UserError(
            f"{path} is version {version}, from a newer Sidelight; this one reads version "
            f"{VERSION}. Upgrade Sidelight."
        )
    return table


def _understood(table: dict[str, Any]) -> Settings:
    try:
        settings: Settings = checked(table, Settings)
    except UserError as error:
        raise UserError(f"{settings_path()}: {error}") from None
    return settings
