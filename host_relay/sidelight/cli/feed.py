"""sidelight feed"""

import asyncio
import os

import click

from sidelight.cli.run import on_signals
from sidelight.errors import UserError
from sidelight.relay.feed import Feed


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

    async def serve() -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        on_signals(lambda: loop.call_soon_threadsafe(stop.set))
        await Feed(stop).serve()

    asyncio.run(serve())
