"""`sidelight flash`, step by step."""

from contextlib import ExitStack
from dataclasses import replace

import click

from sidelight.api import published
from sidelight.boards.bundle import firmware_identity
from sidelight.boards.catalogue import find_board, load_boards
from sidelight.boards.compiler import compiler_version
from sidelight.boards.listing import board_table
from sidelight.boards.schema import Board
from sidelight.errors import UserError
from sidelight.settings.store import load_settings
from sidelight.setup.displays import display_with_id
from sidelight.setup.flashing import by_cable, images, stock
from sidelight.setup.flashing.card import TestCard, next_variant
from sidelight.setup.flashing.card_link import card_link
from sidelight.setup.flashing.flags import Flags
from sidelight.setup.flashing.remember import name_for, remember
from sidelight.setup.flashing.repl import Repl, open_repl
from sidelight.setup.flashing.usb import Plug, choose_port
from sidelight.setup.terminal import agree, choose


def flash(flags: Flags) -> None:
    # What can be refused is refused before a port is touched.
    load_settings()
    compiler_version()
    board = find_board(flags.board) if flags.board else None
    if board and flags.image:
        images.check_image(flags.image, board)
    with ExitStack() as loans:
        plug = Plug(choose_port(flags.port, flags.yes), loans)
        try:
            _set_up(plug, board, flags)
        except (KeyboardInterrupt, click.Abort):
            click.echo("\nSet-up is not finished. `sidelight flash` goes on from here.", err=True)
            raise click.Abort from None
    if load_settings().has_displays and not published.is_running():
        click.echo("Run `sidelight` to see your agents on it.")


def _set_up(plug: Plug, board: Board | None, flags: Flags) -> None:
    board, erased = _install(plug, board, flags)
    tried = [board]
    while not _finish(plug, tried[-1], erased, flags):
        tried.append(next_variant(tried))
        click.echo(f"Trying another panel: {tried[-1].name}")
        with open_repl(plug.port) as repl:
            if repl is None:
                raise UserError("The board stopped answering. Run the same command again.")
            by_cable.install(repl, tried[-1], flags.optimise)


def _install(plug: Plug, board: Board | None, flags: Flags) -> tuple[Board, bool]:
    """The board, and whether it was erased."""
    click.echo(f"Looking at {plug.port}")
    with open_repl(plug.port) as repl:
        board = board or _which_board(plug, repl, flags)
        reason = stock.shortcoming(repl.interpreter if repl else None, board)
        if repl and not reason and not flags.erase:
            _note_what_is_kept(repl, board, flags)
            _copy_files(repl, board, flags)
            return board, False
        image, backup = stock.prepare(board, reason or "You asked for --erase.", flags)
        restarting = stock.leave_for_bootloader(plug, repl)
    stock.write(plug, board, image, backup, restarting, flags.yes)
    with stock.new_repl(plug, board) as repl:
        _copy_files(repl, board, flags)
    return board, True


def _which_board(plug: Plug, repl: Repl | None, flags: Flags) -> Board:
    boards = load_boards()
    usable = repl and repl.interpreter.version >= images.OLDEST
    installed = by_cable.installed_board(repl) if repl and usable else None
    if installed in boards:
        click.echo(f"It was set up as {installed}. If that is wrong, use --board.")
        return boards[installed]
    if flags.yes:
        raise UserError("Name the board with --board. `sidelight boards` lists them.")
    likely = [
        board
        for board in boards.values()
        if (not repl or board.mcu == repl.interpreter.mcu)
        and (not plug.usb_id or not board.usb or plug.usb_id in map(str.lower, board.usb))
    ]
    click.echo(board_table(likely or boards.values()))
    return boards[choose("Which board is it? Type its ID", list(boards), None, "--board")]


def _note_what_is_kept(repl: Repl, board: Board, flags: Flags) -> None:
    build = repl.interpreter.build
    if flags.image or (build and build != board.build):
        better = flags.image or board.build
        click.echo(f"The board keeps its MicroPython. --erase replaces that with {better}.")


def _copy_files(repl: Repl, board: Board, flags: Flags) -> None:
    by_cable.check_stored_files(repl)
    if by_cable.has_foreign_main(repl):
        kept = by_cable.name_for_foreign_main(repl)
        click.echo(f"Another program's main.py is on the board. It is kept as {kept}.")
        if not (flags.yes or agree("Start Sidelight in its place?", False, "--yes")):
            raise UserError("Nothing was changed.")
    by_cable.install(repl, board, flags.optimise)


def _finish(plug: Plug, board: Board, erased: bool, flags: Flags) -> bool:
    """Show the test card and remember the display. False if its panel is another."""
    build = firmware_identity(board)["build"]
    with card_link(plug.port, build) as link:
        hello = link.hello
        if hello.firmware.build != build:
            raise UserError("The board started another version. Check its boot.py, or use --erase.")
        name = name_for(hello.id, board, flags.name)
        known = display_with_id(hello.id)[1]
        # Its touch calibration went with its files.
        card = TestCard(link, board, known, replace(flags, adjust=flags.adjust or erased))
        if not card.is_legible():
            return False
        card.adjust()
        outcome = remember(name, hello.id, board, plug, card.looks)
    click.echo(f"{name} is ready. {outcome}")
    if erased and known and known.radio:
        click.echo(f"Its key was erased. `sidelight pair --{known.radio}` gives it a new one.")
    return True
