"""sidelight service"""

import sys
from pathlib import Path

import click

from sidelight.errors import UserError
from sidelight.settings.store import load_settings
from sidelight.setup import service
from sidelight.setup.terminal import printable

_LOG_LINES = 5


@click.group()
def command() -> None:
    """Start the relay at login."""


@command.command()
def install() -> None:
    """Start the relay now and at each login."""
    load_settings()  # a broken file is better reported here than in a log
    if not service.install(warn=lambda problem: click.echo(problem, err=True)):
        raise UserError(f"The service is installed but has not started. See {service.log_path()}.")
    click.echo(f"The relay now starts at login. Its log is {service.log_path()}.")
    if service.lacks_mac_app():
        click.echo(
            "macOS may keep it from Bluetooth and WiFi displays. Run `sidelight` in a terminal "
            "for those, in place of the service.",
            err=True,
        )
    elif sys.platform == "darwin":
        click.echo("If macOS asks, let Sidelight use Bluetooth and the local network.")


@command.command()
def uninstall() -> None:
    """Stop the service and remove it."""
    click.echo("The service is removed." if service.uninstall() else "No service is installed.")


@command.command()
@click.pass_context
def status(ctx: click.Context) -> None:
    """Say whether the service runs. Exits 1 if it does not."""
    if not service.is_installed():
        click.echo("Not installed. `sidelight service install` starts the relay at login.")
        ctx.exit(1)
    running = service.is_running()
    click.echo("Running." if running else "Stopped. `sidelight service install` starts it again.")
    if service.log_path().exists():
        click.echo(f"The end of {service.log_path()}:")
        for line in service.log_path().read_text("utf-8", "replace").splitlines()[-_LOG_LINES:]:
            click.echo(f"  {printable(line)}")
    ctx.exit(0 if running else 1)


@command.command(hidden=True)
@click.argument("record", type=Path)
def run(record: Path) -> None:
    """What the system starts."""
    from sidelight.setup.service.runner import run_service

    run_service(record)
