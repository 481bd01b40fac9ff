"""What the bare command offers the first time that someone is there to answer."""

import sys
from contextlib import suppress

import click

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.paths import state_dir
from sidelight.programs import find_program
from sidelight.settings.schema import RemoteSettings
from sidelight.settings.store import load_settings
from sidelight.setup import hooks
from sidelight.setup.flashing.usb import likely_ports
from sidelight.setup.terminal import is_attended
from sidelight.setup.wsl import inside_wsl


def offer_set_up() -> bool:
    """Whether anything was offered. A script has `hooks install --yes` and `flash --yes`."""
    if not (is_attended() and sys.stdout.isatty()):
        return False
    offered = False
    for offer in (_offer_renewal, _offer_hooks, offer_wsl, _offer_board):
        try:
            offered |= offer()
        except UserError as error:  # the deck is useful without any
            click.echo(f"Skipped: {error}", err=True)
            offered = True
    return offered


def _offer_renewal() -> bool:
    due = {} if _was_offered("renewal") else hooks.due_for_renewal(load_settings())
    if not due:
        return False
    if not hooks.renew(due):
        click.echo("`sidelight doctor` offers this again.")
    _note_offered("renewal")
    return True


def _offer_hooks() -> bool:
    missing = [] if _was_offered("hooks") else hooks.missing_clients(load_settings())
    if not missing:
        return False
    if not hooks.install(missing):
        click.echo("`sidelight hooks install` adds them later.")
    _note_offered("hooks")
    return True


def offer_wsl() -> bool:
    """Agents in WSL can reach neither our listener nor a board."""
    if _was_offered("wsl") or inside_wsl() or not find_program("wsl.exe"):
        return False
    from sidelight.remote import wsl
    from sidelight.setup import remotes

    known = load_settings().remotes
    followed = {(remote.wsl or name).casefold() for name, remote in known.items()}
    missing = [name for name in wsl.distributions() if name.casefold() not in followed]
    if not missing:
        return False
    for name in missing:
        if click.confirm(f"Show the agents in WSL's {name}, whenever it runs?", default=False):
            remote = RemoteSettings(wsl=name)
            remotes.try_out(remotes.add(None, remote), remote)
            click.echo(f"In {name}, install Sidelight and run `sidelight hooks install`.")
        else:
            click.echo(f"`sidelight remote add --wsl {name}` does so later.")
    _note_offered("wsl")
    return True


def _offer_board() -> bool:
    ports = [] if load_settings().has_displays or _was_offered("board") else likely_ports()
    if not ports:
        return False
    if click.confirm(f"{ports[0].device} may be a board. Put Sidelight on it?", default=False):
        from sidelight.setup.flashing.flags import Flags
        from sidelight.setup.flashing.flow import flash

        flash(Flags(port=ports[0].device if len(ports) == 1 else None))
    else:
        click.echo("`sidelight flash` does so later.")
    _note_offered("board")
    return True


def _was_offered(step: str) -> bool:
    return (state_dir() / "asked" / step).exists()


def _note_offered(step: str) -> None:
    """Only once it is done or declined, so that Ctrl-C or a failure brings the offer back."""
    with suppress(OSError):
        write_atomically(state_dir() / "asked" / step, b"")
