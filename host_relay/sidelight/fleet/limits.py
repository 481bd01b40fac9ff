"""Each account's usage limits: the newest reading of every window, and the pace of its use."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from sidelight.fleet.model import Limit

_SAME_RESET_SECONDS = 120  # a client may work the time out from "resets in"
_RECENT = 1 / 5  # of a window: the stretch that gives the present pace
_SHORTEST = 1 / 60  # of a window: a pace over less is noise


class Window(Struct):
    limit: Limit
    samples: list[tuple[float, float]]  # time and percent used, oldest first


class Limits:
    def __init__(self) -> None:
        self.windows: dict[tuple[str, str, int], Window] = {}

    def read(self, reading: Limit, exact: bool = True) -> bool:
        """Whether it told anything new. If not `exact`, it may be older than it says."""
        key = reading.client, reading.account or "", reading.window_minutes
        window = self.windows.setdefault(key, Window(reading, []))
        known, sample = window.limit, (reading.read_at, reading.used_percent)
        same_period = _same_period(reading, known)
        if _is_newer(reading, known, exact):
            window.limit = reading
            if not same_period or reading.used_percent < known.used_percent:
                window.samples = []
        elif not same_period or sample[0] > known.read_at or sample[1] > known.used_percent:
            return False
        if sample in window.samples:
            return window.limit is not known
        window.samples = _thinned(sorted([*window.samples, sample]), reading.window_minutes * 60)
        window.limit = replace(window.limit, runs_out_at=_runs_out_at(window))
        return True

    def restore(self, windows: Iterable[Window]) -> None:
        for window in windows:
            for at, percent in reversed(window.samples):
                self.read(replace(window.limit, read_at=at, used_percent=percent))

    def rewind(self, now: float) -> None:
        """The clock was set back, and the next reading must still count as newer."""
        for window in self.windows.values():
            if (seconds := now - window.limit.read_at) < 0:
                window.limit = replace(window.limit, read_at=now)
                window.samples = [(at + seconds, percent) for at, percent in window.samples]

    def readings(self) -> list[Limit]:
        return [self.windows[key].limit for key in sorted(self.windows)]


def current(readings: Iterable[Limit], now: float) -> list[Limit]:
    """A reading says nothing once its window has reset, nor a pace once its time has come."""
    return [
        replace(limit, runs_out_at=None) if _pace_has_lapsed(limit, now) else limit
        for limit in readings
        if limit.resets_at is None or limit.resets_at > now
    ]


def _pace_has_lapsed(limit: Limit, now: float) -> bool:
    return limit.runs_out_at is not None and limit.runs_out_at < now and limit.used_percent < 100


def _same_period(one: Limit, other: Limit) -> bool:
    if one.resets_at is None or other.resets_at is None:
        return True
    return abs(one.resets_at - other.resets_at) < _SAME_RESET_SECONDS


def _is_newer(reading: Limit, known: Limit, exact: bool) -> bool:
    if reading.resets_at and reading.resets_at <= reading.read_at:
        return False  # an idle session repeats what it last heard
    if exact and reading.read_at != known.read_at:
        return reading.read_at > known.read_at
    if not _same_period(reading, known):
        return (reading.resets_at or 0) > (known.resets_at or 0)
    return reading.read_at >= known.read_at and reading.used_percent > known.used_percent


def _thinned(samples: list[tuple[float, float]], length: float) -> list[tuple[float, float]]:
    """The recent ones, a few dozen at most, and always the newest."""
    newest = samples[-1]
    kept: list[tuple[float, float]] = []
    for sample in samples[:-1]:
        is_recent = newest[0] - sample[0] <= length * _RECENT
        if is_recent and (not kept or sample[0] - kept[-1][0] >= length * _SHORTEST / 4):
            kept.append(sample)
    return [*kept, newest]


def _runs_out_at(window: Window) -> float | None:
    """At the recent pace, or failing that at the average since the window began."""
    limit, length = window.limit, window.limit.window_minutes * 60
    if limit.used_percent >= 100:
        return limit.read_at
    if limit.resets_at is None:
        return None
    for at, percent in (window.samples[0], (limit.resets_at - length, 0.0)):
        if (elapsed := limit.read_at - at) >= max(1, length * _SHORTEST):
            if (rise := limit.used_percent - percent) <= 0:
                return None
            runs_out_at = limit.read_at + (100 - limit.used_percent) * elapsed / rise
            return runs_out_at if runs_out_at < limit.resets_at else None
    return None
