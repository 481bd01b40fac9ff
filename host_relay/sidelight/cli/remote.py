"""sidelight remote"""

import json
import shlex
import time
from typing import Any

import click

from sidelight.api.client import find_relay
from sidelight.content import words
from sidelight.errors import UserError
from sidelight.frontends.terminal.lines import colour_of
from sidelight.settings.schema import RemoteSettings
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup import remotes


@click.group()
def command() -> None:
    """Show agents that run over SSH, in WSL or in a container.

    Install Sidelight there too, and run `sidelight hooks install` there.
    """


@command.command(context_settings={"ignore_unknown_options": True})
@click.argument("name", required=False)
@click.argument("words", metavar="[-- COMMAND]", nargs=-1, type=click.UNPROCESSED)
@click.option("--wsl", "distribution", metavar="DISTRO", help="Follow it whenever it runs.")
@click.option("--no-usage", is_flag=True, help="Leave its cost out: it shares the clients' files.")
@click.option("--no-check", is_flag=True, help="Do not try the command now.")
def add(
    name: str | None,
    words: tuple[str, ...],
    distribution: str | None,
    no_usage: bool,
    no_check: bool,
) -> None:
    """Have the relay keep COMMAND running. It must end in `sidelight feed` and ask for nothing.

    \b
    sidelight remote add devbox -- ssh devbox .local/bin/sidelight feed
    sidelight remote add app -- docker exec -i app sidelight feed
    sidelight remote add --wsl Ubuntu
    """
    if distribution is not None and not words:
        remote = RemoteSettings(wsl=remotes.known_distribution(distribution))
    elif distribution is None and name is not None and words:
        remote = RemoteSettings(command=remotes.runnable(words))
    else:
        raise click.UsageError("Give either NAME -- COMMAND, or --wsl DISTRO.")
    remote.count_usage = not no_usage
    name = remotes.add(name, remote)
    if not no_check:
        remotes.try_out(name, remote)


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_(as_json: bool) -> None:
    """Print each machine, and how the running relay finds it."""
    relay = find_relay()
    health = {entry["name"]: entry for entry in relay.get("/v1/health")["remotes"]} if relay else {}
    known = [
        {"name": name, "command": entry.command or None, "wsl": entry.wsl, "state": None}
        | health.get(name, {})
        for name, entry in load_settings().remotes.items()
    ]
    if as_json:
        click.echo(json.dumps(known, indent=2))
    elif not known:
        click.echo("No other machines. `sidelight remote add --help` shows how to add one.")
    else:
        _print(known)


def _print(known: list[dict[str, Any]]) -> None:
    from sidelight.frontends.terminal import tables

    grid = tables.table(
        *map(tables.word_column, ("Name", "State", "")), tables.name_column("Command")
    )
    for remote in known:
        command = f"WSL {remote['wsl']}" if remote["wsl"] else shlex.join(remote["command"] or ())
        grid.add_row(
            tables.text(remote["name"], "bold"),
            tables.text(remote["state"] or "no relay", colour_of(remote["state"] or "")),
            tables.text(_facts(remote)),
            tables.text(command, "dim"),
        )
    problems = [f"{it['name']}: {it['problem']}" for it in known if it.get("problem")]
    tables.show(grid, *(tables.text(problem, "red") for problem in problems))


def _facts(remote: dict[str, Any]) -> str:
    if remote["state"] == "connected":
        read_only = "read-only" if remote["hooks"] is None else None
        return words.join(words.count(remote["sessions"], "session"), read_only)
    since = remote.get("stale_since")
    return f"last heard {words.ago(time.time() - since)}" if since else ""


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Stop following a machine. Nothing changes on it."""
    known = load_settings().remotes
    if name not in known:
        raise UserError(f"No machine is called {name!r}. Known: {', '.join(known) or 'none'}.")
    update_settings({("remotes", name): None})
    click.echo(f"Removed {name}.")
