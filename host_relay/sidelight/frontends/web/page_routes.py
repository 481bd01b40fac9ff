"""What a page may ask of the relay. `static/connection.js` is the other end."""

import asyncio
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from sidelight.acts import Act, Part, Receipt, SessionAction
from sidelight.api.json_http import json_body, json_response
from sidelight.api.screen_stream import screen_stream
from sidelight.control.gate import GUARD_SECONDS
from sidelight.errors import UserError
from sidelight.frontends.base import Services
from sidelight.frontends.web import assets, history
from sidelight.frontends.web.admission import Admission
from sidelight.frontends.web.browsers import Browser, new_browser
from sidelight.frontends.web.listener import Site
from sidelight.frontends.web.tab import Tab, Wanted, is_private

_MOST_TABS = 16  # of one browser. The oldest go, since a phone that sleeps leaves dead ones
_LAST_WORDS_SECONDS = 1.0  # for a revoked page to be told so, before its stream is cut


class _Code(Struct):
    code: Annotated[str, Meta(max_length=100)]
    key: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9+/]{87}=\Z")] | None = None


class _Watch(Wanted, kw_only=True):
    stream: str


class _Shown(Struct):
    stream: str
    parts: Annotated[list[Part], Meta(max_length=4096)]


class _Press(Struct):
    stream: str
    ticket: int
    act: Act


class _Away(Struct):
    stream: str
    serial: int
    away: bool


class PageRoutes:
    def __init__(self, services: Services, admission: Admission, site: Site) -> None:
        self._services = services
        self._admission = admission
        self._site = site
        self._tabs: dict[str, Tab] = {}
        self._transports: dict[str, asyncio.Transport] = {}  # by tab
        self._reading_history = asyncio.Semaphore(2)  # the relay's other parts need threads too

    def routes(self) -> list[web.RouteDef]:
        calls = {
            "sign-in": self._sign_in,
            "pair": self._pair,
            "me": self._me,
            "stream": self._stream,
            "watch": self._watch,
            "shown": self._shown,
            "press": self._press,
            "away": self._away,
            "action": self._action,
            "history/{name}": self._history,
        }
        posts = (web.post(f"/api/{name}", handler) for name, handler in calls.items())
        return [*posts, web.get(assets.ROUTE, assets.serve_asset)]

    async def _sign_in(self, request: web.Request) -> web.Response:
        given = await json_body(request, _Code)
        is_good = self._site.kind == "local" and self._admission.spend_link_code(given.code)
        if self._known(request):  # it keeps what it has, which may include an enrolment
            return json_response({"token": _token(request)})
        if not is_good:
            raise web.HTTPForbidden(text="That link is used or old. Run `sidelight web` again.")
        browser, token = new_browser(request.headers.get("User-Agent", ""), self._site.origin)
        try:
            await self._admission.sign_in(browser)
        except UserError as error:
            raise web.HTTPInternalServerError(text=str(error)) from error
        return json_response({"token": token})

    async def _pair(self, request: web.Request) -> web.Response:
        given, site = await json_body(request, _Code), self._site
        browser, token = new_browser(
            request.headers.get("User-Agent", ""),
            site.origin,
            key=None if site.only_watches else given.key,
            is_phone=site.kind != "local",
        )
        claim = self._admission.claim(given.code, browser, replaces=self._known(request))
        if not claim:
            raise web.HTTPForbidden(text="That code is wrong, used or old.")
        return json_response({"token": token, "digits": claim.digits})

    async def _me(self, request: web.Request) -> web.Response:
        if not self._known(request) and self._admission.awaits_confirmation(_token(request)):
            return web.Response(status=202)
        return json_response({"device": self._browser(request).name})

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        browser, wanted = self._browser(request), await json_body(request, Wanted)
        has_key = await _is_signed(request, browser)
        self._browser(request)  # it may have been revoked while its body was on the way
        if not (transport := request.transport):
            raise web.HTTPGone
        tab = Tab(self._services, self._site, browser, has_key, wanted)

        def cut_if_revoked() -> None:
            if not self._admission.knows(browser):
                tab.revoke()
                asyncio.get_running_loop().call_later(_LAST_WORDS_SECONDS, transport.abort)

        self._tabs[tab.id], self._transports[tab.id] = tab, transport
        for old in [it for it in self._tabs.values() if it.browser == browser][:-_MOST_TABS]:
            self._transports[old.id].abort()
        try:
            with tab.opened(), self._admission.changes.listening(cut_if_revoked):
                return await screen_stream(request, self._services.view, tab.next_event, tab.news)
        finally:
            del self._tabs[tab.id], self._transports[tab.id]

    async def _watch(self, request: web.Request) -> web.Response:
        self._browser(request)
        wanted = await json_body(request, _Watch)
        self._tab(request, wanted.stream).watch(wanted)
        return json_response({})

    async def _shown(self, request: web.Request) -> web.Response:
        self._actor(request)
        shown = await json_body(request, _Shown)
        ticket = self._tab(request, shown.stream).shown(shown.parts)
        return json_response({"ticket": ticket, "guard_seconds": GUARD_SECONDS})

    async def _press(self, request: web.Request) -> web.Response:
        await self._check_signature(request)
        press = await json_body(request, _Press)
        return json_response(self._tab(request, press.stream).device.press(press.ticket, press.act))

    async def _away(self, request: web.Request) -> web.Response:
        """It can hold an agent up for minutes, so it takes a device that could answer."""
        await self._check_signature(request)
        given = await json_body(request, _Away)
        tab = self._tab(request, given.stream)
        if not tab.device.can_answer:
            return json_response(Receipt(False, "Not taken: this device may not answer"))
        if given.serial <= tab.serial:
            return json_response(Receipt(False, "Not taken: it was sent before"))
        tab.serial = given.serial
        return json_response(await self._services.actions.set_away(given.away))

    async def _action(self, request: web.Request) -> web.Response:
        self._actor(request)
        action = await json_body(request, SessionAction)
        self._actor(request)  # it may have been revoked meanwhile
        return json_response(await self._services.actions.perform(action))

    async def _history(self, request: web.Request) -> web.Response:
        self._browser(request)
        name, view = request.match_info["name"], self._services.view
        if name not in history.CALLS:
            raise web.HTTPNotFound
        query = await json_body(request, history.Query)
        async with self._reading_history:
            (self._actor if name == "mark" else self._browser)(request)
            queries = history.Queries(view.settings, is_private(view, self._site))
            try:
                found = await asyncio.to_thread(history.CALLS[name], queries, query)
            except UserError as error:
                raise web.HTTPBadRequest(text=queries.problem(error)) from error
        response = json_response(found)
        response.enable_compression()
        return response

    def _known(self, request: web.Request) -> Browser | None:
        return self._admission.find(_token(request), self._site.origin)

    def _browser(self, request: web.Request) -> Browser:
        if browser := self._known(request):
            return browser
        raise web.HTTPUnauthorized(text="This browser is not paired.")

    def _actor(self, request: web.Request) -> Browser:
        browser = self._browser(request)
        if self._site.only_watches:
            raise web.HTTPForbidden(text="Plain http only watches.")
        return browser

    async def _check_signature(self, request: web.Request) -> None:
        if not await _is_signed(request, self._actor(request)):
            raise web.HTTPForbidden(text="This browser is not enrolled.")

    def _tab(self, request: web.Request, id: str) -> Tab:
        browser, tab = self._browser(request), self._tabs.get(id)
        if not tab or tab.browser != browser:
            raise web.HTTPGone(text="The connection was lost.")
        return tab


def _token(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


async def _is_signed(request: web.Request, browser: Browser) -> bool:
    signature = request.headers.get("Signature", "")
    message = request.path.encode() + b"\n" + await request.read()
    return bool(signature) and browser.has_signed(message, signature)
