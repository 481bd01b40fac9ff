"""Copying between the fleet's own types and the feed's format, by the names of their fields."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import msgspec

from sidelight import acts
from sidelight.fleet import model
from sidelight.remote import format
from sidelight.usage import summary

_Table = Mapping[type, tuple[type, tuple[str, ...]]]  # the other type, and the fields of both

PAIRS: list[tuple[Any, Any]] = [
    (next(getattr(home, name) for home in (model, acts, summary) if hasattr(home, name)), record)
    for name, record in vars(format).items()
    if isinstance(record, msgspec.StructMeta) and record is not msgspec.Struct
]
_TO_RECORD: _Table = {ours: (record, record.__struct_fields__) for ours, record in PAIRS}
_FROM_RECORD: _Table = {record: (ours, record.__struct_fields__) for ours, record in PAIRS}


def to_record(value: object) -> Any:
    return _copy(value, _TO_RECORD)


def from_record(value: object) -> Any:
    return _copy(value, _FROM_RECORD)


def fingerprint(request: model.Request) -> str:
    """What a verdict names. Both ends must agree on it, whatever their releases."""
    record: format.Request = to_record(request)
    asked = (record.id, record.tool, record.content, record.questions, record.cwd)
    return hashlib.sha256(json.dumps(msgspec.to_builtins(asked)).encode()).hexdigest()


def _copy(value: Any, table: _Table) -> Any:
    kind = type(value)
    if kind in table:
        other, names = table[kind]
        copy = other(**{name: _copy(getattr(value, name), table) for name in names})
        if other is model.Session:
            copy.state = model.State(copy.state)
        return copy
    if kind in (list, tuple):
        return kind(_copy(item, table) for item in value)
    if kind is dict:
        return {key: _copy(item, table) for key, item in value.items()}
    return value
