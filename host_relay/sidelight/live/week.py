"""Keeping the week's totals fresh, off the relay's loop."""

import asyncio
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from sidelight.concurrency import wait_at_most
from sidelight.live.store import FleetStore
from sidelight.live.worker import Worker
from sidelight.usage.report import read_week

_REST_SECONDS = 2.0
_ANYWAY_SECONDS = 60.0  # midnight changes no file


class WeekReader:
    def __init__(self, store: FleetStore) -> None:
        self._store = store
        self._changed: set[Path] | None = None
        self._news = asyncio.Event()

    def note(self, paths: set[Path] | None) -> None:
        """None says that any file may have changed."""
        self._changed = None if paths is None or self._changed is None else self._changed | paths
        self._news.set()

    async def run(self) -> None:
        store = self._store
        await store.until(lambda: not store.loading)  # live sessions come first
        prices = store.settings.prices

        def wake_for_prices() -> None:
            if store.settings.prices != prices:
                self.note(None)

        with closing(Worker("week")) as worker, store.watching(wake_for_prices):
            while True:
                self._news.clear()
                changed, self._changed, prices = self._changed, set(), store.settings.prices
                with store.surviving_faults():
                    week = await worker.run(
                        partial(read_week, store.settings, time.time(), changed)
                    )
                    if week != store.own_week:
                        store.set_week(week)
                await asyncio.sleep(_REST_SECONDS)
                await wait_at_most(self._news, _ANYWAY_SECONDS)
