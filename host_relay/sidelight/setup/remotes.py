"""Adding another machine to the settings, and trying it."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import click

from sidelight.api import published
from sidelight.errors import UserError
from sidelight.programs import find_program
from sidelight.remote import wsl
from sidelight.remote.command import probe
from sidelight.remote.remote import command_of
from sidelight.settings.check import checked
from sidelight.settings.schema import RemoteSettings, Settings
from sidelight.settings.store import load_settings, update_settings

# By words in what the command said.
_ADVICE = {
    ("status 127", "not found in $PATH"): (
        "Install Sidelight there. A command's PATH is shorter than a login's, so give the whole "
        "path, such as .local/bin/sidelight."
    ),
    ("Permission denied (", "Host key verification"): (
        "The relay cannot type. Make plain `ssh HOST` work without a question, with a key or agent."
    ),
    ("not a TTY", "not a terminal"): "Leave -t out of the command.",
}


def advice(problem: str) -> str | None:
    return next((fix for signs, fix in _ADVICE.items() if any(s in problem for s in signs)), None)


def known_distribution(name: str) -> str:
    known = wsl.distributions()
    for distribution in known:
        if distribution.casefold() == name.strip().casefold():
            return distribution
    raise UserError(f"WSL has no distribution {name!r}. It has: {', '.join(known) or 'none'}.")


def runnable(words: Sequence[str]) -> list[str]:
    """The relay runs it with no shell, and from another directory."""
    program, *arguments = words
    if not find_program(program):
        unquoted = " Give the command after --, without quotes around it." * (" " in program)
        raise UserError(f"There is no program {program!r}.{unquoted}")
    is_path = Path(program).name != program
    return [str(Path(program).absolute()) if is_path else program, *arguments]


def add(name: str | None, remote: RemoteSettings) -> str:
    """Returns its name, which a distribution can go without."""
    name = (remote.wsl or "").lower() if name is None else name
    entry = {
        "command": remote.command or None,
        "wsl": remote.wsl,
        "count_usage": None if remote.count_usage else False,
    }
    checked({"remotes": {name: {}}}, Settings)
    replaced = name in load_settings().remotes
    update_settings({("remotes", name): entry})
    click.echo(f"{'Replaced' if replaced else 'Added'} {name}.")
    return name


def try_out(name: str, remote: RemoteSettings) -> None:
    """A machine that is off stays in the settings: the relay keeps trying."""
    try:
        if (words := command_of(remote)) is None:
            click.echo(f"{remote.wsl} is stopped. It shows whenever it runs with Sidelight in it.")
            return
        asyncio.run(probe(words))
    except UserError as error:
        lines = (f"{name} does not work yet. {error}", advice(str(error)))
        click.echo("\n".join(filter(None, lines)), err=True)
        return
    when = "now" if published.is_running() else "once the relay runs"
    click.echo(f"It answers. Its sessions show {when}.")
