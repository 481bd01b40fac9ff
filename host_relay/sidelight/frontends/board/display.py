"""The conversation with one display, whatever its link."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from sidelight.acts import Answer
from sidelight.content import words
from sidelight.fleet.model import State
from sidelight.frontends.board.connection import Connection
from sidelight.frontends.board.invitation import Invitation
from sidelight.frontends.board.pacing import PaperPacing
from sidelight.frontends.board.patch import difference
from sidelight.frontends.board.screens import build, prompts
from sidelight.frontends.board.screens.navigation import Navigator
from sidelight.frontends.board.screens.overlay import Toast, overlay
from sidelight.frontends.board.screens.page import Context, Page, Route, View
from sidelight.links.pairings import SIMULATOR_ID
from sidelight.settings.schema import DisplaySettings, Settings
from sidelight_fw.wire import PROTOCOL

if TYPE_CHECKING:
    from sidelight.frontends.board.glyphs import GlyphRenderer

_BEAT_SECONDS = 1.0
_BREATH_SECONDS = 0.03  # between two updates, so that a burst of events makes one
_GUARD_SECONDS = 0.5  # the board has a longer one; this does not rest on it
_MOST_DRAWINGS = 16
_REFRESH_SECONDS = 3.0  # that e-paper may need before a toast can be read
_BOARD_SETTINGS = ("rotation", "theme", "brightness", "invert", "color_order", "full_refresh_only")


class Desk(Protocol):
    """What a display shows, and where its answers go."""

    @property
    def settings(self) -> Settings: ...

    def context(self, display: "Display") -> Context: ...

    def may_enrol(self, display: "Display") -> bool: ...

    def enrol(self, display: "Display") -> None: ...

    def answer(self, display: "Display", answer: Answer) -> bool: ...


class Display:
    def __init__(self, call: Connection, desk: Desk, home: Route | None = None) -> None:
        self.call = call
        self.hello = call.hello
        self.simulated = call.link.simulated or self.hello.id.startswith(SIMULATOR_ID)
        self.enrolment = self.hello.enrolment  # the secret that it was given when enrolled
        self.health: dict[str, Any] = {}
        self.settled = False  # its glass shows a complete picture
        self.has_shown = False  # any view at all, in this call
        self.on_updated: Callable[[list[Any]], object] | None = None
        self.cover: tuple[Page, float] | None = None  # in place of any other page, until then
        self._desk = desk
        self._navigator = Navigator(home or Route())
        self._pacing = PaperPacing() if self.hello.kind == "epaper" else None
        self._outbox: list[tuple[str, object]] = []
        self._drawings: list[asyncio.Task[list[list[Any]]]] = []  # of glyphs that it lacks
        self._sent_settings: dict[str, Any] = {}
        self._toast: Toast | None = None
        self._next_notice: tuple[State, str] | None = None
        self._invitation = Invitation()
        self._occasion: object = None
        self._beat_at = 0.0
        # What the board was last sent. A card is a view's random name; it changes with anything
        # that would change the meaning of an answer.
        self._view: View = {}
        self._page: Page | None = None
        self._card = 0
        self._shown_at: float | None = None

    @property
    def name(self) -> str:
        for name, display in self._desk.settings.displays.items():
            if display.id == self.hello.id:
                return name
        return f"{self.hello.board}-{self.hello.id[-4:]}"

    @property
    def settings(self) -> DisplaySettings:
        return self._desk.settings.displays.get(self.name) or DisplaySettings()

    @property
    def can_show_requests(self) -> bool:
        return self.hello.kind != "matrix" and self.hello.protocol == PROTOCOL

    def wake(self) -> None:
        self.call.news.set()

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
            woken = self.call.news.is_set()
            self.call.news.clear()
            while self.call.inbox:
                self._take(*self.call.inbox.pop(0))
            while self._drawings and self._drawings[0].done():
                self._outbox += [("glyph", glyph) for glyph in self._drawings.pop(0).result()]
            await self._send_settings()
            ctx = self._desk.context(self)
            await self._beat(ctx)
            await self._show(self._desk.context(self))
            while self._outbox and not self.call.inbox:
                await self.call.send(*self._outbox.pop(0))
                await self._beat(ctx)
            await asyncio.sleep(_BREATH_SECONDS if woken else 0)
            with suppress(TimeoutError):
                async with asyncio.timeout(self._beat_at - time.monotonic()):
                    await self.call.news.wait()

    async def _beat(self, ctx: Context) -> None:
        if time.monotonic() < self._beat_at:
            return
        self._beat_at = time.monotonic() + _BEAT_SECONDS
        now = ctx.now if ctx.frozen else time.time()
        local = ctx.local(now)
        beat = [ctx.stamp(now), int(now % 1 * 1000), words.clock(local), words.date(local)]
        await self.call.send("beat", beat)

    async def _send_settings(self) -> None:
        settings = {"enrolment": self.enrolment}
        # A display that was set up on another computer keeps what it was told there.
        if self.name in self._desk.settings.displays:
            settings |= {key: getattr(self.settings, key) for key in _BOARD_SETTINGS}
        if settings != self._sent_settings:
            await self.call.send("settings", settings)
            self._sent_settings = settings

    async def _show(self, ctx: Context) -> None:
        now = time.monotonic()
        page = self._choose_page(ctx, now)
        complete = not ctx.loading and ctx.week is not None
        toast = self._choose_toast(page, now)
        place = (self._navigator.moves, page.route.screen, _answers(page))
        occasion = (place, toast, complete, self._desk.settings)
        if self._pacing and not self._pacing.is_due(page, ctx, occasion != self._occasion, now):
            page, view = self._page or page, self._view
        else:
            if not self._page or _meaning(page) != _meaning(self._page):
                self._card, self._shown_at = 1 + secrets.randbelow(2**29), None
            view = {**page.view, "at": self._card}
        view = overlay(view, ctx, toast)
        old, self._view, self._page, self._occasion = self._view, view, page, occasion
        if old.get("shape") != view["shape"] or old["at"] != view["at"]:
            await self.call.send("view", view)
        elif patch := difference(old, view):
            shorter = len(repr(patch)) < len(repr(view))
            await self.call.send(*(("set", patch) if shorter else ("view", view)))
        whole = complete and self._shown_at is not None and not self._is_owed()
        self.settled = whole and not (toast and toast.is_notice)  # which hides the header

    def _choose_page(self, ctx: Context, now: float) -> Page:
        if self.cover and now < self.cover[1]:
            return self.cover[0]
        if self.hello.protocol != PROTOCOL:
            return prompts.mismatch(board_is_older=self.hello.protocol < PROTOCOL)
        if not self._desk.may_enrol(self):
            self._invitation = Invitation()
        elif self._invitation.is_shown(ctx, now):
            return prompts.invitation()
        if self.hello.kind == "matrix":
            return build(Route(), ctx)
        return self._navigator.page(ctx, self._desk.settings.follow_subagents, now)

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

    def _take(self, kind: str, payload: Any) -> None:
        match kind, payload:
            case "shown", [self._card, *_] if self._page:
                self._shown_at = time.monotonic()
                self._navigator.saw(self._page)
                self.has_shown = True
            case "act", [card, str(action), *_] if self._page:
                self._navigator.touch(time.monotonic())
                if card == self._card:
                    self._act(self._page, action)
                elif action[:1] in ("!", "?"):
                    self.toast(State.FAILED, "Not taken: the request changed")
            case "need", list() if len(self._drawings) < _MOST_DRAWINGS:
                # In a thread and unawaited: the first scans the fonts, and beats must go on.
                drawing = asyncio.create_task(asyncio.to_thread(lambda: _glyphs().render(payload)))
                drawing.add_done_callback(lambda _: self.wake())
                self._drawings.append(drawing)
                self.settled = False
            case "health", dict():
                self.health = payload
            case "updated", list() if self.on_updated:
                self.on_updated(payload)

    def _act(self, page: Page, action: str) -> None:
        link = page.links.get(action)
        if page.route == prompts.ENROLMENT:
            self._invitation.declined = action == "back"
            if action == prompts.ENROL and self._is_deliberate():
                self._desk.enrol(self)
        elif isinstance(link, Answer):
            unread = link.verdict == "allow" and self._is_owed("glyph")
            taken = self._is_deliberate() and not unread and self._desk.answer(self, link)
            self.toast(*prompts.receipt(link, taken), seconds=2)
            self._page = None  # a new card, so that this one cannot be answered twice
        elif link:
            if link.screen == "request" and not _is_request(page):
                self._invitation.renew()
            self._navigator.go(link)
        elif action == "back":
            self._navigator.back()

    def _is_owed(self, kind: str | None = None) -> bool:
        return bool(self._drawings) or any(kind in (None, each) for each, _ in self._outbox)

    def _is_deliberate(self) -> bool:
        return self._shown_at is not None and time.monotonic() - self._shown_at >= _GUARD_SECONDS


def _is_request(page: Page | None) -> bool:
    return page is not None and page.route.screen == "request"


def _answers(page: Page) -> dict[str, Answer]:
    return {action: link for action, link in page.links.items() if isinstance(link, Answer)}


def _meaning(page: Page) -> object:
    return page.route, page.page_id, _answers(page)


@cache
def _glyphs() -> "GlyphRenderer":
    from sidelight.frontends.board.glyphs import GlyphRenderer

    return GlyphRenderer()
