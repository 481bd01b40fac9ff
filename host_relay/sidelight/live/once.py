"""The fleet straight from the files, for when no relay runs."""

import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, product

from sidelight.fleet.model import Limit
from sidelight.fleet.reducer import Fleet
from sidelight.live.saved import restore
from sidelight.settings.schema import Settings
from sidelight.sources.base import Source
from sidelight.sources.clients import CLIENTS, client_dirs, open_sources
from sidelight.usage.prices import Prices


def start_of_interest(now: float) -> float:
    """Sessions last written before this matter to no screen."""
    midnight = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
    return min(midnight.timestamp(), now - 3600)


def read_fleet(settings: Settings, now: float, everything: bool) -> Fleet:
    fleet = Fleet(Prices(settings.prices).cost)
    restore(fleet)
    since = 0 if everything else start_of_interest(now)
    _catch_up(fleet, open_sources(settings).values(), now, since)
    return fleet


def read_limits(settings: Settings, now: float) -> list[Limit]:
    fleet = Fleet(Prices(settings.prices).cost)
    restore(fleet)
    sources = []
    for name, client in CLIENTS.items():
        dirs = client_dirs(name, settings)
        if client.records_limits and any(map(client.may_have_files, dirs)):
            sources.append(client.source(dirs))
    _catch_up(fleet, sources, now, start_of_interest(now))
    return fleet.limits


def watch_fleet(settings: Settings) -> Iterator[Fleet]:
    """The fleet, brought up to date once a second."""
    fleet = Fleet(Prices(settings.prices).cost)
    restore(fleet)
    sources = open_sources(settings).values()
    while True:
        now = time.time()
        _catch_up(fleet, sources, now, start_of_interest(now))
        for key, source in product(fleet.prune(now), sources):
            source.forget(key)
        yield fleet
        time.sleep(1)


def _catch_up(fleet: Fleet, sources: Iterable[Source], now: float, since: float) -> None:
    for source in sources:
        batches = chain(source.scan(now, since), source.poll(now))
        for event in chain.from_iterable(source.diagnostics.guarding(batches)):
            try:
                fleet.apply(event)
            except Exception:
                source.diagnostics.note_fault()
    fleet.tick(now)
