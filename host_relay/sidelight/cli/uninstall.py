"""sidelight uninstall"""

import click

from sidelight.cli.hooks import yes_option
from sidelight.cli.streamdeck import remove_plugin
from sidelight.errors import UserError
from sidelight.paths import cache_dir, settings_dir, state_dir
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings
from sidelight.setup import hooks, service, streamdeck
from sidelight.setup.terminal import agree


@click.command()
@yes_option
def command(yes: bool) -> None:
    """Remove the hooks, the status-line wrapper, plugins and the service. Your settings stay."""
    try:
        settings = load_settings()
    except UserError:
        settings = Settings()  # the ledger knows the other directories
    problem = None
    try:
        if not hooks.uninstall(hooks.every_file(settings), yes):
            raise click.Abort
    except UserError as error:
        problem = error
    question = "Stop and remove the login service?"
    if service.is_installed() and (yes or agree(question, False, "--yes")):
        service.uninstall()
        click.echo("The service is removed.")
    if streamdeck.installed() and (yes or agree("Remove the Stream Deck plugin?", False, "--yes")):
        remove_plugin()
    if problem:
        raise problem
    folders = {folder for folder in (settings_dir(), state_dir(), cache_dir()) if folder.exists()}
    if kept := sorted(str(path) for path in folders if not folders.intersection(path.parents)):
        click.echo(f"Settings, backups and caches stay in {', '.join(kept)}.")
