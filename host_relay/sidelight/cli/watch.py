"""sidelight watch"""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import suppress

import click

from sidelight.api import published
from sidelight.errors import UserError

_TAKE_OVER_SECONDS = 10  # long enough for a service to restart


@click.command()
@click.argument("session", required=False)
@click.option("--pane", is_flag=True, help="Open beside this terminal, in tmux, zellij or WezTerm.")
@click.option(
    "--theme",
    type=click.Choice(["dark", "light"], case_sensitive=False),
    help="By default, as the terminal is.",
)
def command(session: str | None, pane: bool, theme: str | None) -> None:
    """Browse the fleet live: sessions, their agents, and each step.

    SESSION opens one. Give the start of its id, its project, branch or folder, or words of its
    title. If no relay is running, one runs until you quit.
    """
    from sidelight.cli.status_source import fetch_session

    if session is not None and not session.strip():
        raise click.BadParameter("it is empty.", param_hint="SESSION")
    if not (pane or has_terminal()):
        raise UserError("This needs a terminal. `sidelight status --watch` can write to a pipe.")
    id = fetch_session(session)["id"] if session else None
    if pane:
        _open_pane(id, theme)
    else:
        watch(id, theme)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def watch(session: str | None = None, theme: str | None = None) -> None:
    from sidelight.frontends.terminal.watch.app import WatchApp
    from sidelight.frontends.terminal.watch.theme import terminal_is_dark
    from sidelight.relay.background import in_background
    from sidelight.relay.signals import until_signalled

    async def show(stop: asyncio.Event) -> int | None:
        app = WatchApp(theme == "dark" if theme else terminal_is_dark(), session)
        stopping = asyncio.create_task(stop.wait())
        stopping.add_done_callback(lambda task: None if task.cancelled() else app.exit())
        await app.run_async()
        return app.return_code

    for name in ("COLUMNS", "LINES"):  # if exported, Textual keeps that size whatever the window's
        os.environ.pop(name, None)
    with in_background(_keep_a_relay):
        code = until_signalled(show)
    if code:
        sys.exit(code)


async def _keep_a_relay(stop: asyncio.Event, ready: Callable[[int], None]) -> None:
    """Run one if there is none, or if the one that there was stays away."""
    if not published.is_running():
        try:
            await _run_relay(stop, ready)
            return
        except UserError:
            if not published.is_running():  # else another has just started
                raise
    ready(0)
    missing = 0
    while not stop.is_set():
        missing = 0 if published.is_running() else missing + 1
        if missing > _TAKE_OVER_SECONDS:
            with suppress(UserError):  # the view already says that there is no relay
                await _run_relay(stop, ready)
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), 1)


async def _run_relay(stop: asyncio.Event, ready: Callable[[int], None]) -> None:
    from sidelight.relay.app import Options, run_relay

    await run_relay(Options(), stop, ready)


def _open_pane(session: str | None, theme: str | None) -> None:
    from sidelight.frontends.terminal.watch.split import open_beside
    from sidelight.programs import python_command
    from sidelight.setup.service import VARIABLES

    arguments = [f"--theme={theme}"] * bool(theme) + (["--", session] if session else [])
    names = ("HOME", "PAGER", "NO_COLOR", *VARIABLES)
    variables = {name: os.environ[name] for name in names if name in os.environ}
    open_beside(python_command("sidelight", "watch", *arguments), variables)
