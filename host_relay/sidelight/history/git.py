"""Asking git about commits. Nothing here lets a repository's settings start a program."""

import os
import re
import subprocess
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sidelight.programs import find_program

SHA = re.compile(r"[0-9a-f]{7,64}")
LONGEST_DIFF = 2_000_000  # bytes

_SECONDS = 20
_REFLOG_ENTRY = re.compile(r"^(\w+) HEAD@\{(\d+)\} commit(?: \(\w+\))?: (.*)$", re.MULTILINE)
_NO_PROGRAMS = ("--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-color")


class Commit(NamedTuple):
    sha: str
    at: int
    subject: str


@lru_cache(maxsize=64)
def commits_made_in(directory: Path) -> list[Commit]:
    """From the reflog, in which a pull or a rebase is no commit. Cached: clear it between reads."""
    log = _git(directory, "log", "-g", "--date=unix", "--format=%H %gd %gs", *_NO_PROGRAMS, "HEAD")
    return [Commit(sha, int(at), subject) for sha, at, subject in _REFLOG_ENTRY.findall(log or "")]


def diff_of(directory: Path, sha: str) -> str | None:
    """The commit's subject and patch, or None if git no longer has it."""
    if not SHA.fullmatch(sha):
        return None
    return _git(
        directory, "show", "--format=commit %h %s", *_NO_PROGRAMS, f"{sha}^{{commit}}", "--"
    )


def _git(directory: Path, *arguments: str) -> str | None:
    if not (git := find_program("git")):
        return None
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [git, "-C", str(directory), "-c", "core.fsmonitor=false", "--no-pager", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            # A partial clone would otherwise fetch what it lacks.
            env=environment | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"},
            timeout=_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            check=True,
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    cut = "\n[The rest of this diff is too long to show.]\n" if done.stdout[LONGEST_DIFF:] else ""
    return done.stdout[:LONGEST_DIFF].decode(errors="replace") + cut
