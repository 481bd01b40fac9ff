"""Filling the slot that is not running, so that an interruption harms nothing."""

import hashlib
from collections.abc import Callable
from typing import Protocol

import click

from sidelight.boards.bundle import slot_files
from sidelight.boards.schema import Board
from sidelight.errors import UserError

NO_ROOM = "The board is full. Remove some files, or run `sidelight flash --erase` over USB."


class Slots(Protocol):
    """A board's two slots. Names are paths within one, and only the spare one is changed."""

    def digests(self, spare: bool) -> dict[str, str]:
        """The first half of each file's SHA-256."""

    def write(self, name: str, content: bytes, sent: Callable[[int], None]) -> None: ...

    def copy(self, name: str) -> None:
        """From the running slot."""

    def remove(self, name: str) -> None: ...


def fill_spare(slots: Slots, board: Board, optimise: bool) -> bool:
    """False if there is no need, since the running slot has this version."""
    files = slot_files(board, compiled=True, optimise=optimise)
    wanted = {name: hashlib.sha256(content).hexdigest()[:32] for name, content in files.items()}
    running = slots.digests(spare=False)
    if running == wanted:
        click.echo("Its files are up to date.")
        return False
    there = slots.digests(spare=True)
    for name in sorted(there.keys() - wanted.keys()):
        slots.remove(name)
    missing = [name for name in files if there.get(name) != wanted[name]]
    to_send = [name for name in missing if running.get(name) != wanted[name]]
    size = sum(len(files[name]) for name in to_send)
    label = f"Sending {len(to_send)} of {len(files)} files ({-(-size // 1024)} KB)"
    with click.progressbar(length=size + len(missing), label=label) as bar:
        for name in missing:
            if name in to_send:
                slots.write(name, files[name], bar.update)
            else:
                slots.copy(name)
            bar.update(1)
    if wrong := slots.digests(spare=True).items() ^ wanted.items():
        raise damaged(min(wrong)[0])
    return True


def damaged(name: str) -> UserError:
    return UserError(
        f"{name!r} arrived damaged, so the board keeps what it ran before. Run the same command "
        "again; if this repeats, use USB and another cable."
    )


def is_full(board_error: str) -> bool:
    return "ENOSPC" in board_error or board_error.endswith(": 28")
