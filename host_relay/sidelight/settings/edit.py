"""Changing keys in TOML text while keeping its comments and layout."""

from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from sidelight.settings.check import Key


def edited(text: str, changes: Mapping[Key, object]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n")
    for key, value in changes.items():
        document = tomlkit.parse(text)
        if value is None:
            _remove(document, key)
        else:
            _set(document, key, value)
        text = tomlkit.dumps(document)
    return text.replace("\n", newline)


def _set(table: Any, key: Key, value: object) -> None:
    name, *rest = key
    if not rest:
        table[name] = _without_none(value)
    elif isinstance(table.get(name), MutableMapping):
        _set(table[name], tuple(rest), value)
    else:
        inner = tomlkit.inline_table() if isinstance(table, InlineTable) else tomlkit.table()
        _set(inner, tuple(rest), value)
        table[name] = inner


def _remove(table: Any, key: Key) -> None:
    name, *rest = key
    if not rest:
        table.pop(name, None)
    elif isinstance(table.get(name), MutableMapping):
        _remove(table[name], tuple(rest))


def _without_none(value: object) -> object:
    if not isinstance(value, Mapping):
        return value
    return {name: _without_none(each) for name, each in value.items() if each is not None}
