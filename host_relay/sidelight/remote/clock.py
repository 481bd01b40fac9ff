"""Putting another machine's times on this one's clock."""

from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

T = TypeVar("T")

# Not `resets_at`, which the vendor's server sets.
TIMES = {"at", "started", "ended", "last_active", "since", "opened", "advisor_at", "read_at"}
_LATEST = 2.0**33  # the year 2242; no system can word every time
_CLOSE_ENOUGH_SECONDS = 0.5


def corrected(ahead: float, their_now: float, our_now: float, round_trip: float) -> float:
    """How far their clock is ahead, given a reply. A delay alone never changes it."""
    measured = their_now - (our_now - round_trip / 2)
    return measured if abs(measured - ahead) > round_trip / 2 + _CLOSE_ENOUGH_SECONDS else ahead


def shifted(value: T, seconds: float) -> T:
    """A copy of any part of the fleet, with each of its times moved."""
    result: Any = value
    if isinstance(value, list | set):
        result = type(value)(shifted(each, seconds) for each in value)
    elif isinstance(value, dict):
        result = {key: shifted(each, seconds) for key, each in value.items()}
    elif isinstance(value, Struct):
        changes: dict[str, object] = {}
        for name in value.__struct_fields__:
            part = getattr(value, name)
            if name in TIMES and part is not None:
                changes[name] = min(max(part + seconds, 0.0), _LATEST)
            elif isinstance(part, Struct | list | set | dict):
                changes[name] = shifted(part, seconds)
        result = replace(value, **changes)
    return result  # type: ignore[no-any-return]
