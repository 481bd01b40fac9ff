"""Our plugin in OpenCode's plugin folder."""

import json
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from sidelight.errors import UserError
from sidelight.paths import in_utf8
from sidelight.sources.hook_commands import Wiring
from sidelight.sources.opencode import OpenCode
from sidelight.sources.opencode.database import databases, reading

NEXT_STEP = (
    "OpenCode loads the plugin when it next starts; version 2 after `opencode service restart`."
)

_HEADER = "// Written by `sidelight hooks install`, which also replaces and removes it.\n"
_PLACEHOLDER = '"__SIDELIGHT_HOOK_JSON__"'


def files(dirs: list[Path], project: Path | None) -> list[Path]:
    """Plugins lie with its configuration, which all of its data directories share."""
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    config = Path(os.environ.get("OPENCODE_CONFIG_DIR") or usual)  # version 2 then reads only that
    return [(project / ".opencode" if project else config) / "plugins" / "sidelight.js"]


def is_installed(text: str) -> bool:
    return text.startswith(_HEADER.rstrip())


def installed(text: str, path: Path, dirs: list[Path], wiring: Wiring) -> str:
    if text.strip() and not is_installed(text):
        raise UserError("it is a plugin that Sidelight did not write")
    source = Path(__file__).with_name("plugin.js").read_text("utf-8")
    return _HEADER + source.replace(_PLACEHOLDER, json.dumps(in_utf8(wiring.json_file)))


def uninstalled(text: str) -> str:
    return "" if is_installed(text) else text


def why_renew(text: str, path: Path) -> str | None:
    """Version 2 refuses a plugin with no default export, and says so only in its log."""
    refused = is_installed(text) and "\nexport default " not in text and _has_version_2()
    return "OpenCode 2 refuses this plugin" if refused else None


def obstacle(text: str, path: Path) -> str | None:
    """OpenCode asks for no trust."""
    return None


def _has_version_2() -> bool:
    for path in databases(OpenCode().default_dir()):
        with suppress(sqlite3.Error), reading(path) as database:
            if "session_v2" in database.tables:
                return True
    return False
