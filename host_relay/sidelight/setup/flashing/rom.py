"""Reading and writing a chip's whole flash, with esptool."""

import re
import subprocess
import sys
import time
from pathlib import Path

import click

from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.paths import state_dir
from sidelight.setup.flashing.images import OFFSETS
from sidelight.setup.flashing.usb import Plug
from sidelight.setup.terminal import printable

_SAFE_BAUD = 115_200
_RESTART_SECONDS = 2
_BY_HAND = (
    "Hold the board's BOOT button, tap Reset or plug it in, let go, and run this command again."
)


def back_up(plug: Plug, board: Board) -> Path:
    folder = state_dir() / "backups"
    path = folder / f"{board.id}-{time.strftime('%Y%m%d-%H%M%S')}.bin"
    draft = path.with_suffix(".part")
    try:
        # A board's flash may hold WiFi passwords.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.touch(mode=0o600)
        try:
            command = ["read-flash", "0", "ALL", str(draft)]
            _esptool(plug, board, ["--after", "no-reset", *command], "Nothing was erased.")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Nothing was erased.") from error
    return path


def erase_and_write(plug: Plug, board: Board, image: Path) -> None:
    """esptool checks the chip before it erases, and the flash's hash after it writes."""
    command = ["write-flash", "--erase-all", hex(OFFSETS[board.mcu]), str(image.absolute())]
    _esptool(plug, board, command, "The same command repairs a half-written board.")


def _esptool(plug: Plug, board: Board, arguments: list[str], outcome: str) -> None:
    for baud in (board.flash_baud, _SAFE_BAUD):
        port = plug.port
        options = ["--chip", board.mcu, "--port", port, "--baud", str(baud)]
        # A process of its own: it draws its own progress, and its licence is not ours.
        run = subprocess.run(
            [sys.executable, "-m", "esptool", *options, *arguments],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
        )
        if run.returncode == 0:
            return
        complaint = printable(run.stderr).strip()
        if found := re.search(r"This chip is ([\w-]+)", " ".join(complaint.split())):
            raise UserError(wrong_chip(board, found[1]))
        if baud == _SAFE_BAUD:
            break
        # Native USB comes back under another name once it has been reset into its bootloader.
        time.sleep(_RESTART_SECONDS if plug.usb_id else 0)
        plug.follow()
        if "Failed to connect" in complaint and plug.port == port:
            break
        click.echo("That failed. Trying once more, slowly.")
    raise UserError(f"esptool failed:\n{complaint[-1000:]}\n{_BY_HAND} {outcome}")


def wrong_chip(board: Board, found: str) -> str:
    return (
        f"This board's chip is {found}, but {board.id} has an {board.mcu}. Nothing was changed. "
        "`sidelight boards` lists the others."
    )
