"""The connected displays, and what each is shown."""

import asyncio
import time
import unicodedata
from contextlib import suppress
from functools import partial

from msgspec.structs import asdict

from sidelight.control.enrolment import DISPLAY, Identity
from sidelight.fleet.model import Session, State
from sidelight.frontends.base import Services
from sidelight.frontends.board.connection import Connection, Dropped
from sidelight.frontends.board.display import Display
from sidelight.frontends.board.screens.page import Context, Route
from sidelight.history.model import Task
from sidelight.settings.schema import Settings

_FAILURE_SECONDS = 6.0


class DisplayManager:
    def __init__(self, services: Services) -> None:
        self.displays: dict[Display, str] = {}  # with the port or address of each
        self._services = services
        self._epoch = time.time() // 1

    @property
    def settings(self) -> Settings:
        return self._services.view.settings

    async def serve(self, connection: Connection, place: str, home: Route | None = None) -> None:
        services = self._services
        display = Display(connection, self, home)

        def on_failure(text: str) -> None:
            if device.can_answer:
                display.toast(State.FAILED, text, _FAILURE_SECONDS)

        connected = services.gate.connect(
            self._identity(display), partial(shows, display), on_failure
        )
        with connected as device, services.view.watching(display.wake):
            display.device, display.actions = device, services.actions
            self.displays[display] = place
            try:
                await display.run()
            finally:
                del self.displays[display]

    async def say_goodbye(self) -> None:
        with suppress(OSError, Dropped):
            await asyncio.gather(*(display.connection.send("bye", []) for display in self.displays))

    def health(self) -> list[dict[str, object]]:
        return [
            {
                "name": display.name,
                "id": display.hello.id,
                "board": display.hello.board,
                "link": display.connection.link.name,
                "place": place,
                "simulated": display.simulated,
                "protocol": display.hello.protocol,
                "firmware": display.hello.firmware,
                "can_answer": bool(display.device and display.device.can_answer),
                "heap": display.health.get("heap"),
                "battery": display.health.get("battery"),
                "health": display.health,
            }
            for display, place in self.displays.items()
        ]

    def context(self, display: Display) -> Context:
        snapshot, device = self._services.view.snapshot(), display.device
        fields = asdict(snapshot)
        if display.settings.projects:
            sessions = {key: s for key, s in snapshot.sessions.items() if shows(display, s)}
            timeline = [moment for moment in snapshot.timeline if moment.session in sessions]
            tasks = [task for task in snapshot.tasks if shows(display, task)]
            fields |= {"sessions": sessions, "timeline": timeline, "tasks": tasks}
        return Context(
            **fields,
            capacity=display.hello.capacity,
            epoch=self._epoch,
            epaper=display.hello.kind == "epaper",
            led=self._services.notices.are_on,
            offers=device.offers() if device else {},
            controls=device.controls() if device else {},
        )

    def _identity(self, display: Display) -> Identity:
        is_allowed = self._services.options.simulators_may_answer or not display.simulated
        return Identity(
            kind=DISPLAY,
            id=display.hello.id,
            name=display.name,
            secret=display.enrolment,
            may_answer=is_allowed and display.can_show_requests,
            enrols_itself=True,
            temporary=display.simulated,
        )


def shows(display: Display, session: Session | Task) -> bool:
    wanted = set(map(_plain, display.settings.projects))
    project = session.project or ""
    return not wanted or bool({_plain(project), _plain(f"{project}@{session.machine}")} & wanted)


def _plain(name: str) -> str:
    """macOS may store a folder's accents apart from their letters."""
    return unicodedata.normalize("NFC", name.strip().casefold())
