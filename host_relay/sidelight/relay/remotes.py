"""The other machines in the settings, joined to the hub and the desk."""

import asyncio
from datetime import date
from typing import Any

from aiohttp import web

from sidelight.acts import Answer
from sidelight.api.json_http import event_stream
from sidelight.control import audit
from sidelight.fleet.model import Request, Session, State
from sidelight.frontends.board.manager import Desk
from sidelight.live.store import FleetStore
from sidelight.remote.remote import RelayServices, Remote


class Remotes:
    def __init__(self, hub: FleetStore, desk: Desk) -> None:
        self._hub = hub
        self._desk = desk
        self._remotes: dict[str, Remote] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._reloaded = asyncio.Event()

    @property
    def warning(self) -> str | None:
        """Stale sessions speak for themselves, but a machine with none would go unmissed."""
        machines = self._hub.machines.values()
        missing = [each.name for each in machines if each.state == "offline" and not each.sessions]
        return f"Cannot reach {', '.join(missing)}" if missing else None

    def health(self) -> list[dict[str, Any]]:
        own = self._hub.fleet.revisions.keys()
        return [
            each.health()
            | {"shared": any(key.removeprefix(f"{name}/") in own for key in each.machine.sessions)}
            for name, each in self._remotes.items()
        ]

    def follow_settings(self) -> None:
        self._reloaded.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            while True:
                self._reloaded.clear()
                self._start_and_stop(group)
                await self._reloaded.wait()

    async def usage(self, request: web.Request) -> web.StreamResponse:
        """A stream, since a large history takes a while: null, then each machine's report."""
        try:
            since = date.fromisoformat(text) if (text := request.query.get("since")) else None
        except ValueError as error:
            raise web.HTTPBadRequest(text="since must be a date like 2026-12-25.") from error
        counted = {name: each for name, each in self._remotes.items() if each.settings.count_usage}
        asking = asyncio.gather(*(each.usage(since) for each in counted.values()))

        def reports() -> object:
            return dict(zip(counted, asking.result(), strict=True)) if asking.done() else None

        try:
            return await event_stream(request, reports)
        finally:
            asking.cancel()

    def _start_and_stop(self, group: asyncio.TaskGroup) -> None:
        wanted = self._hub.settings.remotes
        for name, each in list(self._remotes.items()):
            if each.settings == wanted.get(name):
                each.follow_settings()
            else:
                self._tasks.pop(name).cancel()
                del self._remotes[name]
        services = RelayServices(
            lambda: self._hub.settings, self._changed, self._desk.approvals.decide, self._lost
        )
        for name, settings in wanted.items():
            if name not in self._remotes:
                self._remotes[name] = Remote(name, settings, services)
                self._tasks[name] = group.create_task(self._remotes[name].run())
        self._changed()

    def _changed(self) -> None:
        remotes = self._remotes.values()
        self._desk.other_weeks = [e.week for e in remotes if e.week and e.settings.count_usage]
        self._hub.adopt({each.machine.name: each.machine for each in remotes})

    def _lost(self, session: Session, request: Request, answer: Answer, refused: bool) -> None:
        """The display has already said that its answer was taken."""
        news = f"{'Not taken' if refused else 'Not confirmed'} by {session.machine}"
        audit.record(f"({news})", session, request, answer, taken=False)
        for display in self._desk.displays:
            if self._desk.can_answer(display):
                display.toast(State.FAILED, news, seconds=6)
