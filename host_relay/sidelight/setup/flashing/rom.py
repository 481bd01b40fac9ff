"""Reading and writing a chip's whole flash, with esptool."""

import re
import subprocess
import time
from pathlib import Path

import click

from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.paths import state_dir
from sidelight.programs import python_command
from sidelight.setup.flashing.images import OFFSETS
from sidelight.setup.flashing.usb import Plug
from sidelight.setup.terminal import printable

SAFE_BAUD = 115_200
BOOT_BUTTON_SECONDS = 60.0

_RESTART_SECONDS = 2
_USB_JTAG = "303a:1001"  # the USB port that is built into an S3 or C3
_HOLD_BOOT = (
    "The board does not enter its bootloader by itself. Hold its BOOT button, tap Reset if it has "
    'one, and keep holding BOOT until you see "Connected".'
)
_WCH_DRIVER = (
    "On macOS, a board with a CH9102 or CH343 USB chip needs WCH's CH34x driver. Install it, and "
    "use the port named wchusbserial."
)


class TransferFailed(UserError):
    """esptool reached the chip, and then lost data. A lower speed may do."""


class Bootloader:
    """A board's ROM bootloader. `requested` says that MicroPython was told to start it."""

    def __init__(self, plug: Plug, board: Board, requested: bool = False) -> None:
        self._plug, self._board, self._requested = plug, board, requested
        self._waiting = False  # an earlier command left the chip in it

    def back_up(self, baud: int) -> Path:
        folder = state_dir() / "backups"
        path = folder / f"{self._board.id}-{time.strftime('%Y%m%d-%H%M%S')}.bin"
        draft = path.with_suffix(".part")
        outcome = "Nothing was erased."
        try:
            # A board's flash may hold WiFi passwords.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.touch(mode=0o600)
            try:
                command = ["--after", "no-reset", "read-flash", "0", "ALL", str(draft)]
                self._run(baud, command, outcome)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}. {outcome}") from error
        self._waiting = True
        return path

    def erase_and_write(self, image: Path) -> None:
        """esptool checks the chip before it erases, and the flash's hash after it writes."""
        offset = hex(OFFSETS[self._board.mcu])
        # A reset over built-in USB does not read BOOT again, so a chip that was put into its
        # bootloader by hand would stay there. Only the usual reset undoes MicroPython's request.
        by_watchdog = self._plug.usb_id == _USB_JTAG and not self._requested
        command = ["--after", "watchdog-reset" if by_watchdog else "hard-reset"]
        command += ["write-flash", "--erase-all", offset, str(image.absolute())]
        outcome = "The same command repairs a half-written board."
        try:
            self._run(self._board.flash_baud, command, outcome)
        except TransferFailed:
            click.echo("That failed. Trying once more, slowly.")
            self._run(SAFE_BAUD, command, outcome)

    def _run(self, baud: int, command: list[str], outcome: str) -> None:
        deadline = None
        while True:
            port, was_waiting = self._plug.port, self._waiting
            complaint = self._esptool(baud, command)
            if complaint is None:
                return
            words = " ".join(complaint.split())
            failure = f"esptool failed:\n{complaint[-1000:]}\n"
            if found := re.search(r"This chip is ([\w-]+)", words):
                raise UserError(wrong_chip(self._board, found[1]))
            if "write to target RAM" in words:
                raise UserError(f"{failure}{_WCH_DRIVER} {outcome}")
            # Native USB comes back under another name once it has been reset into its bootloader.
            time.sleep(_RESTART_SECONDS if self._plug.usb_id else 0)
            is_there = self._plug.follow()
            is_same = is_there and self._plug.port == port
            if is_same and "Failed to connect" not in words:
                raise TransferFailed(f"{failure}Try another cable or USB socket. {outcome}")
            if was_waiting or (is_there and not is_same):
                continue
            if deadline is None:
                click.echo(_HOLD_BOOT)
                deadline = time.monotonic() + BOOT_BUTTON_SECONDS
            if time.monotonic() >= deadline:
                raise UserError(f"{failure}Run this again, holding BOOT throughout. {outcome}")

    def _esptool(self, baud: int, command: list[str]) -> str | None:
        """Its complaint, if it fails."""
        options = ["--chip", self._board.mcu, "--port", self._plug.port, "--baud", str(baud)]
        # A reset would take out a chip that only the BOOT button can put back.
        options += ["--before", "no-reset" if self._waiting else "default-reset"]
        self._waiting = False
        # A process of its own: it draws its own progress, and its licence is not ours.
        run = subprocess.run(
            python_command("esptool", *options, *command),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
        )
        return printable(run.stderr).strip() if run.returncode else None


def wrong_chip(board: Board, found: str) -> str:
    return (
        f"This board's chip is {found}, but {board.id} has an {board.mcu}. Nothing was changed. "
        "`sidelight boards` lists the others."
    )
