"""Starting each front end when it is first needed, and passing it its requests."""

import asyncio
from contextlib import suppress
from functools import partial

from aiohttp import web

from sidelight.frontends.base import FrontEnd, Services
from sidelight.frontends.registry import FRONT_ENDS, Entry
from sidelight.relay.supervisor import Supervisor

_START_SECONDS = 15.0
_GOODBYE_SECONDS = 0.5


class FrontEnds:
    def __init__(self, services: Services, supervisor: Supervisor) -> None:
        self.running: dict[str, FrontEnd] = {}
        self._services = services
        self._supervisor = supervisor
        self._routers: dict[str, asyncio.Future[web.UrlDispatcher]] = {}  # of those started

    def routes(self) -> list[web.RouteDef]:
        return [
            web.route("*", path + below, partial(self._dispatch, entry))
            for entry in FRONT_ENDS
            for path in entry.paths
            for below in ("", "/{rest:.*}")
        ]

    def token_paths(self) -> dict[str, tuple[str, ...]]:
        return {entry.name: entry.paths for entry in FRONT_ENDS if entry.has_own_token}

    async def follow_settings(self) -> None:
        view, news, seen = self._services.view, asyncio.Event(), None

        def wake() -> None:
            if view.settings is not seen:
                news.set()

        with view.watching(wake):
            while True:
                news.clear()
                seen = view.settings
                for entry in FRONT_ENDS:
                    if entry.is_wanted(seen, self._services.options):
                        self._start(entry)
                await news.wait()

    def health(self) -> dict[str, object]:
        parts = (front_end.health() for front_end in self.running.values())
        return {key: value for part in parts for key, value in part.items()}

    async def say_goodbye(self) -> None:
        goodbyes = (front_end.say_goodbye() for front_end in self.running.values())
        with suppress(TimeoutError):
            async with asyncio.timeout(_GOODBYE_SECONDS):
                await asyncio.gather(*goodbyes, return_exceptions=True)

    def _start(self, entry: Entry) -> "asyncio.Future[web.UrlDispatcher]":
        if entry.name not in self._routers:
            self._routers[entry.name] = asyncio.Future()
            self._supervisor.start(entry.name, partial(self._run, entry))
        return self._routers[entry.name]

    async def _run(self, entry: Entry) -> None:
        if entry.name not in self.running:
            front_end = (await asyncio.to_thread(entry.load))(self._services)
            router = web.UrlDispatcher()
            router.add_routes(front_end.routes())
            self.running[entry.name] = front_end
            self._routers[entry.name].set_result(router)
        await self.running[entry.name].run()

    async def _dispatch(self, entry: Entry, request: web.Request) -> web.StreamResponse:
        starting = self._start(entry)
        await asyncio.wait([starting], timeout=_START_SECONDS)
        if not starting.done():
            problem = self._supervisor.problems.get(entry.name, "")
            raise web.HTTPServiceUnavailable(
                text=f"The {entry.name} part has not started. {problem}"
            )
        match = await starting.result().resolve(request)
        request.match_info.update(match)
        return await match.handler(request)
