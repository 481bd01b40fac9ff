"""The command line. A command's module is imported only when it runs, to keep start-up quick."""

import sys
from importlib import import_module
from typing import Any

import click

from sidelight.errors import UserError

# Each is the `command` of the module of that name.
COMMANDS = {
    "run": "Run the relay alone.",
    "sim": "Show a simulated board.",
    "status": "Print the fleet, or one session in detail.",
    "web": "Open the page in a browser, and pair phones.",
    "watch": "Browse the fleet live in this terminal.",
    "streamdeck": "Put a key for each agent on a Stream Deck.",
    "go": "Bring a session's terminal to the front.",
    "usage": "Print tokens and cost by day, model and project.",
    "history": "List past tasks and their outcomes, and compare models.",
    "hooks": "Install, remove or print the clients' hooks.",
    "boards": "List the boards.",
    "flash": "Put Sidelight on a board.",
    "pair": "Let a display connect over WiFi or Bluetooth.",
    "remote": "Show agents that run on other machines.",
    "feed": "Write this machine's fleet to standard output, for `remote`.",
    "config": "Read or change a setting.",
    "service": "Start the relay at login.",
    "doctor": "Check each step from client to display.",
    "uninstall": "Remove the hooks, the status-line wrapper, plugins and the service.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(args[0].lower(), COMMANDS, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, click would expand the ~, $ and * in a remote machine's command.
        return super().main(*arguments, windows_expand_args=False, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            what = f"Cannot use {error.filename}" if error.filename else "The system refused"
            raise click.ClickException(f"{what}: {error.strerror or error}.") from error


@click.group(
    cls=LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="sidelight")
@click.pass_context
def main(ctx: click.Context) -> None:
    """See at a glance which coding agent needs you.

    With no command, runs the relay with your displays: the simulator if you have none, and
    `watch` if there is no desktop either.
    """
    # Agents write in any script, and a Windows pipe defaults to a legacy code page.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if ctx.invoked_subcommand is None:
        from sidelight.cli.start import start

        start()
