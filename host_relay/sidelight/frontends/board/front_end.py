"""The board as a front end: its links, its displays, its tones and its routes."""

import asyncio
from collections.abc import Iterable

from aiohttp import web

from sidelight.frontends.base import FrontEnd, Services
from sidelight.frontends.board.announcer import Announcer, Speaker
from sidelight.frontends.board.connection import Connection
from sidelight.frontends.board.manager import DisplayManager
from sidelight.frontends.board.port_routes import port_routes
from sidelight.frontends.board.ports import Ports
from sidelight.frontends.board.radios import Radios
from sidelight.frontends.board.screens.page import Route
from sidelight.frontends.board.update_route import update_route
from sidelight.settings.schema import DisplaySettings


class BoardFrontEnd(FrontEnd):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._manager = DisplayManager(services)
        self._announcer = Announcer(self._manager, Speaker().play)
        self._homes: dict[str, Route] = {}  # the screen that a simulator starts on, by place
        self._ports = Ports(services.options.ports, self._own_displays, self._serve)
        self._radios = Radios(self._own_displays, self._serve, self._ports.is_plugged_in)

    async def run(self) -> None:
        with self._services.notices.listening(self._announcer.hear):
            async with asyncio.TaskGroup() as group:
                for part in (self._ports, self._radios, self._announcer):
                    group.create_task(part.run())

    def routes(self) -> list[web.RouteDef]:
        return [
            update_route(self._manager),
            *port_routes(self._ports, self._manager, self._homes, self._radios),
        ]

    def health(self) -> dict[str, object]:
        displays = self._manager.health()
        return {"ports": self._ports.states, "radios": self._radios.states, "displays": displays}

    async def say_goodbye(self) -> None:
        await self._manager.say_goodbye()

    def _own_displays(self) -> Iterable[DisplaySettings]:
        displays = self._manager.settings.displays.values()
        return displays if self._services.options.use_own_displays else ()

    async def _serve(self, connection: Connection, place: str) -> None:
        await self._manager.serve(connection, place, self._homes.get(place))
