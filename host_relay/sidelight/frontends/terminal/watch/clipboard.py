"""Copying by a program, for terminals that ignore the escape sequence for it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress

from sidelight.programs import find_program

_PATIENCE_SECONDS = 2


def copy(text: str) -> bool:
    """Whether any program took it."""
    taken = False
    for name, *options in _commands():
        if program := find_program(name):
            with suppress(OSError, subprocess.SubprocessError):
                subprocess.run(
                    [program, *options],
                    input=text.encode(errors="replace"),
                    stdout=subprocess.DEVNULL,  # xclip stays behind, and would hold a pipe open
                    stderr=subprocess.DEVNULL,
                    timeout=_PATIENCE_SECONDS,
                    check=True,
                )
                taken = True
    return taken


def _commands() -> Iterator[list[str]]:
    if os.environ.get("TMUX"):  # by default it drops the sequence
        yield ["tmux", "load-buffer", "-w", "-"]
    if "SSH_CONNECTION" in os.environ:  # this computer's clipboard is not the user's
        return
    if sys.platform == "darwin":
        yield ["pbcopy"]
    elif os.environ.get("WAYLAND_DISPLAY"):
        yield ["wl-copy"]
    elif os.environ.get("DISPLAY"):
        yield ["xclip", "-selection", "clipboard"]
