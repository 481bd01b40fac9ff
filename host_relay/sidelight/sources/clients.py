"""The clients that Sidelight knows, and where they keep their files."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from sidelight.paths import expand_home

# To add a client, name its package here.
from sidelight.sources import claude, codex, opencode  # noqa: F401
from sidelight.sources.client import Client

if TYPE_CHECKING:
    from sidelight.settings.schema import Settings
    from sidelight.sources.base import Source

CLIENTS = {cls.name: cls() for cls in sorted(Client.__subclasses__(), key=lambda cls: cls.name)}


def client_dirs(name: str, settings: "Settings", former: bool = True) -> list[Path]:
    client = CLIENTS[name]
    listed = settings.clients[name].dirs if name in settings.clients else []
    dirs = listed or map(str, [client.default_dir(), *(client.former_dirs() if former else ())])
    # Resolved, because file watchers report real paths.
    return list(dict.fromkeys(Path(os.path.realpath(expand_home(path))) for path in dirs))


def open_sources(settings: "Settings") -> "dict[str, Source]":
    return {name: client.source(client_dirs(name, settings)) for name, client in CLIENTS.items()}
