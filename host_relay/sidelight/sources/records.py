"""Decoding the clients' JSON, which is not always valid."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

import msgspec

T = TypeVar("T")

Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]
Dollars = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Id = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
Percent = Annotated[float, msgspec.Meta(ge=0, le=1000)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=7e9)]
Millis = Annotated[float, msgspec.Meta(ge=0, le=7e12)]
_LAST_YEAR = 2200


class Unreadable(Exception):
    """Not JSON, or not of the expected shape."""


def decode(decoder: "msgspec.json.Decoder[T]", data: bytes | str) -> T:
    try:
        try:
            return decoder.decode(data)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeError):
            # Clients cut text inside an emoji, and msgspec refuses the lone surrogate.
            text = data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else data
            mended = json.dumps(json.loads(text), ensure_ascii=False).encode("utf-8", "replace")
            return decoder.decode(mended)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Unreadable(str(error)) from error


def convert(value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise Unreadable(str(error)) from error


def string_at(record: dict[str, Any], name: str) -> str | None:
    value = record.get(name)
    return value if isinstance(value, str) else None


def number_at(record: dict[str, Any], name: str) -> float | None:
    """A duration or a time, in seconds or milliseconds."""
    value = record.get(name)
    return value if isinstance(value, int | float) and 0 <= value <= 7e12 else None


def unix_time(timestamp: str | None) -> float | None:
    try:
        moment = datetime.fromisoformat(timestamp or "")
    except ValueError:
        return None
    if not 1971 <= moment.year <= _LAST_YEAR:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
