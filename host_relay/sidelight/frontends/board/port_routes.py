"""How `sim` attaches a board and `flash` borrows a port, for as long as they stay connected."""

import msgspec
from aiohttp import web

from sidelight.api.json_http import event_stream, json_body
from sidelight.frontends.board.manager import DisplayManager
from sidelight.frontends.board.ports import Ports
from sidelight.frontends.board.radios import Radios
from sidelight.frontends.board.screens import SCREENS
from sidelight.frontends.board.screens.page import Route
from sidelight.links.pairings import Pairing
from sidelight.links.serial_link import is_simulated


class PortRequest(msgspec.Struct):
    port: str
    screen: str = "deck"
    pairing: Pairing | None = None  # of a simulator that has a radio too


def port_routes(
    ports: Ports, manager: DisplayManager, homes: dict[str, Route], radios: Radios
) -> list[web.RouteDef]:
    """`homes` receives the screen that each simulator asked to start on."""

    async def attach(request: web.Request) -> web.StreamResponse:
        body = await json_body(request, PortRequest)
        if not is_simulated(body.port) or body.screen not in SCREENS:
            raise web.HTTPBadRequest(text="That is not a simulator's port and screen.")
        if body.pairing and not body.pairing.is_simulated:
            raise web.HTTPBadRequest(text="That is not a simulator's radio.")
        pairings = [body.pairing] if body.pairing else []
        places = [body.port, *(pairing.place for pairing in pairings)]

        def progress() -> dict[str, bool]:
            there = (display for display, place in manager.displays.items() if place in places)
            return {"settled": any(display.settled for display in there)}

        homes.update(dict.fromkeys(places, Route(body.screen)))
        try:
            async with ports.also(body.port):
                with radios.also(pairings):
                    return await event_stream(request, progress)
        finally:
            for place in places:
                homes.pop(place, None)

    async def lend(request: web.Request) -> web.StreamResponse:
        async with ports.lend((await json_body(request, PortRequest)).port):
            return await event_stream(request, lambda: {"lent": True})

    return [web.post("/v1/simulators", attach), web.post("/v1/loans", lend)]
