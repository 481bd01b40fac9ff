"""The relay and the feed: making the parts, joining them, and running them until told to stop."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from importlib.metadata import version

from aiohttp import web

from sidelight.api import published
from sidelight.api.hook_route import HookRoute
from sidelight.api.json_http import json_response
from sidelight.api.listener import listening
from sidelight.api.remote_routes import remote_routes
from sidelight.api.state_routes import state_routes
from sidelight.control.actions import Actions
from sidelight.control.enrolment import Enrolments
from sidelight.control.gate import Gate
from sidelight.control.held import HeldRequests
from sidelight.control.steerers import Steerers
from sidelight.control.steering import Steering
from sidelight.errors import UserError
from sidelight.frontends.base import Options, Services
from sidelight.live import saved
from sidelight.live.history import HistoryUpdater
from sidelight.live.notices import Notices
from sidelight.live.settings_file import follow_settings
from sidelight.live.store import FleetStore
from sidelight.live.watcher import Watcher
from sidelight.live.week import WeekReader
from sidelight.relay.front_ends import FrontEnds
from sidelight.relay.supervisor import Supervisor
from sidelight.remote.remotes import Remotes
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings
from sidelight.usage.prices import CATALOGUE

__all__ = ["Options", "Relay", "run_feed", "run_relay"]


async def run_relay(options: Options, stop: asyncio.Event, ready: Callable[[int], None]) -> None:
    """Run until `stop` is set. `ready` hears the port, once hooks can reach it."""
    settings = load_settings()
    with published.only_relay():
        await Relay(settings, options).run(stop, ready)


async def run_feed(stop: asyncio.Event) -> None:
    """Serve another machine's desk on standard input and output, until it leaves."""
    from sidelight.remote.feed import Feed

    relay = Relay(load_settings(), Options(use_own_displays=False), is_feed=True)
    store = relay.store
    feed = Feed(
        store, relay.watcher, relay.week, relay.held_requests, relay.steering, relay.actions, stop
    )

    async def take_hooks() -> None:
        """Once no relay has them, and never where that would keep a display's relay out."""
        with ExitStack() as lock:
            while not feed.takes_hooks:
                await feed.next_ping()
                if not (store.settings.has_displays or published.is_running()):
                    with suppress(UserError):
                        lock.enter_context(published.only_relay(patience=0))
                        feed.takes_hooks = True
            try:
                async with relay.listening():
                    await saved.keep_saved(store)
            finally:
                feed.takes_hooks = False

    async with relay.running():
        relay.supervisor.start("hooks", take_hooks)
        await feed.serve()


class Relay:
    def __init__(self, settings: Settings, options: Options, is_feed: bool = False) -> None:
        CATALOGUE.load()  # slow once after an installation: better now than with a hook waiting
        self.store = store = FleetStore(settings)
        saved.restore(store.fleet)
        self.supervisor = Supervisor(store)
        self.week = WeekReader(store)
        self.watcher = Watcher(store, self.week.note)
        self.notices = Notices(store)
        self._enrolments = Enrolments(store)
        self.held_requests = HeldRequests(store, self._enrolments)
        self.remotes = Remotes(store, self.held_requests)
        self._steerers = Steerers(
            store,
            self.watcher.readers,
            lambda: is_feed or self._enrolments.exist(),
            published.answers_dir(),
        )
        self.steering = Steering(store, self._steerers.of, self.remotes.by_name)
        self.actions = Actions(store, self.held_requests, self.steering, self.remotes.by_name)
        self.gate = Gate(store, self._enrolments, self.held_requests, self.steering)
        self.services = Services(store, self.notices, self.gate, self.actions, options)
        self.front_ends = FrontEnds(self.services, self.supervisor)
        self._options = options
        self._is_feed = is_feed
        self._version = version("sidelight")  # now, since an upgrade replaces the files under us

    async def run(self, stop: asyncio.Event, ready: Callable[[int], None]) -> None:
        async with self.listening() as port, self.running():
            self.supervisor.start("front ends", self.front_ends.follow_settings)
            self.supervisor.start("notices", self.notices.run)
            self.supervisor.start("remotes", self.remotes.run)
            self.supervisor.start("enrolment", self._enrolments.run)
            self.supervisor.start("saving", partial(saved.keep_saved, self.store))
            ready(port)
            await stop.wait()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """The parts that keep this machine's fleet current. All parts stop with them."""
        start = self.supervisor.start
        for reader in self.watcher.readers.values():
            start(reader.client.title, reader.run)
        start("file watch", self.watcher.watch)
        start("clock", self.watcher.keep_time)
        start("totals", self.week.run)
        start("history", HistoryUpdater(self.store).run)
        start("settings", partial(follow_settings, self.store))
        try:
            yield
            await self.front_ends.say_goodbye()
        finally:
            await self.supervisor.stop()
            self.watcher.close()

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[int]:
        hooks = HookRoute(self.watcher.readers, self.held_requests, self._steerers)
        routes = [
            web.post("/v1/hooks/{client}", hooks.handle),
            web.get("/v1/health", self._health),
            *state_routes(self.store, self.actions),
            *remote_routes(self.remotes),
            *self.front_ends.routes(),
        ]
        async with listening(routes, self._options.listen, self.front_ends.token_paths()) as port:
            self.watcher.hooks_since = time.time()
            yield port

    async def _health(self, request: web.Request) -> web.Response:
        store = self.store
        sources = {name: reader.diagnostics for name, reader in self.watcher.readers.items()}
        return json_response(
            {
                "version": self._version,
                "pid": os.getpid(),
                "loading": store.loading,
                "faults": sum(counts.faults for counts in (store.diagnostics, *sources.values())),
                "sources": sources,
                "watch_problem": self.watcher.problem,
                "settings_problem": store.settings_problem,
                "warnings": store.warnings + store.fleet.warnings,
                "failing_parts": self.supervisor.problems,
                "front_ends": list(self.front_ends.running),
                "enrolled": self._enrolments.exist(),
                "ports": {},
                "radios": {},
                "displays": [],
                "remotes": self.remotes.health(),
                "feed": self._is_feed,
                **self.front_ends.health(),
            }
        )
