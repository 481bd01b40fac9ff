"""sidelight hooks"""

import click

from sidelight.settings.store import load_settings
from sidelight.setup import hooks
from sidelight.sources.clients import CLIENTS

client_option = click.option(
    "--client",
    "clients",
    multiple=True,
    type=click.Choice(list(CLIENTS), case_sensitive=False),
    help="Only this client. May be repeated.",
)
project_option = click.option(
    "--project", is_flag=True, help="The settings of the project in this directory, not the user's."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


@click.group()
def command() -> None:
    """Install, remove or print the clients' hooks."""


@command.command()
@client_option
@project_option
@yes_option
def install(clients: tuple[str, ...], project: bool, yes: bool) -> None:
    """Add our hooks to each client's settings, and keep all else."""
    if not hooks.install(_chosen(clients), project, yes):
        raise click.Abort


@command.command()
@client_option
@project_option
@yes_option
def uninstall(clients: tuple[str, ...], project: bool, yes: bool) -> None:
    """Remove our hooks and restore the status line."""
    settings = load_settings()
    files = [
        (client, path)
        for client in dict.fromkeys(clients or CLIENTS)
        for path in hooks.hook_files(client, settings, project)
    ]
    if not hooks.uninstall(files, yes):
        raise click.Abort


@command.command("print")
@client_option
@project_option
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def print_(clients: tuple[str, ...], project: bool) -> None:
    """Print what `install` would put in an empty file."""
    settings = load_settings()
    for client in _chosen(clients):
        paths = hooks.hook_files(client, settings, project)
        click.echo(f"{CLIENTS[client].title}: {', '.join(map(str, paths))}", err=True)
        click.echo(hooks.with_hooks(client, "", paths[0], settings), nl=False)


def _chosen(clients: tuple[str, ...]) -> list[str]:
    if found := list(dict.fromkeys(clients)) or hooks.present_clients(load_settings()):
        return found
    click.echo("No client was found, so this is for Claude Code. --client names another.", err=True)
    return ["claude"]
