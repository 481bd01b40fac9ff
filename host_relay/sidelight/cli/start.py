"""sidelight, with no command"""

import os
import sys
from contextlib import nullcontext
from functools import partial

import click

from sidelight.api import published
from sidelight.cli.first_run import offer_set_up
from sidelight.cli.watch import has_terminal, watch
from sidelight.settings.store import load_settings


def start() -> None:
    load_settings()  # a broken file is reported once, and not by each offer
    offered = offer_set_up()
    has_displays, running = load_settings().has_displays, published.is_running()
    if has_displays and not running:
        from sidelight.cli.run import run_here
        from sidelight.relay.app import Options

        click.echo("Running until Ctrl-C. If a display stays blank, `sidelight doctor` says why.")
        run_here(Options())
    elif not has_displays and _has_desktop():
        from sidelight.cli.sim import show_default

        click.echo(
            "No display is set up, so this is a simulated one. `sidelight flash` adds yours."
        )
        show_default()
    else:
        if offered:  # the live list would cover the steps that are left to the user
            click.pause("Press any key to see your agents.")
        if has_terminal():
            watch()
        else:
            _print_live_list(running)


def _print_live_list(relay_is_running: bool) -> None:
    from sidelight.cli import status
    from sidelight.relay.app import Options, run_relay
    from sidelight.relay.background import in_background
    from sidelight.relay.signals import interrupt_on_signals

    interrupt_on_signals()
    with nullcontext() if relay_is_running else in_background(partial(run_relay, Options())):
        status.watch()


def _has_desktop() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
