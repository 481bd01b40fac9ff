"""Running the page's listeners as the settings say, and the routes that `sidelight web` uses."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from functools import partial

from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace

from sidelight.api.json_http import event_stream, json_body, json_response
from sidelight.concurrency import until_next, wait_at_most
from sidelight.errors import UserError
from sidelight.frontends.base import FrontEnd, Services
from sidelight.frontends.web.admission import Admission
from sidelight.frontends.web.listener import Site, certificate_files, local_listener, phone_listener
from sidelight.frontends.web.page_routes import PageRoutes
from sidelight.settings.schema import WebSettings
from sidelight.settings.store import load_settings

log = logging.getLogger(__name__)

_START_SECONDS = 15.0
_LOOK_EVERY_SECONDS = 5.0  # at a port that was taken, or a certificate that may be renewed


class _NewPairing(Struct):
    here: bool = False


class WebFrontEnd(FrontEnd):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._view = services.view
        self._admission = Admission(services.view)
        self._local = _Listener()
        self._phones = _Listener()
        self._applied: WebSettings | None = None
        self._applying = asyncio.Lock()

    async def run(self) -> None:
        news = asyncio.Event()

        def wake() -> None:
            if self._view.settings.web != self._applied:
                news.set()

        await self._admission.reload()
        following = asyncio.create_task(self._admission.follow_file())
        try:
            with self._view.watching(wake):
                while True:
                    news.clear()
                    await self._apply()
                    await wait_at_most(news, until_next(_LOOK_EVERY_SECONDS))
        finally:
            following.cancel()
            self._applied = None
            await self._local.close()
            await self._phones.close()

    def routes(self) -> list[web.RouteDef]:
        """They take the control token, so none of them may enrol a browser."""
        return [
            web.post("/v1/web/links", self._new_link),
            web.post("/v1/web/pairings", self._new_pairing),
            web.post("/v1/web/reload", self._reload),
        ]

    def health(self) -> dict[str, object]:
        local, phones = (it.site and it.site.origin for it in (self._local, self._phones))
        return {"web": {"page": local, "phones": phones, "problem": self._phones.problem}}

    async def _apply(self) -> None:
        async with self._applying:
            settings, local, phones = self._view.settings.web, None, None
            if settings.enabled:
                local = settings.port
            if settings.enabled and settings.phones:
                renewed = await asyncio.to_thread(_certificate_times, settings)
                phones = replace(settings, port=0, privacy_on_http=True), renewed
            await self._local.follow(local, partial(local_listener, self._routes, settings.port))
            await self._phones.follow(phones, partial(phone_listener, self._routes, settings))
            self._view.warn("phones", self._phones.problem and "Phones cannot connect")
            self._applied = settings

    def _routes(self, site: Site) -> list[web.RouteDef]:
        return PageRoutes(self._services, self._admission, site).routes()

    async def _origin(self, listener: "_Listener") -> str:
        """Once the settings that the command has just written are in use."""
        try:
            wanted = (await asyncio.to_thread(load_settings)).web
            async with asyncio.timeout(_START_SECONDS):
                while self._applied != wanted:
                    await asyncio.sleep(0.05)
        except (UserError, TimeoutError) as error:
            raise web.HTTPConflict(text=str(error) or "The page has not started.") from error
        await self._apply()
        if not listener.site:
            raise web.HTTPConflict(text=listener.problem or "The settings have the page off.")
        return listener.site.origin

    async def _new_link(self, request: web.Request) -> web.Response:
        origin = await self._origin(self._local)
        return json_response({"link": f"{origin}/#signin={self._admission.new_link_code()}"})

    async def _new_pairing(self, request: web.Request) -> web.StreamResponse:
        """It lasts while the command reads this stream."""
        here = (await json_body(request, _NewPairing)).here
        origin = await self._origin(self._local if here else self._phones)
        with self._admission.pairing(origin) as pairing:

            def progress() -> object:
                how = {"origin": origin, "code": pairing.code}
                return how | {"claim": pairing.claim, "problem": pairing.problem}

            return await event_stream(request, progress)

    async def _reload(self, request: web.Request) -> web.Response:
        await self._admission.reload()
        return json_response({})


class _Listener:
    """One listener, opened anew whenever what it depends on changes."""

    def __init__(self) -> None:
        self.site: Site | None = None
        self.problem: str | None = None
        self._depends_on: object = None
        self._stack = AsyncExitStack()

    async def follow(
        self, depends_on: object, open: Callable[[], AbstractAsyncContextManager[Site]]
    ) -> None:
        """None closes it."""
        if self.site and depends_on == self._depends_on:
            return
        await self.close()
        before, self.problem, self._depends_on = self.problem, None, depends_on
        try:
            if depends_on is not None:
                self.site = await self._stack.enter_async_context(open())
        except UserError as error:
            self.problem = str(error)
            if self.problem != before:
                log.warning("Phones cannot connect. %s", error)

    async def close(self) -> None:
        self.site = None
        await self._stack.aclose()


def _certificate_times(settings: WebSettings) -> list[int]:
    times = []
    for path in certificate_files(settings):
        with suppress(OSError):
            times.append(path.stat().st_mtime_ns)
    return times
