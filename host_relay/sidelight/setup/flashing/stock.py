"""Making sure that a board runs a stock MicroPython that Sidelight can use."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import click
import msgspec

from sidelight.boards.schema import Board
from sidelight.boards.wiring import faults
from sidelight.errors import UserError
from sidelight.setup.flashing import images, rom
from sidelight.setup.flashing.flags import Flags
from sidelight.setup.flashing.repl import Interpreter, Repl, open_repl
from sidelight.setup.flashing.usb import Plug
from sidelight.setup.terminal import agree, printable

RETURN_SECONDS = 90.0

_BYTECODE = 6
_MICROPYTHON_USB = "303a:4001"  # native USB, which esptool cannot reset while it runs


def shortcoming(found: Interpreter | None, board: Board) -> str | None:
    """Why this board needs a new MicroPython, if it does."""
    if found is None:
        return "MicroPython does not answer on this board."
    name, version = printable(found.name), ".".join(map(str, found.version))
    if found.name != "micropython":
        return f"This board runs {name}, not MicroPython."
    # Old versions do not name their chip, and then esptool checks it.
    if found.mcu != board.mcu and (found.machine or found.platform != "esp32"):
        raise UserError(rom.wrong_chip(board, found.mcu))
    if found.version < images.OLDEST:
        return "This board runs MicroPython {}; Sidelight needs {}.{}.".format(
            version, *images.OLDEST
        )
    if found.bytecode != _BYTECODE:
        return f"This board runs MicroPython {version}, which cannot load Sidelight's files."
    for key, cause in faults(msgspec.structs.replace(board, build=found.build)):
        return printable(f"This board's MicroPython is the wrong build: {key} {cause}.")
    return None


def prepare(board: Board, reason: str, flags: Flags) -> tuple[Path, bool]:
    """Ask and download, changing nothing. Return the image, and whether to make a backup."""
    click.echo(reason)
    click.echo(
        f"Installing {board.build} erases the whole board: its firmware, files and settings."
    )
    if board.warning:
        click.echo(f"Warning: {board.warning}")
        if flags.backup is False:
            raise UserError(f"{board.id} is flashed only after a backup. Leave out --no-backup.")
    backup = flags.backup
    if backup is None:
        question = "Save a copy of it first? That takes a few minutes."
        backup = bool(board.warning) or flags.yes or agree(question, True, "--yes or --backup")
    if not (flags.yes or agree("Erase the board?", False, "--yes")):
        raise UserError("Nothing was changed.")
    image = flags.image or images.download_image(board, flags.mirror)
    images.check_image(image, board)
    return image, backup


def leave_for_bootloader(plug: Plug, repl: Repl | None) -> bool:
    """Say whether the board is now restarting under another name."""
    if repl and plug.usb_id == _MICROPYTHON_USB:
        repl.enter_bootloader()
        return True
    return False


def write(plug: Plug, board: Board, image: Path, backup: bool, restarting: bool, yes: bool) -> None:
    bootloader = rom.Bootloader(plug, board, requested=restarting)
    deadline = time.monotonic() + 10
    while restarting and not (plug.follow() and plug.usb_id != _MICROPYTHON_USB):
        restarting = time.monotonic() < deadline
        time.sleep(0.2)
    if backup and (path := _back_up(bootloader, board, yes)):
        click.echo(f"Saved {path}. To restore it: esptool write-flash 0 FILE")
    bootloader.erase_and_write(image)


def _back_up(bootloader: rom.Bootloader, board: Board, yes: bool) -> Path | None:
    """None if it failed and the user would rather go on without one."""
    for baud in (board.flash_baud, rom.SAFE_BAUD):
        try:
            return bootloader.back_up(baud)
        except rom.TransferFailed as error:
            click.echo(error, err=True)
        may_skip = not (board.warning or yes)
        if may_skip and agree("The backup failed. Erase without one?", False, "--no-backup"):
            return None
        if baud == rom.SAFE_BAUD:
            break
        click.echo("Trying once more, slowly. That takes about six minutes.")
    way_round = "" if board.warning else " --no-backup goes on without one."
    raise UserError(f"The backup failed, so nothing was erased.{way_round}")


@contextmanager
def new_repl(plug: Plug, board: Board) -> Iterator[Repl]:
    """The prompt of a board that was just written, wherever it comes back."""
    click.echo("Waiting for MicroPython to start. If it does not, tap Reset or replug the board.")
    deadline = time.monotonic() + RETURN_SECONDS
    while time.monotonic() < deadline:
        with ExitStack() as stack:
            repl = None
            with suppress(UserError):  # a port comes and goes as the board starts
                repl = stack.enter_context(open_repl(plug.port)) if plug.follow() else None
            if repl:
                if reason := shortcoming(repl.interpreter, board):
                    raise UserError(f"{reason} Try another --image.")
                yield repl
                return
        time.sleep(0.5)
    raise UserError("MicroPython was written but does not answer. Replug it and run this again.")
