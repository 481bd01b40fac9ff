"""What the user said on the command line, and asking them for the rest."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from sidelight.errors import UserError

DOWNLOAD_SITE = "https://micropython.org"


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """None is a question still to be asked."""

    port: str | None = None
    board: str | None = None
    name: str | None = None
    yes: bool = False
    erase: bool = False
    backup: bool | None = None
    image: Path | None = None
    mirror: str = DOWNLOAD_SITE
    adjust: bool = False
    rotation: int | None = None
    invert: bool | None = None
    color_order: str | None = None
    calibrate: bool | None = None


def agree(question: str, default: bool, flag: str) -> bool:
    with _needing(flag):
        return click.confirm(question, default)


def choose(question: str, choices: Sequence[str], default: str | None, flag: str) -> str:
    kind = click.Choice(choices, case_sensitive=False)
    with _needing(flag):
        return str(click.prompt(question, default, type=kind, show_choices=len(choices) <= 4))


def printable(text: str) -> str:
    """What a device says of itself must not steer the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "" for each in text)


@contextmanager
def _needing(flag: str) -> Iterator[None]:
    try:
        yield
    except click.Abort:
        if sys.stdin.isatty():
            raise
        click.echo()
        raise UserError(f"There is nobody to ask. In a script, pass {flag}.") from None
