"""sidelight run"""

import asyncio
import logging
import signal
from collections.abc import Callable
from typing import Any

import click

from sidelight.relay.app import Options, run_relay

simulator_answers_option = click.option(
    "--simulator-answers",
    is_flag=True,
    help="Let a simulated display be enrolled to answer requests.",
)


@click.command()
@click.option(
    "--listen",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="The loopback port. 0, the default, picks a free one.",
)
@click.option(
    "--port", "ports", multiple=True, metavar="SERIAL", help="Also use the display on this port."
)
@simulator_answers_option
def command(listen: int, ports: tuple[str, ...], simulator_answers: bool) -> None:
    """Run the relay alone, until Ctrl-C."""
    run_here(Options(listen, ports, simulator_answers))


def run_here(options: Options) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("sidelight").setLevel(logging.INFO)

    async def serve() -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        on_signals(lambda: loop.call_soon_threadsafe(stop.set))
        await run_relay(options, stop, lambda port: click.echo(f"Listening on 127.0.0.1:{port}"))

    asyncio.run(serve())


def on_signals(stop: Callable[[], Any]) -> None:
    """Every polite way of ending us must get the published files removed."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
            signal.signal(number, lambda *_: stop())
