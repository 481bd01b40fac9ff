"""Putting our hooks into the clients' settings, and taking them out again."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from sidelight.api import published
from sidelight.errors import UserError
from sidelight.programs import find_program
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings
from sidelight.setup.hooks import ledger
from sidelight.setup.hooks.edits import Edit, decoded, read
from sidelight.setup.terminal import agree_or_see_diff, printable
from sidelight.sources.client import Installer
from sidelight.sources.clients import CLIENTS, client_dirs
from sidelight.sources.hook_commands import Wiring

_DIFF_COLOURS = {"+": "green", "-": "red"}
_WHY_INSTALL = """\
Hooks tell Sidelight at once what an agent is doing or asking. They do nothing while it is off.
Your other settings stay, each file is backed up, and `sidelight uninstall` removes the hooks."""


def installer(client: str) -> Installer:
    return CLIENTS[client].installer()


def present_clients(settings: Settings) -> list[str]:
    return [
        client
        for client in CLIENTS
        if find_program(client) or any(folder.is_dir() for folder in client_dirs(client, settings))
    ]


def missing_clients(settings: Settings) -> list[str]:
    """Clients on this machine that lack our hooks. One set up for a project only is not missing."""
    return [
        client
        for client in present_clients(settings)
        if not project_files(client)
        and not all(has_hooks(client, path) for path in hook_files(client, settings))
    ]


def project_files(client: str) -> list[Path]:
    """The projects' files that hold our hooks."""
    paths = [
        Path(name)
        for name, entry in ledger.entries().items()
        if entry.client == client and entry.project
    ]
    return [path for path in paths if has_hooks(client, path)]


def hook_files(client: str, settings: Settings, project: bool = False) -> list[Path]:
    dirs = client_dirs(client, settings, former=False)
    paths = installer(client).files(dirs, Path.cwd() if project else None)
    # Accounts often share one settings file through a symlink.
    return list({path.resolve(): path for path in paths}.values())


def has_hooks(client: str, path: Path) -> bool:
    with suppress(UserError):
        return installer(client).is_installed(decoded(read(path)))
    return False


def due_for_renewal(settings: Settings) -> dict[tuple[str, Path], str]:
    """Why an earlier version's hooks cannot stay as they are, by client and file."""
    reasons = {}
    for client, path in every_file(settings):
        with suppress(UserError):
            if reason := installer(client).why_renew(decoded(read(path)), path):
                reasons[client, path] = reason
    return reasons


def wiring(client: str) -> Wiring:
    files = published.hook_file(client), published.hook_json(client), published.answers_dir()
    return Wiring(*files, windows=sys.platform == "win32")


def with_hooks(client: str, text: str, path: Path, settings: Settings) -> str:
    return installer(client).installed(text, path, client_dirs(client, settings), wiring(client))


def install(clients: Iterable[str], project: bool = False, yes: bool = False) -> bool:
    """Say what will change, ask, and change it. False if the user declines."""
    settings = load_settings()
    files = [(client, path) for client in clients for path in hook_files(client, settings, project)]
    return _install(files, _WHY_INSTALL, "Add Sidelight's hooks?", project, yes)


def renew(due: dict[tuple[str, Path], str]) -> bool:
    """The same for `due_for_renewal`. The ledger already knows which files are projects'."""
    reasons = {CLIENTS[client].title: reason for (client, _), reason in due.items()}
    lines = ["An earlier Sidelight's hooks need renewing. Your other settings stay."]
    lines += [f"  {title}. {reason}." for title, reason in reasons.items()]
    return _install(list(due), "\n".join(lines), "Renew Sidelight's hooks?")


def uninstall(files: Iterable[tuple[str, Path]], yes: bool = False) -> bool:
    """The same in reverse, for each client's file. A broken file does not hold up the others."""
    edits, problems = [], []
    ledger.check()
    for client, path in files:
        try:
            with _about(path):
                edits += _removal(client, path)
        except UserError as error:
            problems.append(str(error))
    if edits and not (yes or _agreed(edits, "Remove Sidelight's hooks?")):
        return False
    for edit in edits:
        try:
            with _about(edit.path):
                _apply(edit, "hooks removed from")
        except UserError as error:
            problems.append(str(error))
        else:
            with suppress(UserError):  # a stale entry only means one more file to look at
                ledger.forget(edit.path)
    if problems:
        raise UserError("\n".join(problems))
    if not edits:
        click.echo("No hooks are installed.")
    return True


def every_file(settings: Settings) -> list[tuple[str, Path]]:
    """Wherever our hooks may be, with the client of each."""
    files = [(client, path) for client in CLIENTS for path in hook_files(client, settings)]
    files += [(entry.client, Path(name)) for name, entry in ledger.entries().items()]
    return list(
        {path.resolve(): (client, path) for client, path in files if client in CLIENTS}.values()
    )


def _install(
    files: list[tuple[str, Path]], why: str, question: str, project: bool = False, yes: bool = False
) -> bool:
    settings, edits = load_settings(), []
    ledger.check()
    for client, path in files:
        with _about(path):
            before = read(path)
            after = with_hooks(client, decoded(before), path, settings)
        if after == decoded(before):
            click.echo(f"{CLIENTS[client].title}: {path} is up to date.")
        else:
            edits.append(Edit(client, path, before, after))
    if edits and not yes:
        click.echo(f"{why}\n")
        if not _agreed(edits, question):
            return False
    for edit in edits:
        with _about(edit.path):
            ledger.remember(edit.path, ledger.Entry(edit.client, project, edit.before is None))
            _apply(edit, "hooks installed in")
    for client in dict.fromkeys(edit.client for edit in edits):
        click.echo(installer(client).NEXT_STEP)
    if edits and not find_program("curl"):
        click.echo("Hooks do nothing until curl is installed.", err=True)
    return True


def _removal(client: str, path: Path) -> list[Edit]:
    before = read(path)
    after = installer(client).uninstalled(decoded(before))
    if after == decoded(before):
        return []
    entry = ledger.entries().get(str(path))
    ours = entry and entry.created and not path.is_symlink()
    gone = not after or (ours and after.strip() == "{}")
    return [Edit(client, path, before, None if gone else after)]


def _agreed(edits: list[Edit], question: str) -> bool:
    for edit in edits:
        click.echo(f"  {CLIENTS[edit.client].title}: {edit.summary()}")
    click.echo()
    while (answer := agree_or_see_diff(question, "--yes")) == "diff":
        for edit in edits:
            for line in edit.diff():
                click.secho(printable(line), fg=_DIFF_COLOURS.get(line[:1]))
    return answer == "yes"


def _apply(edit: Edit, done: str) -> None:
    backup = edit.apply()
    click.echo(f"{CLIENTS[edit.client].title}: {done} {edit.path}")
    if backup:
        click.echo(f"  The earlier file is kept as {backup}")


@contextmanager
def _about(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{path} was left as it is, because {error}.") from error
