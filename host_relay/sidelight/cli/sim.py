"""sidelight sim"""

import os
import re
import threading
from pathlib import Path
from typing import Any

import click

from sidelight.boards.catalogue import any_size_board, find_board
from sidelight.boards.schema import Board, Kind
from sidelight.cli.run import simulator_answers_option
from sidelight.errors import UserError
from sidelight.frontends.board.screens import SCREENS
from sidelight.programs import find_program
from sidelight.relay.signals import on_signals
from sidelight_sim.interpreter import HEAP_KB, Interpreter, check_micropython
from sidelight_sim.scenes import SCENES
from sidelight_sim.session import Plan, simulate

_DEFAULT_BOARD = "cyd"


def _one_of(*names: str) -> "click.Choice[str]":
    return click.Choice(names, case_sensitive=False)


@click.command()
@click.option("--board", metavar="ID", help="One of `sidelight boards`.  [default: cyd]")
@click.option("--size", metavar="WxH", help="A panel of any size, in place of a board.")
@click.option(
    "--kind",
    type=_one_of("lcd", "epaper", "matrix"),
    help="What --size is a panel of; epaper is one-bit.  [default: lcd]",
)
@click.option("--round", "is_round", is_flag=True, help="Make the panel of --size round.")
@click.option("--rotation", type=_one_of("0", "90", "180", "270"), help="Turn the board.")
@click.option("--theme", type=_one_of("dark", "light"), help="In place of the board's own.")
@click.option(
    "--link",
    type=_one_of("usb", "wifi", "ble"),
    default="usb",
    help="Start unplugged and paired for this radio; ble needs Linux and dbus-daemon.",
)
@click.option("--demo", is_flag=True, help="Play a scripted fleet through a scratch relay.")
@click.option("--scene", type=_one_of(*SCENES), help="Draw a fixed fleet at a fixed time.")
@click.option("--screen", type=_one_of(*SCREENS), default="deck", help="The screen to start on.")
@click.option("--micropython", metavar="PATH", help="Run the firmware on this MicroPython 1.29.")
@click.option(
    "--heap",
    type=click.IntRange(16, 65536),
    metavar="KB",
    help=f"The heap of --micropython.  [default: {HEAP_KB}]",
)
@click.option("--headless", is_flag=True, help="Open no window, and exit non-zero on any fault.")
@click.option(
    "--screenshot",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE.png",
    help="Save the settled screen at true size and exit, headless.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 86400),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait, headless, for the picture to settle.",
)
@click.option("--zoom", type=click.IntRange(1, 64), help="Window pixels for each of the screen's.")
@simulator_answers_option
def command(
    board: str | None,
    size: str | None,
    kind: Kind | None,
    is_round: bool,
    rotation: str | None,
    theme: str | None,
    micropython: str | None,
    heap: int | None,
    simulator_answers: bool,
    **rest: Any,
) -> None:
    """Show a simulated board, on the running relay or on its own if none runs."""
    if rest["demo"] and (rest["scene"] or simulator_answers):
        raise click.UsageError("--demo goes with neither --scene nor --simulator-answers.")
    if rest["screenshot"] and rest["screenshot"].suffix.lower() != ".png":
        raise click.UsageError("The name given to --screenshot must end in .png.")
    settings: dict[str, object] = {"theme": theme} if theme else {}
    if rotation:
        settings["rotation"] = int(rotation)
    chosen = _board(board, size, kind, is_round)
    _show(
        Plan(chosen, _interpreter(micropython, heap), settings, answers=simulator_answers, **rest)
    )


def show_default() -> None:
    """What the bare command shows to someone who has no display."""
    _show(Plan(find_board(_DEFAULT_BOARD)))


def _show(plan: Plan) -> None:
    stop = threading.Event()
    on_signals(stop.set)
    simulate(plan, stop, click.echo)


def _board(name: str | None, size: str | None, kind: Kind | None, is_round: bool) -> Board:
    if size is None:
        if kind or is_round:
            raise click.UsageError("--kind and --round need --size.")
        return find_board(_DEFAULT_BOARD if name is None else name)
    if name is not None:
        raise click.UsageError("Give --board or --size, not both.")
    sides = re.fullmatch(r"\s*(\d{1,6})\s*[xX×]\s*(\d{1,6})\s*", size)
    if not sides:
        raise click.UsageError("--size must be a width and a height, like 320x240.")
    width, height = int(sides[1]), int(sides[2])
    if is_round and width != height:
        raise click.UsageError("A round panel must be as wide as it is high.")
    return any_size_board(width, height, kind or "lcd", is_round)


def _interpreter(micropython: str | None, heap: int | None) -> Interpreter:
    if micropython is None:
        if heap:
            raise click.UsageError("--heap needs --micropython, as CPython's cannot be capped.")
        return Interpreter()
    found = find_program(os.path.expanduser(micropython))  # noqa: PTH111 (it never raises)
    if not found:
        raise UserError(f"There is no program {micropython}.")
    path = Path(found).absolute()
    check_micropython(path)
    return Interpreter(path, heap or HEAP_KB)
