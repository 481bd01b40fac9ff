"""The routes that give the fleet as JSON."""

import asyncio
import time
from contextlib import suppress

from aiohttp import web

from sidelight.api.json_http import event_stream, json_response
from sidelight.api.state import session_json, state_json
from sidelight.live.store import FleetStore

_LOADING_SECONDS = 5.0


def state_routes(hub: FleetStore) -> list[web.RouteDef]:
    async def loaded() -> None:
        # A fleet that is half read would pass for the whole.
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOADING_SECONDS):
                while hub.loading:
                    await asyncio.sleep(0.02)

    async def state(request: web.Request) -> web.Response:
        await loaded()
        return json_response(state_json(hub.fleet, time.time(), everything="all" in request.query))

    async def events(request: web.Request) -> web.StreamResponse:
        await loaded()
        news = asyncio.Event()
        with hub.watching(news.set):
            return await event_stream(request, lambda: state_json(hub.fleet, time.time()), news)

    async def session(request: web.Request) -> web.Response:
        await loaded()
        wanted = request.match_info["id"]
        known = hub.fleet.sessions.values()
        found = [each for each in known if each.id == wanted] or [
            each for each in known if each.id.startswith(wanted)
        ]
        if len(found) != 1:
            raise web.HTTPNotFound(text=f"{len(found)} sessions have an id that starts so.")
        return json_response(session_json(found[0], time.time()))

    return [
        web.get("/v1/state", state),
        web.get("/v1/events", events),
        web.get("/v1/sessions/{id}", session),
    ]
