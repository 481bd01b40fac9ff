"""sidelight feed"""

import os

import click

from sidelight.errors import UserError
from sidelight.relay.app import run_feed
from sidelight.relay.signals import until_signalled


@click.command()
def command() -> None:
    """Write this machine's fleet to standard output, and take answers on standard input.

    The relay at your desk runs this, after `sidelight remote add` there.
    """
    if os.isatty(0) and os.isatty(1):
        raise UserError(
            "A feed needs pipes, not a terminal: leave -t out of the command. "
            "At your desk, run `sidelight remote add NAME -- ssh HOST sidelight feed`."
        )
    until_signalled(run_feed)
