"""Totals by local day, model, project, client and session, over all clients' directories."""

import os
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sidelight.fleet.model import Spend
from sidelight.settings.schema import Settings
from sidelight.sources.history import Place
from sidelight.sources.places import project_of
from sidelight.usage.cache import Cache, cache_file
from sidelight.usage.dates import Period
from sidelight.usage.intake import do_jobs, find_jobs, places_of
from sidelight.usage.ledger import Ledger, kept_path
from sidelight.usage.prices import CATALOGUE, Prices
from sidelight.usage.summary import Report, Week, dearest_first, summed, total
from sidelight.usage.sums import Sum, with_session_totals_shared

NO_PROJECT = "(unknown)"
_FILES_SURE_TO_NEED_PRICES = 100
_CLOCK_SLACK_SECONDS = 86400  # between a file's time and the times in it

# Copies a ledger's responses to lasting storage, and gives it those whose files are gone.
Keep = Callable[[Ledger, list[Place]], None]

_cache_at = lru_cache(maxsize=2)(Cache)


class _Read(NamedTuple):
    sums: list[tuple[date, Sum]]  # oldest first
    skipped_files: dict[str, int]
    unread_files: dict[str, str]


def read_report(
    settings: Settings, period: Period, keep: Keep | None = None, by_session: bool = False
) -> Report:
    read = _read(settings, period, None, keep, for_relay=False)
    sums = [sum for _, sum in read.sums]
    days = summed((day, sum.spend) for day, sum in read.sums)
    projects = {cwd: project_of(cwd) or NO_PROJECT for cwd in {sum.cwd for sum in sums}}
    in_sessions = sums if by_session else []
    return Report(
        totals=total(days.values()),
        days=days,
        models=dearest_first((sum.model, sum.spend) for sum in sums),
        projects=dearest_first((projects[sum.cwd], sum.spend) for sum in sums),
        clients=dearest_first((sum.client, sum.spend) for sum in sums),
        sessions=dearest_first((sum.session, sum.spend) for sum in in_sessions),
        session_projects={sum.session: projects[sum.cwd] for sum in reversed(in_sessions)},
        skipped_files=read.skipped_files,
        unread_files=read.unread_files,
    )


def update_ledger(settings: Settings, keep: Keep, in_parallel: bool) -> None:
    """Reads what is new, and prices nothing."""
    places = places_of(settings)

    def work(ledger: Ledger, behind: bool) -> None:
        do_jobs(ledger, find_jobs(ledger, places, None, 0, keep_older=True), in_parallel)
        keep(ledger, places)
        ledger.drop_touched_sums()

    _cache_at(cache_file("usage", places)).use(work)


def read_week(settings: Settings, now: float, changed_paths: set[Path] | None) -> Week:
    """Looks only at the changed paths, or at every file for None."""
    week = [date.fromtimestamp(now) - timedelta(days=back) for back in range(6, -1, -1)]
    sums = _read(settings, Period(week[0], week[-1]), changed_paths, None, for_relay=True).sums
    days = summed((day, sum.spend) for day, sum in sums)
    return Week(
        {day: days.get(day, Spend()) for day in week},
        dearest_first((sum.model, sum.spend) for _, sum in sums),
    )


def _read(
    settings: Settings,
    period: Period,
    changed: set[Path] | None,
    keep: Keep | None,
    for_relay: bool,
) -> _Read:
    """The relay has a small ledger of its own, so that its cost does not grow with the history."""
    places, prices = places_of(settings), Prices(settings.prices)
    oldest = period.start - _CLOCK_SLACK_SECONDS

    def work(ledger: Ledger, behind: bool) -> _Read:
        jobs = find_jobs(ledger, places, None if behind else changed, oldest, not for_relay)
        if not for_relay and len(jobs) >= _FILES_SURE_TO_NEED_PRICES:
            CATALOGUE.prepare()
        unread = do_jobs(ledger, jobs, in_parallel=not for_relay)
        if keep:
            keep(ledger, places)
        else:
            for file in ledger.files(map(kept_path, places)).values():
                ledger.forget(file)
        days = dict(ledger.days(period.first, prices))
        shared = zip(days, with_session_totals_shared(list(days.values())), strict=True)
        last = period.last or date.max
        return _Read(
            [(day, sum) for day, sums in shared if day <= last for sum in sums],
            {os.fsdecode(path): count for path, count in ledger.skipped().items()},
            unread,
        )

    with closing(CATALOGUE):
        return _cache_at(cache_file("week" if for_relay else "usage", places)).use(work)
