"""The board's own files, which outlive every update."""

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SETTINGS = "sidelight/settings.json"
VERSION = 1


def load(path: str) -> "dict[str, Any]":
    """A missing or damaged file is an empty one: the relay sends the settings again."""
    try:
        with open(path) as file:
            stored = json.load(file)
    except (OSError, ValueError):
        return {}
    return stored if isinstance(stored, dict) else {}


def save(path: str, values: "dict[str, Any]") -> None:
    """A file that a newer version wrote is left as it is."""
    if values.setdefault("version", VERSION) == VERSION:
        replace(path, json.dumps(values))


def replace(path: str, text: str) -> None:
    """Atomic on littlefs, so losing power leaves the old file or the new."""
    with open(path + ".new", "w") as file:
        file.write(text)
    os.rename(path + ".new", path)
