"""The fleet, its sources, and telling those who watch it that it has changed."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from sidelight.fleet.events import Event
from sidelight.fleet.machines import Machine
from sidelight.fleet.reducer import Fleet
from sidelight.settings.schema import Settings
from sidelight.sources.base import Diagnostics
from sidelight.sources.clients import open_sources
from sidelight.usage.prices import Prices


class FleetStore:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.machines: dict[str, Machine] = {}
        self.start_afresh()
        self._diagnostics = Diagnostics()
        self._watchers: list[Callable[[], None]] = []

    @property
    def faults(self) -> int:
        """Errors of our own, here and in the sources."""
        sources = self.sources.values()
        return self._diagnostics.faults + sum(each.diagnostics.faults for each in sources)

    @property
    def outdated(self) -> bool:
        """Whether the settings have changed so that the fleet must be read anew."""
        return self._read_with != (self.settings.clients, self.settings.prices)

    def start_afresh(self) -> None:
        self._read_with = self.settings.clients, self.settings.prices
        self.fleet = Fleet(Prices(self.settings.prices).cost)
        self.fleet.adopt(self.machines)
        self.sources = open_sources(self.settings)
        self.loading = True  # until the files have been read once
        self.started = time.time()

    def adopt(self, machines: dict[str, Machine]) -> None:
        self.machines = machines
        self.fleet.adopt(machines)
        self.changed()

    def apply(self, events: list[Event]) -> None:
        if not events:
            return
        for event in events:
            with self.surviving_faults():
                self.fleet.apply(event)
        self.changed()

    async def drain(self, batches: Iterable[list[Event]]) -> None:
        """Apply batch after batch, letting hooks and displays in between."""
        with self.surviving_faults():
            for events in batches:
                self.apply(events)
                await asyncio.sleep(0)

    def tick(self) -> None:
        revision = self.fleet.revision
        with self.surviving_faults():
            self.fleet.tick(time.time())
        for key in self.fleet.prune(time.time()):
            for source in self.sources.values():
                source.forget(key)
        if self.fleet.revision != revision:
            self.changed()

    def changed(self) -> None:
        for wake in self._watchers:
            wake()

    @contextmanager
    def watching(self, wake: Callable[[], None]) -> Iterator[None]:
        self._watchers.append(wake)
        try:
            yield
        finally:
            self._watchers.remove(wake)

    @contextmanager
    def surviving_faults(self) -> Iterator[None]:
        """Clients change weekly. What we trip over costs that record, and `doctor` counts it."""
        try:
            yield
        except Exception:
            self._diagnostics.note_fault()
