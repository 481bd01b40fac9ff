"""The relay: every part, started and stopped together."""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine, Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from aiohttp import web

from sidelight.api import published
from sidelight.api.hook_route import HookRoute
from sidelight.api.json_http import json_response
from sidelight.api.listener import listening
from sidelight.api.state_routes import state_routes
from sidelight.errors import UserError
from sidelight.frontends.board.announcer import Announcer, Speaker
from sidelight.frontends.board.connection import Connection
from sidelight.frontends.board.manager import Desk
from sidelight.frontends.board.port_routes import port_routes
from sidelight.frontends.board.ports import Ports
from sidelight.frontends.board.radios import Radios
from sidelight.frontends.board.screens.page import Route
from sidelight.frontends.board.update_route import update_route
from sidelight.live.store import FleetStore
from sidelight.live.warnings import source_warning
from sidelight.live.watcher import Watcher
from sidelight.relay.remotes import Remotes
from sidelight.relay.week import WeekKeeper
from sidelight.settings.schema import DisplaySettings, Settings
from sidelight.settings.store import load_settings, settings_path

log = logging.getLogger(__name__)

_SETTINGS_EVERY_SECONDS = 1.0


@dataclass(frozen=True)
class Options:
    listen: int = 0
    ports: tuple[str, ...] = ()
    simulators_may_answer: bool = False
    use_own_displays: bool = True


async def run_relay(options: Options, stop: asyncio.Event, ready: Callable[[int], None]) -> None:
    """Run until `stop` is set. `ready` hears the port, once hooks can reach it."""
    settings = load_settings()
    with published.only_relay():
        await Relay(settings, options).run(stop, ready)


class Relay:
    is_feed = False

    def __init__(self, settings: Settings, options: Options) -> None:
        self.hub = hub = FleetStore(settings)
        self.desk = Desk(hub, options.simulators_may_answer)
        self._options = options
        self._week = WeekKeeper(hub, self.desk)
        self._watcher = Watcher(hub, self._week.note)
        self._remotes = Remotes(hub, self.desk)
        self._homes: dict[str, Route] = {}
        self._settings_problem: str | None = None
        self._ports = Ports(options.ports, self._own_displays, self._serve_port)
        self._radios = Radios(self._own_displays, self._serve_port, self._ports.is_plugged_in)

    async def run(self, stop: asyncio.Event, ready: Callable[[int], None]) -> None:
        async with self._listen() as port:
            ready(port)
            announcer = Announcer(self.hub, self.desk, Speaker().play)
            await self._run_parts([announcer.run(), self._remotes.run()], stop)

    def _listen(self) -> AbstractAsyncContextManager[int]:
        return listening(self._routes(), self._options.listen)

    async def _run_parts(self, parts: list[Coroutine[Any, Any, Any]], stop: asyncio.Event) -> None:
        """These and the parts that a feed has too, until one ends."""
        parts += [self._watcher.run(), self._week.run(), self._ports.run(), self._radios.run()]
        parts += [self._follow_settings(), stop.wait()]
        tasks = [asyncio.create_task(part) for part in parts]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            await self.desk.say_goodbye()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        for task in done:
            task.result()

    def _routes(self) -> list[web.RouteDef]:
        hooks = HookRoute(self.hub, self.desk.approvals.decide, lambda: self.hub.settings.approvals)
        return [
            web.post("/v1/hooks/{client}", hooks.handle),
            web.get("/v1/health", self._health),
            web.get("/v1/remotes/usage", self._remotes.usage),
            update_route(self.desk),
            *state_routes(self.hub),
            *port_routes(self._ports, self.desk, self._homes, self._radios),
        ]

    def _own_displays(self) -> Iterable[DisplaySettings]:
        return self.hub.settings.displays.values() if self._options.use_own_displays else ()

    async def _serve_port(self, call: Connection, port: str) -> None:
        await self.desk.serve(call, port, self._homes.get(port))

    async def _follow_settings(self) -> None:
        seen: object = None
        while True:
            if (stamp := _settings_stamp()) != seen:
                seen = stamp
                self._reload_settings()
            warning = "The settings file has an error" if self._settings_problem else None
            self.desk.warning = warning or source_warning(self.hub) or self._remotes.warning
            await asyncio.sleep(_SETTINGS_EVERY_SECONDS)

    def _reload_settings(self) -> None:
        try:
            self.hub.settings, self._settings_problem = self._governed(load_settings()), None
        except UserError as error:
            self._settings_problem = str(error)
            log.warning("Keeping the earlier settings. %s", error)
        self._remotes.follow_settings()
        self.hub.changed()

    def _governed(self, settings: Settings) -> Settings:
        """The settings in force. A feed takes some from its desk."""
        return settings

    async def _health(self, request: web.Request) -> web.Response:
        return json_response(
            {
                "version": version("sidelight"),
                "pid": os.getpid(),
                "loading": self.hub.loading,
                "faults": self.hub.faults,
                "sources": {name: each.diagnostics for name, each in self.hub.sources.items()},
                "watch_problem": self._watcher.problem,
                "settings_problem": self._settings_problem,
                "ports": self._ports.states,
                "radios": self._radios.states,
                "displays": self.desk.health(),
                "remotes": self._remotes.health(),
                "feed": self.is_feed,
            }
        )


def _settings_stamp() -> object:
    try:
        status = settings_path().stat()
    except OSError:
        return "missing"
    return status.st_mtime_ns, status.st_size, status.st_ino
