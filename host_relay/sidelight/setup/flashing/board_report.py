"""`sidelight doctor --board`: what a real board shows and measures, ready to paste in a report."""

import platform
from contextlib import ExitStack
from importlib.metadata import version

import click

from sidelight.boards.bundle import firmware_identity
from sidelight.boards.catalogue import load_boards
from sidelight.errors import UserError
from sidelight.setup.displays import display_with_id
from sidelight.setup.flashing.card import LOOKS
from sidelight.setup.flashing.card_link import card_link
from sidelight.setup.flashing.usb import Plug, choose_port
from sidelight.setup.terminal import agree, printable

_QUESTIONS = {
    "legible": "Does a test card fill the screen, with text that is not mirrored?",
    "upright": "Does its arrow point up?",
    "clean": "Is it free of stripes, noise and flicker?",
}
_LCD_QUESTIONS = {"white on black": "Is it white on black?", "red": "Is the box marked Red red?"}
_FIGURES = {
    "boot_ms": ("boot", "ms"),
    "paint_ms": ("paint", "ms"),
    "heap": ("Python heap free", "bytes"),
    "heap_size": ("Python heap", "bytes"),
    "idf_free": ("ESP-IDF heap free", "bytes"),
    "idf_largest": ("ESP-IDF largest block", "bytes"),
}


def report_on_board(port: str | None) -> bool:
    """Print the report, and say whether the user saw what they should."""
    with ExitStack() as stack:
        plug = Plug(choose_port(port, yes=False), stack)
        link = stack.enter_context(card_link(plug.port))
        hello = link.hello
        known = display_with_id(hello.id)[1]
        link.show({key: getattr(known, key, None) for key in LOOKS})
        health = link.health()
        questions = _QUESTIONS | (_LCD_QUESTIONS if hello.kind == "lcd" else {})
        answers = {name: _ask(question) for name, question in questions.items()}
    board = load_boards().get(hello.board)
    is_current = board is not None and firmware_identity(board)["build"] == hello.firmware.build
    rows = {
        "Sidelight": f"{version('sidelight')} on {platform.system()} {platform.machine()}",
        "board": f"{hello.board}, USB {plug.usb_id or 'unknown'}",
        "firmware": f"{hello.firmware.version} ({hello.firmware.build})",
    }
    # Older firmware has only "heap", with ESP-IDF's largest block counted in it.
    for key, (name, unit) in _FIGURES.items():
        value = health.get(key) if "heap_size" in health else None
        rows[name] = f"{value:,} {unit}" if isinstance(value, int) else "unknown"
    words = {True: "yes", False: "NO", None: "not asked"}
    rows |= {name: words[answer] for name, answer in answers.items()}
    lines = (printable(f"{name:<22} {value}") for name, value in rows.items())
    click.echo("\n".join(["Paste this into your report:", "```", *lines, "```"]))
    if not is_current:
        click.echo("Its firmware is not this version's. `sidelight flash` updates it.")
    if False in answers.values():
        click.echo("`sidelight flash --adjust` puts the panel, colours and rotation right.")
    return False not in answers.values()


def _ask(question: str) -> bool | None:
    try:
        return agree(question, True, "an answer on standard input")
    except UserError:
        return None  # nobody is there, and the figures are still of use
