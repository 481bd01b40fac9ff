"""sidelight streamdeck"""

from pathlib import Path

import click

from sidelight.errors import UserError
from sidelight.settings.store import load_settings, update_settings
from sidelight.setup import streamdeck
from sidelight.setup.streamdeck import enrolment
from sidelight.setup.terminal import is_attended


@click.group()
def command() -> None:
    """Put a key for each agent on a Stream Deck, through Elgato's app or OpenDeck."""


@command.command()
def install() -> None:
    """Put the plugin in place, with layouts for the common decks."""
    found = streamdeck.install()
    for _, folder in found:
        click.echo(f"Installed {folder}")
    steps = {
        "Stream Deck": "Restart the Stream Deck app, and accept its Sidelight profile.",
        "OpenDeck": "Restart OpenDeck, and drag Sidelight's key onto each key that it may use.",
    }
    click.echo("\n".join(dict.fromkeys(steps[app] for app, _ in found)))
    click.echo("It needs a running relay. To answer from it: sidelight streamdeck enrol")


@command.command()
def uninstall() -> None:
    """Remove the plugin, and forget every deck."""
    remove_plugin()


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def pack(file: Path) -> None:
    """Write the plugin as FILE, for the app to open. It suits only this account."""
    from sidelight.setup.streamdeck import package

    package.pack(file)
    is_named = file.suffix.lower() == ".streamdeckplugin"
    click.echo(f"Wrote {file}." + " The app opens only a .streamDeckPlugin." * (not is_named))


@command.command()
def enrol() -> None:
    """Let a deck allow, deny, stop and prompt. Confirm it here, then on the deck."""
    relay, approvals = enrolment.connect(), load_settings().approvals
    if not is_attended():
        raise UserError("Enrolling needs a person at a terminal.")
    question = "May a Stream Deck allow requests and steer your agents?"
    click.confirm(question + " This turns `approvals` on." * (not approvals), abort=True)
    click.echo("Press and hold the green key on the deck, until it says to let go.")
    name = enrolment.enrol_by_hold(relay)
    if not approvals:
        update_settings({("approvals",): True})
    click.echo(f"Enrolled {name}. `sidelight streamdeck forget` undoes it.")


@command.command()
def forget() -> None:
    """Stop every deck from answering. They go on showing your agents."""
    click.echo("\n".join(f"Forgot {it}." for it in enrolment.forget_all()) or "None is enrolled.")


def remove_plugin() -> None:
    removed = [f"Removed {folder}" for _, folder in streamdeck.uninstall()]
    click.echo("\n".join(removed) or "The plugin is not installed.")
    for name in enrolment.forget_all():
        click.echo(f"Forgot {name}.")
