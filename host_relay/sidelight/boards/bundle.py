"""The files that one board needs. `flash` installs them, and the simulator runs the same ones."""

import hashlib
import json
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

import sidelight_fw
import sidelight_layouts
from sidelight.boards.compiler import compile_program
from sidelight.boards.schema import VERSION, Board
from sidelight.boards.wiring import MEMORY
from sidelight_layouts.style import font_names

_FIRMWARE = Path(sidelight_fw.__file__).parent
_LAYOUTS = Path(sidelight_layouts.__file__).parent
_IMPORTED_DRIVER = re.compile(rb"from sidelight_fw\.drivers\.(\w+) import")
_FOR_THE_HOST = ("name", "usb", "flash_baud", "family", "status", "notes", "warning", "sources")
_version = cache(version)


def main_py() -> bytes:
    return _source(_FIRMWARE / "boot_main.py")


def slot_files(board: Board, compiled: bool, optimise: bool = True) -> dict[str, bytes]:
    """Each file by its path within a slot."""
    files = _sources(board)
    files["firmware.json"] = _json(_identity(files))
    return compiled_for(board, files, optimise) if compiled else files


def compiled_for(board: Board, files: dict[str, bytes], optimise: bool = True) -> dict[str, bytes]:
    panel = {"one_bit": board.kind == "epaper", "round": board.round}
    return compile_program(files, panel, json.loads(files["firmware.json"])["build"], optimise)


def firmware_identity(board: Board) -> dict[str, str]:
    """What this board's hello says when it runs this version."""
    return _identity(_sources(board))


def board_json(board: Board) -> dict[str, Any]:
    """The board as its firmware reads it: a part or pin that it lacks has no key."""
    facts = _without_gaps(msgspec.to_builtins(board))
    display = board.display
    (left, top), (columns, rows) = display.offset, display.memory or MEMORY[display.chip]
    right, bottom = columns - display.width - left, rows - display.height - top
    facts["display"]["margins"] = [left, top, right, bottom]
    facts |= {"version": VERSION, "kind": board.kind}
    return {key: value for key, value in facts.items() if key not in _FOR_THE_HOST}


def _without_gaps(table: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_gaps(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not None
    }


def _identity(files: dict[str, bytes]) -> dict[str, str]:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return {"version": _version("sidelight"), "build": digest.hexdigest()[:12]}


def _sources(board: Board) -> dict[str, bytes]:
    unused = ("boot_main", "lcd_refresh" if board.kind == "epaper" else "paper_refresh")
    firmware = [
        path
        for path in _FIRMWARE.rglob("*.py")
        if path.stem not in unused and path.parent.name != "drivers"
    ]
    fonts = font_names(board.width, board.height, board.dpi, board.kind)
    layouts = [*_LAYOUTS.glob("*.py"), *_LAYOUTS.glob("shapes/*.py")]
    layouts += [_LAYOUTS / "fonts" / f"{name}.font" for name in fonts]
    files = {"board.json": _json(board_json(board))}
    for root, paths in ((_FIRMWARE, firmware + _drivers(board)), (_LAYOUTS, layouts)):
        for path in sorted(paths):
            files[path.relative_to(root.parent).as_posix()] = _source(path)
    return files


def _drivers(board: Board) -> list[Path]:
    """The drivers of its chips, and the ones that those import."""
    wanted: list[str] = ["__init__", "pins", "buttons"]
    wanted += [part.chip for part in (board.display, board.touch, board.power) if part]
    wanted += ["battery"] if board.battery else []
    found: dict[str, Path] = {}
    while wanted:
        name = wanted.pop()
        if name not in found:
            found[name] = _FIRMWARE / "drivers" / f"{name}.py"
            wanted += map(bytes.decode, _IMPORTED_DRIVER.findall(found[name].read_bytes()))
    return list(found.values())


def _source(path: Path) -> bytes:
    content = path.read_bytes()
    # The same build on every computer, whatever git did to the line ends.
    return content.replace(b"\r\n", b"\n") if path.suffix == ".py" else content


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
