"""The conversation with one display, whatever its link."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from sidelight.acts import Act, Answer, Receipt, SessionAction
from sidelight.concurrency import BackgroundTasks, until_next, wait_at_most
from sidelight.content import words
from sidelight.control.actions import Actions
from sidelight.control.gate import Device
from sidelight.errors import UserError
from sidelight.fleet.model import State
from sidelight.frontends.board.connection import Connection
from sidelight.frontends.board.invitation import Invitation
from sidelight.frontends.board.pacing import PaperPacing
from sidelight.frontends.board.patch import difference
from sidelight.frontends.board.screens import build, relay_pages
from sidelight.frontends.board.screens.navigation import Navigator
from sidelight.frontends.board.screens.overlay import Toast, overlay
from sidelight.frontends.board.screens.page import Context, Page, Route, View
from sidelight.links.pairings import SIMULATOR_ID
from sidelight.settings.schema import DisplaySettings, Settings
from sidelight_fw.wire import PROTOCOL

if TYPE_CHECKING:
    from sidelight.frontends.glyphs import GlyphRenderer

log = logging.getLogger(__name__)

_BEAT_SECONDS = 1.0
_THROTTLE_SECONDS = 0.03  # between two updates, so that a burst of events makes one
_REBUILD_SECONDS = 4.5  # for a deck with no news
_NOT_TAKEN = Receipt(False, "Not taken")
_MOST_TASKS = 8
_MOST_DRAWINGS = 16
_REFRESH_SECONDS = 3.0  # that e-paper may need before a toast can be read
_BOARD_SETTINGS = ("rotation", "theme", "brightness", "invert", "color_order", "full_refresh_only")


class DisplayHost(Protocol):
    """Where a display gets what it shows: the relay, or one of the simulator's fixed scenes."""

    @property
    def settings(self) -> Settings: ...

    def context(self, display: "Display") -> Context: ...


class Display:
    def __init__(
        self, connection: Connection, host: DisplayHost, home: Route | None = None
    ) -> None:
        self.connection = connection
        self.hello = connection.hello
        self.simulated = connection.link.simulated or self.hello.id.startswith(SIMULATOR_ID)
        self.enrolment = self.hello.enrolment  # the secret that it was given when enrolled
        self.health: dict[str, Any] = {}
        self.settled = False  # its screen shows a complete picture
        self.has_shown = False  # any view at all, on this connection
        self.on_updated: Callable[[list[Any]], object] | None = None
        self.cover: tuple[Page, float] | None = None  # in place of any other page, until then
        self.device: Device | None = None  # a fixed scene has neither of these
        self.actions: Actions | None = None
        self._host = host
        self._tasks = BackgroundTasks()
        self._navigator = Navigator(home or Route())
        self._pacing = PaperPacing() if self.hello.kind == "epaper" else None
        self._outbox: list[tuple[str, object]] = []
        self._drawings: list[asyncio.Task[list[list[Any]]]] = []  # of glyphs that it lacks
        self._sent_settings: dict[str, Any] = {}
        self._toast: Toast | None = None
        self._next_notice: tuple[State, str] | None = None
        self._invitation = Invitation()
        self._occasion: object = None  # when this changes, e-paper refreshes at once
        self._beat_at = self._built_at = 0.0
        # What the board was last sent. Its ticket changes with anything that would change the
        # meaning of a press.
        self._view: View = {}
        self._page: Page | None = None
        self._ticket = 0
        self._lacked_glyphs = False
        self._is_painted = False

    @property
    def name(self) -> str:
        named = self._host.settings.display_name(self.hello.id)
        return named or f"{self.hello.board}-{self.hello.id[-4:]}"

    @property
    def settings(self) -> DisplaySettings:
        return self._host.settings.displays.get(self.name) or DisplaySettings()

    @property
    def can_show_requests(self) -> bool:
        return self.hello.kind != "matrix" and self.hello.protocol == PROTOCOL

    def wake(self) -> None:
        self.connection.news.set()

    def toast(self, state: State, text: str, seconds: float = 4.0, is_notice: bool = False) -> None:
        seconds += _REFRESH_SECONDS if self._pacing else 0
        self._toast = Toast(state, text, time.monotonic() + seconds, is_notice)
        self.wake()

    def notify(self, state: State, text: str) -> None:
        """A toast would cost e-paper two refreshes, and would cover a request being read."""
        if self._pacing or _is_request(self._page):
            return
        if self._toast and not self._toast.is_notice:
            self._next_notice = state, text
        else:
            self.toast(state, text, is_notice=True)

    def post(self, kind: str, payload: object) -> None:
        self._outbox.append((kind, payload))
        self.wake()

    async def run(self) -> None:
        while True:
            woken = self.connection.news.is_set()
            self.connection.news.clear()
            while self.connection.inbox:
                await self._take(*self.connection.inbox.pop(0))
            while self._drawings and self._drawings[0].done():
                self._outbox += [("glyph", glyph) for glyph in self._drawings.pop(0).result()]
            await self._send_settings()
            ctx = self._host.context(self)
            await self._beat(ctx)
            if woken or not self._is_up_to_date():
                await self._show(self._host.context(self))
            while self._outbox and not self.connection.inbox:
                await self.connection.send(*self._outbox.pop(0))
                await self._beat(ctx)
            self._note_reading()
            await asyncio.sleep(_THROTTLE_SECONDS if woken else 0)
            await wait_at_most(self.connection.news, self._beat_at - time.monotonic())

    def _is_up_to_date(self) -> bool:
        """A deck ticks its own ages, so without news it need not be built again at every beat."""
        is_plain = self._page and self._page.route == Route() and not (self._toast or self._pacing)
        is_fresh = time.monotonic() < self._built_at + _REBUILD_SECONDS
        return bool(is_plain and is_fresh and self.settled and not self.cover)

    async def _beat(self, ctx: Context) -> None:
        if time.monotonic() < self._beat_at:
            return
        self._beat_at = time.monotonic() + until_next(_BEAT_SECONDS)
        now = ctx.now if ctx.frozen else time.time()
        local = ctx.local(now)
        beat = [ctx.stamp(now), int(now % 1 * 1000), words.clock(local), words.date(local)]
        await self.connection.send("beat", beat)

    async def _send_settings(self) -> None:
        settings = {"enrolment": self.enrolment}
        # A display that was set up on another computer keeps what it was told there.
        if self.name in self._host.settings.displays:
            settings |= {key: getattr(self.settings, key) for key in _BOARD_SETTINGS}
        if settings != self._sent_settings:
            await self.connection.send("settings", settings)
            self._sent_settings = settings

    async def _show(self, ctx: Context) -> None:
        now = self._built_at = time.monotonic()
        page = self._choose_page(ctx, now)
        complete = not ctx.loading and ctx.week is not None
        toast = self._choose_toast(page, now)
        place = (self._navigator.moves, page.route.screen, _acts(page))
        occasion = (place, toast, complete, self._host.settings)
        is_asked_for = occasion != self._occasion or self._page is None
        if self._pacing and not self._pacing.is_due(page, ctx, is_asked_for, now):
            page, view = self._page or page, self._view
        else:
            if not self._page or _meaning(page) != _meaning(self._page):
                self._ticket, self._is_painted = self._new_ticket(page), False
            view = {**page.view, "at": self._ticket}
        view = overlay(view, ctx, toast)
        old, self._view, self._page, self._occasion = self._view, view, page, occasion
        if old.get("shape") != view["shape"] or old["at"] != view["at"]:
            await self.connection.send("view", view)
        elif patch := difference(old, view):
            shorter = len(repr(patch)) < len(repr(view))
            await self.connection.send(*(("set", patch) if shorter else ("view", view)))
        whole = complete and self._is_painted and not self._is_owed()
        self.settled = whole and not (toast and toast.is_notice)  # which hides the header

    def _note_reading(self) -> None:
        """A page counts as read only after a paint for which the board lacked no glyph."""
        if not (self._page and self._is_painted) or self._is_owed("glyph"):
            return
        lacked, self._lacked_glyphs = self._lacked_glyphs, False
        if lacked and self._page.parts:
            self._page = None  # under a new ticket, the board tells of its next paint
            self.wake()
        else:
            self._navigator.saw(self._page)
            if self.device:
                self.device.shown(self._ticket)

    def _new_ticket(self, page: Page) -> int:
        return self.device.present(*page.parts) if self.device else 1 + secrets.randbelow(2**29)

    def _choose_page(self, ctx: Context, now: float) -> Page:
        if self.cover and now < self.cover[1]:
            return self.cover[0]
        if self.hello.protocol != PROTOCOL:
            return relay_pages.mismatch(board_is_older=self.hello.protocol < PROTOCOL)
        if not (self.device and self.device.may_enrol):
            self._invitation = Invitation()
        elif self._invitation.is_shown(ctx, now):
            return relay_pages.invitation()
        if self.hello.kind == "matrix":
            return build(Route(), ctx)
        return self._navigator.page(ctx, self._host.settings.follow_subagents, now)

    def _choose_toast(self, page: Page, now: float) -> Toast | None:
        # A toast would cover who is asking, unless it is the receipt for the request before.
        request_arrives = _is_request(page) and self._page and not _is_request(self._page)
        if self._toast and (request_arrives or now > self._toast.until):
            self._toast = None
        if self._next_notice and not self._toast:
            notice, self._next_notice = self._next_notice, None
            if not _is_request(page):
                self.notify(*notice)
        return self._toast

    async def _take(self, kind: str, payload: Any) -> None:
        match kind, payload:
            case "shown", [self._ticket, *_] if self._page:
                self._is_painted = self.has_shown = True
                self._note_reading()
            case "act" | "long", [ticket, str(action), *_] if self._page:
                self._navigator.touch(time.monotonic())
                if ticket == self._ticket:
                    await self._on_gesture(
                        self._page, action if kind == "act" else f"long:{action}"
                    )
                elif action[:1] in ("!", "?"):
                    self.toast(State.FAILED, "Not taken: the screen changed")
            case "need", list() if len(self._drawings) < _MOST_DRAWINGS:
                # In a thread and unawaited: the first scans the fonts, and beats must go on.
                drawing = asyncio.create_task(asyncio.to_thread(lambda: _glyphs().render(payload)))
                drawing.add_done_callback(lambda _: self.wake())
                self._drawings.append(drawing)
                self.settled, self._lacked_glyphs = False, True
            case "health", dict():
                self.health = payload
            case "updated", list() if self.on_updated:
                self.on_updated(payload)

    async def _on_gesture(self, page: Page, action: str) -> None:
        target = page.links.get(action)
        if page.route == relay_pages.ENROLMENT:
            self._invitation.declined = action == "back"
            if action == relay_pages.ENROL:
                await self._enrol()
        elif isinstance(target, Route):
            if target.screen == "request" and not _is_request(page):
                self._invitation.renew()
            elif target.screen == "flow" and target.session:
                self._perform(SessionAction("read", target.session))
            self._navigator.go(target)
        elif isinstance(target, SessionAction):
            self._perform(target)
            self._navigator.acted(target)
        elif target:
            self._press(target)
            self._navigator.acted(target)
        elif action == "back":
            self._navigator.back()

    def _press(self, act: Act) -> None:
        if self._page and self._is_owed("glyph"):  # a fresh ticket makes the gate refuse and log it
            self._ticket = self._new_ticket(self._page)
        receipt = self.device.press(self._ticket, act) if self.device else _NOT_TAKEN
        is_left = isinstance(act, Answer) and act.verdict == "terminal"
        state = State.NEEDS_YOU if is_left else State.DONE
        self.toast(state if receipt.taken else State.FAILED, receipt.text, seconds=2)
        self._page = None  # its ticket is spent

    def _perform(self, action: SessionAction) -> None:
        async def perform(actions: Actions) -> None:
            receipt = await actions.perform(action)
            if action.kind != "read":
                self.toast(State.DONE if receipt.taken else State.FAILED, receipt.text, seconds=3)

        if self.actions and len(self._tasks) < _MOST_TASKS:
            self._tasks.start(perform(self.actions))

    async def _enrol(self) -> None:
        self._page = None  # its ticket is spent
        try:
            if secret := self.device and await self.device.enrol(self._ticket):
                self.enrolment = secret
                self.toast(State.DONE, "Enrolled", seconds=2)
        except UserError as error:
            log.warning("%s", error)
            self.toast(State.FAILED, "Cannot save settings")

    def _is_owed(self, kind: str | None = None) -> bool:
        """Whether glyphs are being drawn, or messages of that kind (any, if None) are unsent."""
        return bool(self._drawings) or any(kind in (None, owed) for owed, _ in self._outbox)


def _is_request(page: Page | None) -> bool:
    return page is not None and page.route.screen == "request"


def _acts(page: Page) -> dict[str, Act]:
    links = page.links.items()
    return {action: link for action, link in links if not isinstance(link, Route | SessionAction)}


def _meaning(page: Page) -> object:
    return page.route, page.page_id, page.parts, _acts(page)


@cache
def _glyphs() -> "GlyphRenderer":
    from sidelight.frontends.glyphs import GlyphRenderer

    return GlyphRenderer()
