"""Keys and values as people type them on a command line."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, get_args, get_origin

import msgspec

from sidelight.errors import UserError
from sidelight.settings.check import Key, dotted, is_named_table, is_table, member, unwrapped
from sidelight.settings.schema import Settings

_TRUTHS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def parse_key(text: str) -> Key:
    """A name that the user chose may hold dots without quotes, as in prices.gpt-5.5.input."""
    head, _, rest = text.strip().partition(".")
    head = _word(head)
    if not rest:
        return (head,)
    table = Settings.__annotations__.get(head)
    if not is_named_table(table):
        return (head, *map(_word, rest.split(".")))
    name, _, last = rest.rpartition(".")
    # Model names have a digit after the dot; no setting starts with one.
    if not name or last[:1].isdigit() or last.endswith('"'):
        return head, rest.strip('"')
    return head, name.strip('"'), _word(last)


def kind_of(key: Key) -> Any:
    kind = Settings
    for depth in range(len(key)):
        kind = member(kind, key[: depth + 1])
    return kind


def parse_value(text: str, key: Key) -> object:
    """What was most likely meant. Whether the schema allows it is checked on saving."""
    kind = unwrapped(kind_of(key))[0]
    if kind is str:
        return text
    if kind is bool:
        return _TRUTHS.get(text.strip().lower(), text)
    if get_origin(kind) is list and not text.lstrip().startswith("["):
        return [item.strip() for item in text.split(",") if item.strip()]
    with suppress(ValueError, RecursionError):
        return tomllib.loads(f"value = {text}")["value"]
    if is_table(kind) and not is_named_table(kind):
        raise UserError(f"{dotted(key)} is a table of: {', '.join(kind.__annotations__)}.")
    return text.strip().lower() if get_args(kind) else text


def value_at(settings: Settings, key: Key) -> object:
    kind_of(key)
    value = msgspec.to_builtins(settings)
    for depth, name in enumerate(key, 1):
        if name not in value:
            raise UserError(
                f"There is no {dotted(key[:depth])}. Known: {', '.join(value) or 'none'}."
            )
        value = value[name]
    return value


def leaves(value: object, key: Key = ()) -> Iterator[tuple[Key, object]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, (*key, name))
    else:
        yield key, value


def _word(text: str) -> str:
    return text.lower().replace("-", "_")
