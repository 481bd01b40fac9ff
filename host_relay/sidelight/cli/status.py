"""sidelight status"""

import json
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

import click

from sidelight.cli.status_line import fetch_line
from sidelight.cli.status_source import Json, fetch_session, fetch_state, follow_state


@click.command()
@click.argument("session", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON; with --watch, a line a change.")
@click.option("--all", "everything", is_flag=True, help="List every session, however old.")
@click.option("--watch", "live", is_flag=True, help="Keep it live, one line per agent.")
@click.option("--line", is_flag=True, help="Print one short line, for a status bar or prompt.")
def command(session: str | None, as_json: bool, everything: bool, live: bool, line: bool) -> None:
    """Print the fleet, from the relay or else from the clients' files.

    SESSION prints one in detail. Give the start of its id, its project, branch or folder, or words
    of its title.
    """
    if session is not None and not session.strip():
        raise click.BadParameter("it is empty.", param_hint="SESSION")
    if line:
        if session or as_json or everything or live:
            raise click.UsageError("--line takes no session and no other option.")
        click.echo(fetch_line())
        return
    found = fetch_session(session) if session else None
    if live:
        watch(everything, as_json, found)
    elif as_json:
        click.echo(json.dumps(found or fetch_state(everything), indent=2))
    else:
        _print(found, everything)


def watch(everything: bool = False, as_json: bool = False, session: Json | None = None) -> None:
    """The live list, until Ctrl-C."""
    states = follow_state(everything)
    if session:
        states = _narrowed(states, session)
    with suppress(KeyboardInterrupt):
        if as_json:
            for state in states:
                click.echo(json.dumps(state))
        else:
            from sidelight.frontends.terminal.live import show_live

            show_live(states)


def _narrowed(states: Iterator[Json], session: Json) -> Iterator[Json]:
    shown = None
    for state in states:
        session = next((it for it in state["sessions"] if it["id"] == session["id"]), session)
        if (narrow := {**state, "sessions": [session]}) != shown:
            yield (shown := narrow)


def _print(session: Json | None, everything: bool) -> None:
    from sidelight.frontends.terminal.detail import session_lines
    from sidelight.frontends.terminal.lines import echo
    from sidelight.frontends.terminal.tree import fleet_lines

    if session:
        echo(session_lines(session, time.time()))  # never cut, as people copy ids from it
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
        echo(fleet_lines(fetch_state(everything), time.time()), width)
