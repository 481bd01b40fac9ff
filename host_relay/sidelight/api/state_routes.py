"""The routes that give the fleet as JSON, and act on its sessions without enrolment."""

import asyncio
import time
from contextlib import suppress

from aiohttp import web
from msgspec.structs import replace

from sidelight.acts import SessionAction
from sidelight.api.json_http import event_stream, json_body, json_response
from sidelight.api.state import Json, session_json, state_json, terminal_of
from sidelight.control.actions import Actions
from sidelight.fleet.model import Session
from sidelight.live.store import FleetStore

_LOADING_SECONDS = 2.0


def state_routes(store: FleetStore, actions: Actions) -> list[web.RouteDef]:
    examined: set[tuple[str, int]] = set()

    async def examine_terminals() -> None:
        """In a thread, so that building the JSON finds them known."""
        running = {(s.key, s.pid): s for s in store.fleet.sessions.values() if s.pid is not None}
        if new := [session for process, session in running.items() if process not in examined]:
            await asyncio.to_thread(list, map(terminal_of, new))
        examined.clear()
        examined.update(running)

    async def loaded() -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOADING_SECONDS):
                await store.until(lambda: not store.loading)
        await examine_terminals()

    def current(everything: bool = False) -> Json:
        state = state_json(store.fleet, time.time(), everything)
        return state | {"loading": store.loading, "warnings": store.warnings + state["warnings"]}

    def find(wanted: str) -> Session:
        if session := store.fleet.sessions.get(wanted):
            return session
        known = store.fleet.sessions.values()
        found = [s for s in known if s.id == wanted] or [
            s for s in known if s.id.startswith(wanted)
        ]
        if len(found) != 1:
            raise web.HTTPNotFound(text=f"{len(found)} sessions have an id that starts so.")
        return found[0]

    async def state(request: web.Request) -> web.Response:
        await loaded()
        return json_response(current(everything="all" in request.query))

    async def events(request: web.Request) -> web.StreamResponse:
        await loaded()
        news = asyncio.Event()
        with store.watching(news.set):
            return await event_stream(request, current, news, before=examine_terminals)

    async def session(request: web.Request) -> web.Response:
        await loaded()
        return json_response(session_json(find(request.match_info["id"]), time.time()))

    async def act(request: web.Request) -> web.Response:
        action = await json_body(request, SessionAction)
        await loaded()
        return json_response(
            await actions.perform(replace(action, session=find(action.session).key))
        )

    return [
        web.get("/v1/state", state),
        web.get("/v1/events", events),
        web.get("/v1/sessions/{id}", session),
        web.post("/v1/actions", act),
    ]
