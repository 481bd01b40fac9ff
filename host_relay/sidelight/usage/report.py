"""Totals by local day, model and project, over all clients and their directories."""

from contextlib import closing
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sidelight.fleet.model import Spend
from sidelight.settings.schema import Settings
from sidelight.sources.clients import CLIENTS, client_dirs
from sidelight.sources.places import project_of
from sidelight.usage.cache import Cache, cache_file
from sidelight.usage.intake import do_jobs, find_jobs
from sidelight.usage.ledger import Ledger, Sum
from sidelight.usage.prices import CATALOGUE, Prices
from sidelight.usage.summary import Report, Week, dearest_first, summed, total

NO_PROJECT = "(unknown)"
_FILES_SURE_TO_NEED_PRICES = 100
_CLOCK_SLACK_SECONDS = 86400  # between a file's time and the times in it

_cache_at = lru_cache(maxsize=2)(Cache)


class _Read(NamedTuple):
    days: list[tuple[date, list[Sum]]]
    skipped_lines: int
    unread_files: list[str]


def read_report(settings: Settings, since: date | None) -> Report:
    read = _read(settings, since, None, for_relay=False)
    sums = [each for _, sums in read.days for each in sums]
    days = summed([(day, each.spend) for day, sums in read.days for each in sums])
    projects = [(project_of(each.cwd) or NO_PROJECT, each.spend) for each in sums]
    return Report(
        total(days.values()),
        days,
        dearest_first([(each.model, each.spend) for each in sums]),
        dearest_first(projects),
        read.skipped_lines,
        read.unread_files,
    )


def read_week(settings: Settings, now: float, changed_paths: set[Path] | None) -> Week:
    """Looks only at the changed paths, or at every file for None."""
    week = [date.fromtimestamp(now) - timedelta(days=back) for back in range(6, -1, -1)]
    read = _read(settings, week[0], changed_paths, for_relay=True)
    sums = [(day, each) for day, sums in read.days if day in week for each in sums]
    days = summed([(day, each.spend) for day, each in sums])
    return Week(
        {day: days.get(day, Spend()) for day in week},
        dearest_first([(each.model, each.spend) for _, each in sums]),
    )


def _read(
    settings: Settings, since: date | None, changed: set[Path] | None, for_relay: bool
) -> _Read:
    """The relay has a small ledger of its own, so that its cost does not grow with the history."""
    places = [(name, path) for name in CLIENTS for path in client_dirs(name, settings)]
    prices = Prices(settings.prices)
    oldest = float("-inf")
    if since:
        oldest = datetime.combine(since, time.min).timestamp() - _CLOCK_SLACK_SECONDS

    def work(ledger: Ledger, behind: bool) -> _Read:
        jobs = find_jobs(ledger, places, None if behind else changed, oldest, not for_relay)
        if not for_relay and len(jobs) >= _FILES_SURE_TO_NEED_PRICES:
            CATALOGUE.prepare()
        unread = do_jobs(ledger, jobs, in_parallel=not for_relay)
        return _Read(ledger.days(since, prices), ledger.skipped(), unread)

    with closing(CATALOGUE):
        return _cache_at(cache_file("week" if for_relay else "usage", places)).use(work)
