"""Once on, privacy goes off only when the settings say `privacy = false`.

A file that is missing, empty or half saved lacks the key, and would otherwise turn it off. So a
marker file remembers that it was on, across restarts too.
"""

from contextlib import suppress
from pathlib import Path

from sidelight.paths import state_dir


def was_on() -> bool:
    try:
        _marker().stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        return True
    return True


def remember(privacy: bool) -> None:
    with suppress(OSError):
        if privacy:
            _marker().parent.mkdir(parents=True, exist_ok=True)
            _marker().touch()
        else:
            _marker().unlink(missing_ok=True)


def _marker() -> Path:
    return state_dir() / "privacy-on"
