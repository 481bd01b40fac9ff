"""Changing keys in TOML text while keeping its comments and layout."""

import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from sidelight.errors import UserError
from sidelight.settings.check import Key, dotted


def edited(text: str, changes: Mapping[Key, object]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n")
    for key, value in changes.items():
        text = _with_change(text, key, value)
    return text.replace("\n", newline)


def _with_change(text: str, key: Key, value: object) -> str:
    wanted = tomllib.loads(text)
    _change(wanted, key, value, dict)
    # Among dotted keys or in an inline table, a new [table] would capture the lines after it.
    for new_table in (tomlkit.table, tomlkit.inline_table):
        with suppress(TOMLKitError, ValueError):
            document = tomlkit.parse(text)
            _change(document, key, value, new_table)
            after = tomlkit.dumps(document)
            if _meaning(tomllib.loads(after)) == _meaning(wanted):
                return after
    raise UserError(f"{dotted(key)} cannot be changed as the file is laid out. Edit it by hand.")


def _change(table: Any, key: Key, value: object, new_table: Callable[[], Any]) -> None:
    name, rest = key[0], key[1:]
    if rest and isinstance(table.get(name), MutableMapping):
        _change(table[name], rest, value, new_table)
    elif value is None:
        if not rest:
            table.pop(name, None)
    elif rest or isinstance(value, Mapping):
        inner = new_table()
        if rest:
            _change(inner, rest, value, new_table)
        elif isinstance(value, Mapping):
            for item in value:
                _change(inner, (item,), value[item], new_table)
        table[name] = inner
    else:
        table[name] = value


def _meaning(value: object) -> object:
    """An empty table means the same as none, and a nan is left for the schema to refuse."""
    if isinstance(value, dict):
        return {name: meant for name, item in value.items() if (meant := _meaning(item))}
    return repr(list(value) if isinstance(value, tuple) else value)
