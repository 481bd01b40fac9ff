"""The clients that Sidelight knows, and where they keep their files."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sidelight.paths import expand_home
from sidelight.settings.schema import Settings

if TYPE_CHECKING:
    from sidelight.sources.base import Source


class Client(NamedTuple):
    name: str
    title: str
    source_class: str
    variable: str  # in the environment; moves its directory
    usual_place: str  # what that variable defaults to, below the home directory
    folder: str = ""  # below that

    def default_dir(self) -> Path:
        return Path(os.environ.get(self.variable) or Path.home() / self.usual_place) / self.folder

    def module(self, name: str) -> Any:
        """A module of its package, imported late so that each command loads only what it uses."""
        return import_module(f"{__package__}.{self.name}.{name}")


CLIENTS = {
    client.name: client
    for client in (
        Client("claude", "Claude Code", "ClaudeSource", "CLAUDE_CONFIG_DIR", ".claude"),
        Client("codex", "Codex", "CodexSource", "CODEX_HOME", ".codex"),
        Client(
            "opencode", "OpenCode", "OpenCodeSource", "XDG_DATA_HOME", ".local/share", "opencode"
        ),
    )
}


def client_dirs(name: str, settings: Settings) -> list[Path]:
    listed = settings.clients[name].dirs if name in settings.clients else []
    dirs = listed or [str(CLIENTS[name].default_dir())]
    # Resolved, because file watchers report real paths.
    return list(dict.fromkeys(Path(os.path.realpath(expand_home(each))) for each in dirs))


def open_sources(settings: Settings) -> "dict[str, Source]":
    return {
        name: getattr(client.module("source"), client.source_class)(client_dirs(name, settings))
        for name, client in CLIENTS.items()
    }
