"""One Stream Deck: where the user is on it, and what a press comes to."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from msgspec.structs import replace

from sidelight.acts import Answer, Receipt, SessionAction
from sidelight.concurrency import BackgroundTasks
from sidelight.content.text import one_line
from sidelight.control.enrolment import Identity
from sidelight.control.gate import GUARD_SECONDS
from sidelight.frontends.base import Services
from sidelight.frontends.streamdeck import faces, screens
from sidelight.frontends.streamdeck.faces import Face
from sidelight.frontends.streamdeck.protocol import KIND, MODELS, OTHER_MODEL, DeviceInfo
from sidelight.frontends.streamdeck.screens.frames import FEWEST_KEYS
from sidelight.frontends.streamdeck.screens.home import invitation
from sidelight.frontends.streamdeck.screens.screen import (
    Command,
    Context,
    Enrol,
    Key,
    Place,
    Route,
    Screen,
)

OPEN_SECONDS = 0.5  # a long press, which only opens something
HOLD_SECONDS = 1.0  # a hold, which acts when it ends
STUCK_SECONDS = 8.0  # longer than this is something lying on the key
REST_SECONDS = 5.0  # untouched for this long, a session may give up its key
HOME_SECONDS = 60.0  # and for this long, it goes back to the first page
_PAGE_SECONDS = 0.3  # for which a page stays, however fast the dial spins
_TOAST_SECONDS = 2.0


@dataclass
class _Press:
    place: Place
    key: Key
    ticket: int
    began: float
    stamp: float  # on the plugin's clock, which a busy relay cannot stretch


class Keypad:
    """`refresh` gives the faces that have changed, and `shown` says that the app has them."""

    def __init__(
        self,
        services: Services,
        info: DeviceInfo,
        wake: Callable[[], None],
        on_enrol: Callable[["Keypad", bool], None],
    ) -> None:
        self.id, self.name = info.id, one_line(info.name, 40) or "Stream Deck"
        self.model = MODELS.get(info.type, OTHER_MODEL)
        self.places: dict[str, Place] = {}  # those in view, by context
        self.is_plugged_in = True
        self.is_invited = False
        self._services, self._wake, self._on_enrol = services, wake, on_enrol
        self._style = faces.key_style(self.model.pixels)
        self._at_gate = ExitStack()
        self._tasks = BackgroundTasks()
        self._route, self._screen = Route(), Screen(Route())
        self._seats: list[str | None] = []
        self._drawn: dict[Place, Face] = {}
        self._steady_since: dict[Place, float] = {}  # when each key's meaning was first shown
        self._ticket = 0
        self._is_presented = self._was_private = False
        self._shown_at = math.inf
        self._touched_at = -math.inf
        self._down: dict[Place, float] = {}  # and since when
        self._press: _Press | None = None
        self._toast: tuple[Place, Face, float] | None = None  # with the time when it ends
        self.identify(None)

    def identify(self, secret: str | None) -> None:
        identity = Identity(kind=KIND, id=self.id, name=self.name, secret=secret)
        self._at_gate.close()
        # No agent should wait for a deck whose keys are out of view.
        at_gate = self._services.gate.connect(identity, lambda _: self.can_act, self._fail)
        self.device = self._at_gate.enter_context(at_gate)
        self.redraw()

    def close(self) -> None:
        self._at_gate.close()
        for task in self._tasks:
            task.cancel()

    @property
    def can_act(self) -> bool:
        keys = sum(not place.is_dial for place in self.places.values())
        return self.is_plugged_in and keys >= FEWEST_KEYS

    @property
    def needs_showing(self) -> bool:
        return self._is_presented and self._shown_at == math.inf

    @property
    def seconds_to_next_change(self) -> float:
        """Without news. The longest is for the ages, which count minutes."""
        if self._down or self._toast:
            return 0.1
        return 1.0 if time.monotonic() - self._touched_at < REST_SECONDS + 1 else 15.0

    def redraw(self) -> None:
        """Keys have come or gone, or been dark. What was on its way may not have been seen."""
        self._drawn, self._steady_since, self._down, self._press = {}, {}, {}, None
        self._screen, self._is_presented = Screen(self._route), False
        self.device.present()

    def refresh(self) -> dict[Place, Face]:
        if not (self.places and self.is_plugged_in):
            return {}
        now = time.monotonic()
        self._let_time_pass(now)
        screen = self._build(now)
        moved = {
            it for it in self.places.values() if _meaning(screen, it) != _meaning(self._screen, it)
        }
        is_other = bool(moved) or screen.parts != self._screen.parts
        if not (self._down and is_other):  # nothing moves under a finger
            self._screen, self._route = screen, screen.route
            self._seats = self._seats if screen.seats is None else list(screen.seats)
            if self._toast and self._toast[0] in screen.text:
                self._toast = None
            for place in moved:
                self._steady_since.pop(place, None)
            if is_other or not self._is_presented:
                self._ticket = self.device.present(*screen.parts)
                self._is_presented, self._shown_at = True, math.inf
        before, self._drawn = self._drawn, {it: self._face(it, now) for it in self.places.values()}
        return {place: face for place, face in self._drawn.items() if face != before.get(place)}

    def shown(self) -> None:
        now = time.monotonic()
        if self.needs_showing:
            self.device.shown(self._ticket)
            self._shown_at = now
            self._wake()  # that may have been the last page
        for place in self._drawn:
            self._steady_since.setdefault(place, now)

    def key_down(self, place: Place, stamp: float) -> None:
        now, key = time.monotonic(), self._touch(place)
        self._down[place] = now
        is_alone = len(self._down) == 1  # two at once are a hand or a cat
        self._press = _Press(place, key, self._ticket, now, stamp) if key and is_alone else None

    def key_up(self, place: Place, stamp: float) -> None:
        self._down.pop(place, None)
        if not (press := self._press) or press.place != place:
            return
        self._press, self._touched_at = None, time.monotonic()
        times = time.monotonic() - press.began, stamp - press.stamp
        if max(times) > STUCK_SECONDS:
            return
        if press.key.hold and min(times) >= _seconds_for(press.key.hold):
            self._take(press.key.hold, place, press.ticket)
        elif press.key.tap:
            self._take(press.key.tap, place, press.ticket)

    def tap(self, place: Place) -> None:
        if not self._press and (key := self._touch(place)) and isinstance(key.tap, Route):
            self._go_to(key.tap)

    def turn(self, place: Place, ticks: int) -> None:
        if not self._press and ticks and (key := self._touch(place)):
            self._go_to((key.right if ticks > 0 else key.left) or self._route)

    def _touch(self, place: Place) -> Key | None:
        """Its key, unless that changed so lately that the touch was meant for the one before."""
        now, key = time.monotonic(), self._screen.keys.get(place)
        self._touched_at = now
        if not key or (self._toast and self._toast[0] == place):
            return None
        only_leads = key.hold is None and isinstance(key.tap, Route | None)
        steady_for = now - self._steady_since.get(place, math.inf)
        return key if steady_for >= (0 if only_leads else GUARD_SECONDS) else None

    def _take(self, command: Command, place: Place, ticket: int) -> None:
        if isinstance(command, Route):
            self._go_to(command)
        elif isinstance(command, Enrol):
            self._on_enrol(self, command.agrees)
            if command.agrees:
                self._tell(place, Receipt(True, "Confirmed"))
        elif isinstance(command, SessionAction):
            self._tasks.start(self._perform(command, place))
        else:
            receipt = self.device.press(ticket, command)
            self._is_presented = False  # its ticket is spent
            if receipt.taken and isinstance(command, Answer):
                self._route = Route()
            elif receipt.taken and self._route.screen == "prompt":
                self._route = Route("options", command.session)
            self._tell(place, receipt)

    def _go_to(self, route: Route) -> None:
        turns_a_page = self._screen.parts and replace(route, page=self._route.page) == self._route
        is_hasty = time.monotonic() - self._shown_at < _PAGE_SECONDS
        if not (turns_a_page and is_hasty and route.screen != "home"):
            self._route = route

    async def _perform(self, action: SessionAction, place: Place) -> None:
        receipt = await self._services.actions.perform(action)
        if action.kind == "dismiss":
            self._route = Route()
        if not (action.kind == "go" and receipt.taken):
            self._tell(place, receipt)

    def _tell(self, place: Place, receipt: Receipt) -> None:
        text, state = one_line(receipt.text), "done" if receipt.taken else "failed"
        if faces.fits(self._style, text) or not self.can_act:
            face = faces.button(self._style, text, state, fill="background")
            self._toast = place, face, time.monotonic() + _TOAST_SECONDS
        else:
            self._route, self._touched_at = Route("notice", item=text), time.monotonic()
        self._wake()

    def _fail(self, text: str) -> None:
        if self.device.can_answer:
            self._route, self._touched_at = Route("notice", item=one_line(text)), time.monotonic()
            self._wake()

    def _let_time_pass(self, now: float) -> None:
        press, is_private = self._press, self._services.view.settings.privacy
        self._down = {it: since for it, since in self._down.items() if now - since < STUCK_SECONDS}
        if is_private != self._was_private or (press and press.place not in self._down):
            self._down, self._press = {}, None
        elif press and isinstance(press.key.hold, Route) and now - press.began >= OPEN_SECONDS:
            self._route, self._down, self._press = press.key.hold, {}, None
        self._was_private = is_private
        if self._toast and now >= self._toast[2]:
            self._steady_since.pop(self._toast[0], None)
            self._toast = None
        if now - self._touched_at > HOME_SECONDS:
            self._route = Route()

    def _build(self, now: float) -> Screen:
        places = sorted(self.places.values())
        ctx = Context(
            snapshot=self._services.view.snapshot(),
            style=self._style,
            keys=[place for place in places if not place.is_dial],
            dials=[place for place in places if place.is_dial],
            offers=self.device.offers(),
            controls=lambda session: self.device.controls().get(session),
            has_seen=self.device.has_seen,
            seats=self._seats,
            can_answer=self.device.can_answer,
            at_rest=now - self._touched_at > REST_SECONDS and not self._route.page,
        )
        return (invitation if self.is_invited else screens.build)(ctx, self._route)

    def _face(self, place: Place, now: float) -> Face:
        key, press = self._screen.keys.get(place), self._press
        if self._toast and self._toast[0] == place:
            return self._toast[1]
        if key is None:
            return (faces.strip_style() if place.is_dial else self._style).face()
        if not (press and press.place == place and key.hold):
            return key.face
        share = (now - press.began) / _seconds_for(key.hold)
        if share >= 1.05:  # with a margin, as the plugin's clock must agree
            return faces.button(self._style, "Let go", "done", fill="text")
        return faces.with_progress(key.face, min(1.0, round(share, 1)))


def _meaning(screen: Screen, place: Place) -> object:
    return screen.keys[place].meaning if place in screen.keys else None


def _seconds_for(hold: Command) -> float:
    return OPEN_SECONDS if isinstance(hold, Route) else HOLD_SECONDS
