"""The connected displays: what each is shown, and which may answer."""

import asyncio
import hashlib
import logging
import secrets
import time
import unicodedata
from collections.abc import Callable
from contextlib import suppress

from sidelight.acts import Answer
from sidelight.control.approvals import Approvals
from sidelight.errors import UserError
from sidelight.fleet.model import Session, State
from sidelight.frontends.board.connection import Connection, Dropped
from sidelight.frontends.board.display import Display
from sidelight.frontends.board.screens.page import Context, Route
from sidelight.live.store import FleetStore
from sidelight.remote.totals import joined_week
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings, update_settings
from sidelight.usage.summary import Week

log = logging.getLogger(__name__)


class Desk:
    def __init__(self, hub: FleetStore, simulators_may_answer: bool) -> None:
        self.displays: dict[Display, str] = {}  # with the port or address of each
        self.approvals = Approvals(hub, self._is_attended)
        self.attended_elsewhere: Callable[[], bool] = lambda: False  # by the desk of a feed
        self.week: Week | None = None
        self.other_weeks: list[Week] = []  # of other machines
        self.warning: str | None = None
        self.led = True
        self._hub = hub
        self._simulators_may_answer = simulators_may_answer
        self._simulator_enrolments: set[str] = set()
        self._epoch = time.time() // 1

    @property
    def settings(self) -> Settings:
        return self._hub.settings

    async def serve(self, call: Connection, place: str, home: Route | None = None) -> None:
        display = Display(call, self, home)
        self.displays[display] = place
        try:
            with self._hub.watching(display.wake):
                await display.run()
        finally:
            del self.displays[display]

    async def say_goodbye(self) -> None:
        with suppress(TimeoutError, OSError, Dropped):
            async with asyncio.timeout(0.5):
                await asyncio.gather(*(display.call.send("bye", []) for display in self.displays))

    def health(self) -> list[dict[str, object]]:
        return [
            {
                "name": display.name,
                "id": display.hello.id,
                "board": display.hello.board,
                "link": display.call.link.name,
                "place": place,
                "simulated": display.simulated,
                "protocol": display.hello.protocol,
                "firmware": display.hello.firmware,
                "can_answer": self.can_answer(display),
                "heap": display.health.get("heap"),
                "battery": display.health.get("battery"),
            }
            for display, place in self.displays.items()
        ]

    def context(self, display: Display) -> Context:
        fleet = self._hub.fleet
        sessions, timeline = fleet.sessions, fleet.timeline
        if display.settings.projects:
            sessions = {key: each for key, each in sessions.items() if shows(display, each)}
            timeline = [moment for moment in timeline if moment.session in sessions]
        return Context(
            now=time.time(),
            capacity=display.hello.capacity,
            sessions=sessions,
            limits=fleet.limits,
            timeline=timeline,
            week=self.week and joined_week(self.week, self.other_weeks),
            epoch=self._epoch,
            epaper=display.hello.kind == "epaper",
            privacy=self.settings.privacy,
            led=self.led,
            loading=self._hub.loading,
            warning=self.warning,
            offers=self.approvals.offers() if self.can_answer(display) else {},
        )

    def can_answer(self, display: Display) -> bool:
        if not (self._is_eligible(display) and display.enrolment):
            return False
        proof = _digest(display.enrolment)
        if display.simulated:
            return proof in self._simulator_enrolments
        return proof == display.settings.enrolment

    def may_enrol(self, display: Display) -> bool:
        return self._is_eligible(display) and not self.can_answer(display)

    def enrol(self, display: Display) -> None:
        if not self.may_enrol(display):
            return
        secret = secrets.token_hex(16)
        if display.simulated:
            self._simulator_enrolments.add(_digest(secret))
        else:
            entry = ("displays", display.name)
            try:
                update_settings(
                    {(*entry, "id"): display.hello.id, (*entry, "enrolment"): _digest(secret)}
                )
                self._hub.settings = load_settings()
            except UserError as error:
                log.warning("%s", error)
                display.toast(State.FAILED, "Cannot save settings")
                return
        display.enrolment = secret
        display.toast(State.DONE, "Enrolled", seconds=2)

    def answer(self, display: Display, answer: Answer) -> bool:
        return self.can_answer(display) and self.approvals.answer(display.name, answer)

    def _is_eligible(self, display: Display) -> bool:
        allowed = self._simulators_may_answer or not display.simulated
        return self.settings.approvals and allowed and display.can_show_requests

    def _is_attended(self, session: Session) -> bool:
        here = (self.can_answer(each) and shows(each, session) for each in self.displays)
        return any(here) or self.attended_elsewhere()


def shows(display: Display, session: Session) -> bool:
    wanted = set(map(_plain, display.settings.projects))
    project = session.project or ""
    return not wanted or bool({_plain(project), _plain(f"{project}@{session.machine}")} & wanted)


def _plain(name: str) -> str:
    """macOS may store a folder's accents apart from their letters."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
