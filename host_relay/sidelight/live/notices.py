"""Raising notices for every front end, after the mode, quiet hours and mutes."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime

from sidelight.concurrency import until_next, wait_at_most
from sidelight.fleet.notices import Notice, Noticer
from sidelight.live.listeners import Listeners
from sidelight.live.store import FleetStore

_GATHER_SECONDS = 0.3  # notices this close together are one
_IDLE_SECONDS = 5.0  # a reminder falls due without any event


def is_quiet(hours: str | None, moment: datetime) -> bool:
    if not hours:
        return False
    start, end = (tuple(map(int, part.split(":"))) for part in hours.split("-"))
    now = moment.hour, moment.minute
    return start <= now < end if start <= end else not end <= now < start


class Notices:
    def __init__(self, store: FleetStore) -> None:
        self.are_on = True  # false while the mode is off, and in quiet hours
        self._store = store
        self._noticer = Noticer(time.time())
        self._listeners = Listeners[[list[Notice]]]()

    def listening(self, hear: Callable[[list[Notice]], object]) -> AbstractContextManager[None]:
        """`hear` gets those raised together. `content.notices` words them, with privacy."""
        return self._listeners.listening(hear)

    async def run(self) -> None:
        news = asyncio.Event()
        with self._store.watching(news.set):
            while True:
                news.clear()
                self.look(time.time())
                await asyncio.sleep(_GATHER_SECONDS)
                if not self._noticer.unsettled:
                    await wait_at_most(news, until_next(_IDLE_SECONDS))

    def look(self, now: float) -> None:
        fleet, settings = self._store.fleet, self._store.settings.notices
        quiet = is_quiet(settings.quiet_hours, datetime.fromtimestamp(now))
        self.are_on = settings.mode != "off" and not quiet
        found = self._noticer.look(fleet.sessions, fleet.limits, now, settings.remind_seconds)
        if notices := [
            notice for notice in found if self.are_on and notice.is_wanted(settings.mode)
        ]:
            self._listeners.tell(notices)
