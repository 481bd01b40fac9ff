"""The relay's end of the terminal view: a stream for each part of its screen."""

import asyncio
from collections import deque

from aiohttp import web

from sidelight.api.json_http import json_body, json_response
from sidelight.api.screen_stream import Slot, screen_stream
from sidelight.content.actions import session_choices
from sidelight.content.agents import agent_tree
from sidelight.content.deck import deck
from sidelight.content.find import find_sessions
from sidelight.content.notices import is_about_request, toast
from sidelight.content.parts import Missing
from sidelight.content.session import overview
from sidelight.content.status_line import status_line
from sidelight.fleet.notices import Notice
from sidelight.frontends.base import FrontEnd, Services
from sidelight.frontends.terminal.watch.protocol import DeckQuery, DeckView, SessionView, Told


class WatchFrontEnd(FrontEnd):
    def __init__(self, services: Services) -> None:
        self._view = services.view
        self._notices = services.notices

    async def run(self) -> None:
        """All its work is in its routes."""

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/v1/watch/deck", self._deck),
            web.post("/v1/watch/session", self._session),
            web.post("/v1/watch/screen", self._screen),
            web.post("/v1/watch/toasts", self._toasts),
            web.get("/v1/watch/line", self._line),
        ]

    async def _deck(self, request: web.Request) -> web.StreamResponse:
        query = await json_body(request, DeckQuery)

        def current() -> DeckView:
            snapshot = self._view.snapshot()
            shown = deck(snapshot, query.filter)
            if query.search:
                # One at a time, or an id that starts with the first letter would hide the rest.
                shown.rows = [
                    row
                    for row in shown.rows
                    if find_sessions([snapshot.session(row.key)], query.search)
                ]
            choices = {row.key: session_choices(snapshot, row.key) for row in shown.rows}
            return DeckView(shown, choices, snapshot.loading)

        return await screen_stream(request, self._view, current)

    async def _session(self, request: web.Request) -> web.StreamResponse:
        key = await json_body(request, str)

        def current() -> SessionView | None:
            snapshot = self._view.snapshot()
            try:
                return SessionView(overview(snapshot, key), agent_tree(snapshot, key))
            except Missing:
                return None

        return await screen_stream(request, self._view, current)

    async def _screen(self, request: web.Request) -> web.StreamResponse:
        slot = await json_body(request, Slot)
        return await screen_stream(request, self._view, lambda: slot.screen(self._view.snapshot()))

    async def _toasts(self, request: web.Request) -> web.StreamResponse:
        latest: deque[Told] = deque(maxlen=8)
        news = asyncio.Event()

        def hear(notices: list[Notice]) -> None:
            rings = self._view.settings.notices.sound and any(map(is_about_request, notices))
            latest.append(Told(toast(self._view.snapshot(), notices), rings))
            news.set()

        with self._notices.listening(hear):
            return await screen_stream(request, self._view, lambda: list(latest), news)

    async def _line(self, request: web.Request) -> web.Response:
        return json_response(status_line(self._view.snapshot()))
