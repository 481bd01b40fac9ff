"""Keeping the week's totals fresh for the displays, off the relay's loop."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from sidelight.frontends.board.manager import Desk
from sidelight.live.store import FleetStore
from sidelight.usage.report import read_week

_REST_SECONDS = 2.0
_ANYWAY_SECONDS = 60.0  # midnight changes no file


class WeekKeeper:
    def __init__(self, hub: FleetStore, desk: Desk) -> None:
        self._hub = hub
        self._desk = desk
        self._changed: set[Path] | None = None
        self._news = asyncio.Event()

    def note(self, paths: set[Path] | None) -> None:
        """None says that any file may have changed."""
        self._changed = None if paths is None or self._changed is None else self._changed | paths
        self._news.set()

    async def run(self) -> None:
        await self._news.wait()  # live sessions come first
        while True:
            self._news.clear()
            changed, self._changed = self._changed, set()
            with self._hub.surviving_faults():
                week = await asyncio.to_thread(read_week, self._hub.settings, time.time(), changed)
                if week != self._desk.week:
                    self._desk.week = week
                    self._hub.changed()
            await asyncio.sleep(_REST_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_ANYWAY_SECONDS):
                    await self._news.wait()
