"""Asking the user, and printing what other programs and devices say."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from sidelight.errors import UserError


def is_attended() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def agree(question: str, default: bool, flag: str) -> bool:
    """`flag` is what a script passes in place of an answer."""
    with _needing(flag):
        return click.confirm(question, default)


def choose(question: str, choices: Sequence[str], default: str | None, flag: str) -> str:
    kind = click.Choice(choices, case_sensitive=False)
    with _needing(flag):
        return str(click.prompt(question, default, type=kind, show_choices=len(choices) <= 4))


def printable(text: str) -> str:
    """Without the codes that would steer a terminal."""
    return "".join(each for each in text if each.isprintable() or each in "\n\t")


def nobody_to_ask(flag: str) -> UserError:
    return UserError(f"There is nobody to ask. In a script, pass {flag}.")


@contextmanager
def _needing(flag: str) -> Iterator[None]:
    if sys.stdin is None:
        raise nobody_to_ask(flag)
    try:
        yield
    except click.Abort:
        if is_attended():
            raise
        click.echo()
        raise nobody_to_ask(flag) from None
