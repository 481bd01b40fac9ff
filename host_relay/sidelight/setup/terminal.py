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


def agree_or_see_diff(question: str, flag: str) -> str:
    """One of "yes", "no" and "diff"."""

    def complete(typed: str) -> str:
        for answer in ("no", "yes", "diff"):
            if answer.startswith(typed.strip().lower()):
                return answer
        raise click.UsageError("Type y, n or d.")

    with _needing(flag):
        prompt = f"{question} (d shows the diff) [y/N/d]"
        return str(click.prompt(prompt, "no", show_default=False, value_proc=complete))


def choose(question: str, choices: Sequence[str], default: str | None, flag: str) -> str:
    kind = click.Choice(choices, case_sensitive=False)
    with _needing(flag):
        return str(click.prompt(question, default, type=kind, show_choices=len(choices) <= 4))


def printable(text: str) -> str:
    """Without the codes that would steer a terminal."""
    return "".join(char for char in text if char.isprintable() or char in "\n\t")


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
