"""Which version of Claude Code will read a settings file."""

import re
import subprocess
from contextlib import suppress
from pathlib import Path

import msgspec

from sidelight.programs import find_program
from sidelight.sources.claude.registry import entries
from sidelight.sources.records import Unreadable, decode

Version = tuple[int, ...]

_TAIL_BYTES = 256 * 1024


class Stamped(msgspec.Struct):
    version: str


_STAMPED = msgspec.json.Decoder(Stamped)


def oldest_version(config_dirs: list[Path]) -> Version | None:
    """Running sessions count too: they reload their settings, and an editor may bundle its own."""
    versions = [
        _recorded_in(path)
        for config_dir in config_dirs
        for path, entry in entries(config_dir)
        if entry and entry.alive
    ]
    versions.append(_on_path() or _last_used(config_dirs))
    return min(filter(None, versions), default=None)


def _on_path() -> Version | None:
    if program := find_program("claude"):
        with suppress(OSError, subprocess.SubprocessError):
            printed = subprocess.check_output(
                [program, "--version"],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=Path(program).parent,  # npm's claude.cmd looks for node in this folder first
                timeout=10,
            )
            return _version(rb"(\d+)\.(\d+)\.(\d+) \(Claude Code\)", printed)
    return None


def _last_used(config_dirs: list[Path]) -> Version | None:
    paths = [path for folder in config_dirs for path in folder.glob("projects/*/*.jsonl")]
    with suppress(OSError):
        paths.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    return next(filter(None, map(_recorded_in, paths[:10])), None)


def _recorded_in(path: Path) -> Version | None:
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        for line in reversed(file.readlines()):
            with suppress(Unreadable):
                return _version(rb"^(\d+)\.(\d+)\.(\d+)", decode(_STAMPED, line).version.encode())
    return None


def _version(pattern: bytes, text: bytes) -> Version | None:
    found = re.search(pattern, text)
    return tuple(map(int, found.groups())) if found else None
