"""sidelight config"""

import json

import click

from sidelight.errors import UserError
from sidelight.settings.check import Key, checked, dotted
from sidelight.settings.command_line import kind_of, leaves, parse_key, parse_value, value_at
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings, settings_path, update_settings
from sidelight.setup.displays import chosen_fields, display_called


@click.group()
def command() -> None:
    """Read or change a setting. A running relay applies changes within a second."""


@command.command()
@click.argument("key", required=False)
def get(key: str | None) -> None:
    """Print the setting KEY, all in the table KEY, or all there are."""
    path = parse_key(key) if key else ()
    value = value_at(load_settings(), path)
    if not path:
        click.echo(f"# {settings_path()}")
    if isinstance(value, dict):
        for name, item in leaves(value, path):
            click.echo(f"# {dotted(name)} is not set" if item is None else _line(name, item))
    elif value is not None:
        click.echo(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


@command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
def set_(key: str, value: str) -> None:
    """Change a setting. The VALUE `default` resets it, or removes a table.

    \b
    sidelight config set approvals true
    sidelight config set displays.cyd.name desk
    sidelight config set displays.desk.projects shop-api,blog
    sidelight config set displays.desk.theme default
    """
    path = parse_key(key)
    if path[0] == "displays" and path[2:] == ("name",):
        _rename_display(path[1], value.strip())
    elif value.strip().lower() == "default":
        _reset(path, key)
    else:
        _change(path, parse_value(value, path))


def _change(path: Key, value: object) -> None:
    checked(value, kind_of(path), path)
    if path == ("version",):
        raise UserError("version names the file's format, and is not a choice.")
    if any(key[0] == "displays" and key[2:] == ("enrolment",) for key, _ in leaves(value, path)):
        raise UserError("A display is enrolled by a hold on its own screen. `default` revokes it.")
    update_settings(dict(leaves(value, path)))
    settings = load_settings()
    for key, _ in leaves(value, path):
        click.echo(_line(key, value_at(settings, key)))
    display = settings.displays.get(path[1]) if path[0] == "displays" and path[1:] else None
    if display and not (display.id or display.has_link):
        others = ", ".join(name for name in settings.displays if name != path[1]) or "none"
        click.echo(f"No display called {path[1]} has been set up yet. Others: {others}.", err=True)
    if path in (("approvals",), ("away",)) and value:
        _say_what_answering_lacks(settings)


def _say_what_answering_lacks(settings: Settings) -> None:
    from sidelight.control.enrolment import any_enrolled, enrolled_devices

    if not settings.approvals:
        click.echo("This does nothing until `sidelight config set approvals true`.", err=True)
    elif not any_enrolled(settings, enrolled_devices()):
        how = (
            'Your display now asks "Answer from here?". Hold its button.'
            if settings.has_displays
            else "Set up a display with `sidelight flash`, "
            "try `sidelight sim --simulator-answers`, or enrol a browser with `sidelight web`."
        )
        click.echo(f"Nothing can answer yet, because no device is enrolled. {how}", err=True)


def _reset(path: Key, typed: str) -> None:
    try:
        load_settings()
    except UserError:  # a misspelt key may be the very thing to remove
        update_settings({path: None, tuple(typed.split(".")): None})
    else:
        kind_of(path)
        update_settings({path: None})
    click.echo(f"{dotted(path)} is reset.")


def _rename_display(old: str, new: str) -> None:
    old, display = display_called(old)
    if not new or not new.isprintable() or new in load_settings().displays:
        raise UserError("The new name must be printable text that no other display has.")
    update_settings({("displays", old): None, ("displays", new): chosen_fields(display)})
    click.echo(f"{old} is now called {new}.")


def _line(key: Key, value: object) -> str:
    return f"{dotted(key)} = {json.dumps(value, ensure_ascii=False)}"
