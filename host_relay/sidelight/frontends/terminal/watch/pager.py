"""Showing a transcript in the user's pager."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sidelight.errors import UserError
from sidelight.programs import find_program


def page(path: Path, suspend: Callable[[], AbstractContextManager[None]]) -> None:
    """The pager gets the file as its input and never its name, which less would give to a shell."""
    command = _pager()
    try:
        if not path.is_file():
            raise UserError("Its transcript is not on this computer.")
        transcript = path.open("rb")
    except OSError as error:
        raise UserError(f"Cannot read its transcript: {error.strerror}.") from error
    failure = None
    with transcript, suspend():
        before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the pager
        try:
            subprocess.run(command, stdin=transcript, check=False)
        except OSError as error:
            failure = error  # Textual would not take the terminal back after an exception
        finally:
            signal.signal(signal.SIGINT, before)
    if failure:
        raise UserError(f"Cannot start the pager: {failure.strerror}.")


def _pager() -> list[str]:
    is_windows = sys.platform == "win32"
    try:
        words = shlex.split(os.environ.get("PAGER", ""), posix=not is_windows)
    except ValueError as error:
        raise UserError(f"PAGER cannot be read: {error}.") from error
    for name, *options in [words] if words else [["less"], ["more"]]:
        if program := find_program(name.strip('"')):
            return [program, *options]
    raise UserError("No pager was found. Set PAGER to one.")
