"""Keeping a front end in another process up to date with the screens that it shows."""

import asyncio
from collections.abc import Callable

from aiohttp import web
from msgspec import Struct

from sidelight.api.json_http import event_stream
from sidelight.content.parts import Link
from sidelight.content.screens import AnyScreen, follow
from sidelight.content.snapshot import Snapshot
from sidelight.live.store import FleetView

_PAUSE_SECONDS = 0.02


class Slot(Struct, frozen=True):
    """A screen, and which rows of its list, as in a slice."""

    link: Link
    start: int | None = None
    stop: int | None = None

    def screen(self, snapshot: Snapshot) -> AnyScreen:
        return follow(snapshot, self.link, slice(self.start, self.stop))


async def screen_stream(
    request: web.Request,
    view: FleetView,
    value: Callable[[], object],
    news: asyncio.Event | None = None,
) -> web.StreamResponse:
    """Send `value()` whenever it differs, looking when the fleet changes or `news` is set."""
    news = news or asyncio.Event()
    with view.watching(news.set):
        return await event_stream(request, value, news, _PAUSE_SECONDS)
