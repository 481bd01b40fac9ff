"""The files that the plugin runs on, which must match the Sidelight that it talks to."""

import json
from importlib.resources import files
from pathlib import Path

from sidelight.frontends.streamdeck.protocol import KIND, VERSION
from sidelight.paths import in_utf8, run_dir


def relay_file() -> Path:
    return run_dir() / f"{KIND}.json"


def script_files() -> dict[str, bytes]:
    source = files("sidelight.frontends.streamdeck") / "plugin"
    where = {"version": VERSION, "relayFile": in_utf8(relay_file())}
    return {
        **{name: (source / name).read_bytes() for name in ("plugin.js", "websocket.js")},
        "package.json": b'{"type": "module"}\n',
        "sidelight.json": json.dumps(where).encode() + b"\n",
    }


def is_current(folder: Path) -> bool:
    try:
        return all((folder / name).read_bytes() == data for name, data in script_files().items())
    except OSError:
        return False
