"""sidelight run"""

import logging

import click

from sidelight.relay.app import Options, run_relay
from sidelight.relay.signals import until_signalled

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

    def ready(port: int) -> None:
        click.echo(f"Listening on 127.0.0.1:{port}")

    until_signalled(lambda stop: run_relay(options, stop, ready))
