"""Putting another machine's times on this one's clock."""

from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

T = TypeVar("T")

# Not `resets_at`, which the vendor's server sets.
TIMES = {"at", "started", "ended", "last_active", "since", "opened", "advisor_at", "read_at"}
TIMES |= {"due_at", "runs_out_at", "exited_at"}
_LATEST = 2.0**33  # the year 2242; no system can word every time
_LARGEST = 2**53
_CLOSE_ENOUGH_SECONDS = 0.5


def corrected(ahead: float, their_now: float, our_now: float, round_trip: float) -> float:
    """How far their clock is ahead, given a reply. A delay alone never changes it."""
    measured = their_now - (our_now - round_trip / 2)
    return measured if abs(measured - ahead) > round_trip / 2 + _CLOSE_ENOUGH_SECONDS else ahead


def shifted(value: T, seconds: float) -> T:
    """A copy of any part of the fleet, with its times moved and no number too large to word."""
    result: Any = value
    if isinstance(value, list | set):
        result = type(value)(shifted(item, seconds) for item in value)
    elif isinstance(value, dict):
        result = {key: shifted(item, seconds) for key, item in value.items()}
    elif isinstance(value, Struct):
        changes: dict[str, object] = {}
        for name in value.__struct_fields__:
            part = getattr(value, name)
            if part is not None and (name in TIMES or name == "resets_at"):
                changes[name] = min(max(part + seconds * (name in TIMES), 0.0), _LATEST)
            elif isinstance(part, int | float) and abs(part) > _LARGEST:
                changes[name] = _LARGEST
            elif isinstance(part, Struct | list | set | dict):
                changes[name] = shifted(part, seconds)
        result = replace(value, **changes)
    return result  # type: ignore[no-any-return]
