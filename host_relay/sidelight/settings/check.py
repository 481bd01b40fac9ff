"""Checking values against the schema, with messages that name the key and the cause."""

import json
import re
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from sidelight.errors import UserError

Key = tuple[str, ...]

_NOUNS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}
_LONGEST_LINE = 2000
_MOST_DOTS = 64


def check_lines(toml: str) -> None:
    """tomllib takes quadratic time over a dotted key, and a huge number cannot be printed."""
    for number, line in enumerate(toml.split("\n"), 1):
        if len(line) > _LONGEST_LINE or line.count(".") > _MOST_DOTS:
            limit = f"{_LONGEST_LINE} characters or {_MOST_DOTS} dots"
            raise UserError(f"Line {number} is over the limit of {limit}.")


def checked(value: object, kind: Any, key: Key = ()) -> Any:
    """`value`, as read from TOML, converted to the schema's type `kind`."""
    if not is_table(kind):
        return _leaf(value, kind, key)
    if not isinstance(value, dict):
        raise UserError(f"{dotted(key)} must be a table, not {_shown(value)}.")
    table = {
        name: checked(item, member(kind, (*key, name)), (*key, name))
        for name, item in value.items()
    }
    if is_named_table(kind):
        return table
    for field in msgspec.structs.fields(kind):
        if field.required and field.name not in table:
            raise UserError(f"{dotted((*key, field.name))} is missing.")
    return kind(**table)


def member(table: Any, key: Key) -> Any:
    """The type of the last part of `key`, which lies in a table of type `table`."""
    if is_named_table(table):
        names, entry = get_args(table)
        try:
            msgspec.convert(key[-1], names)
        except msgspec.ValidationError:
            raise UserError(f"The name in {dotted(key)} must be {expected(names)}.") from None
        return entry
    fields = table.__annotations__ if is_table(table) else {}
    if key[-1] in fields:
        return fields[key[-1]]

    from difflib import get_close_matches

    if close := get_close_matches(key[-1].lower(), fields, n=1):
        hint = f" Did you mean {dotted((*key[:-1], close[0]))}?"
    else:
        hint = f" Known here: {', '.join(fields)}." if fields else ""
    raise UserError(f"There is no setting {dotted(key)}.{hint}")


def is_table(kind: Any) -> bool:
    return is_named_table(kind) or isinstance(kind, msgspec.StructMeta)


def is_named_table(kind: Any) -> bool:
    """Whether the user chooses the names in it, as with displays."""
    return get_origin(kind) is dict


def unwrapped(kind: Any) -> tuple[Any, msgspec.Meta]:
    """A type without its `| None`, apart from its constraints."""
    if get_origin(kind) in (Union, UnionType):
        kind = next(item for item in get_args(kind) if item is not NoneType)
    if get_origin(kind) is Annotated:
        return get_args(kind)[0], get_args(kind)[1]
    return kind, msgspec.Meta()


def expected(kind: Any) -> str:
    kind, meta = unwrapped(kind)
    if meta.description:
        return meta.description
    if get_origin(kind) is Literal:
        *others, last = map(_shown, get_args(kind))
        return f"{', '.join(others)} or {last}"
    if get_origin(kind) is list:
        return 'a list, like ["one", "two"]'
    return _NOUNS[kind] + ("" if meta.le is None else f" from {meta.ge} to {meta.le}")


def dotted(key: Key) -> str:
    return ".".join(part if re.fullmatch(r"[\w-]+", part, re.A) else _shown(part) for part in key)


def _leaf(value: object, kind: Any, key: Key) -> object:
    is_word = isinstance(value, str) and get_origin(unwrapped(kind)[0]) is Literal
    try:
        return msgspec.convert(str(value).strip().lower() if is_word else value, kind)
    except msgspec.ValidationError:
        raise UserError(f"{dotted(key)} must be {expected(kind)}, not {_shown(value)}.") from None


def _shown(value: object) -> str:
    text = json.dumps(value, default=str, ensure_ascii=False)
    return text if len(text) <= 80 else text[:79] + "…"
