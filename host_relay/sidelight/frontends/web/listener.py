"""The page's listeners: one for this computer, and one for phones once that is asked for."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from aiohttp import web
from aiohttp.typedefs import Handler

from sidelight.errors import UserError
from sidelight.paths import expand_home, settings_dir
from sidelight.settings.schema import WebSettings

_LARGEST_BODY = 1024 * 1024
_IDLE_SECONDS = 75  # a phone that leaves the network closes nothing
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; manifest-src 'self'; worker-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# These bind only what a browser may take for a page, and would be a fifth of the first load.
_PAGE_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}
_NEVER_PAGES = ("text/javascript", "text/css")
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass
class Site:
    """One way to the page. The listener fixes its kind; no address or header of a request does."""

    kind: Literal["local", "https", "http"]
    origin: str = ""

    @property
    def only_watches(self) -> bool:
        return self.kind == "http"


Routes = Callable[[Site], Iterable[web.RouteDef]]


@asynccontextmanager
async def local_listener(routes: Routes, port: int) -> AsyncIterator[Site]:
    """A browser keeps its sign-in by port, so another is used only if this one is taken."""
    site = Site("local")
    async with _runner(site, routes) as runner:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
        site.origin = f"http://127.0.0.1:{runner.addresses[0][1]}"
        yield site


@asynccontextmanager
async def phone_listener(routes: Routes, settings: WebSettings) -> AsyncIterator[Site]:
    """Raises UserError."""
    if not settings.phone_origin:
        raise UserError("web.host is not set. `sidelight web pair` sets it.")
    site = Site("http" if settings.https == "off" else "https", settings.phone_origin)
    address = listen_address(settings)
    tls = await asyncio.to_thread(_tls, settings)
    async with _runner(site, routes) as runner:
        try:
            await web.TCPSite(runner, address, settings.phone_port, ssl_context=tls).start()
        except (OSError, ValueError) as error:
            raise UserError(
                f"Cannot listen on {address}, port {settings.phone_port}. "
                "Change web.phone_port or web.listen."
            ) from error
        yield site


def listen_address(settings: WebSettings) -> str:
    if settings.https == "tailscale":
        return "127.0.0.1"
    is_ipv6 = ":" in (settings.host or "")
    return "::" if is_ipv6 and settings.listen == "0.0.0.0" else settings.listen


def private_certificate_path() -> Path:
    """The one that the private root signed, with its key."""
    return settings_dir() / "web-server.pem"


def certificate_files(settings: WebSettings) -> list[Path]:
    """The certificate, and then its key if that is in a file of its own."""
    if settings.https == "private-root":
        return [private_certificate_path()]
    if settings.https == "certificate" and settings.certificate:
        return [expand_home(path) for path in (settings.certificate, settings.key) if path]
    return []


def _tls(settings: WebSettings) -> ssl.SSLContext | None:
    if settings.https in ("off", "tailscale"):  # Tailscale encrypts, and passes on by loopback
        return None
    if not (files := certificate_files(settings)):
        raise UserError("web.certificate is not set.")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # Without a password, OpenSSL would wait for one at the relay's terminal.
        context.load_cert_chain(files[0], files[-1], password="")
    except ssl.SSLError as error:
        raise UserError(
            f"Cannot use {files[0]}. It must be PEM, with its own key and no password."
        ) from error
    except OSError as error:
        raise UserError(f"Cannot read {files[0]} or its key: {error.strerror}.") from error
    return context


@asynccontextmanager
async def _runner(site: Site, routes: Routes) -> AsyncIterator[web.AppRunner]:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        host, own = request.headers.get("Host", "").lower(), site.origin.partition("://")[2]
        if host != own:
            # People type this, but a browser keeps its sign-in under only one name.
            if request.method == "GET" and host.replace("localhost:", "127.0.0.1:") == own:
                raise web.HTTPFound(site.origin)
            raise web.HTTPForbidden(text="Use the address that `sidelight web` gives.")
        if request.method == "POST" and request.headers.get("Origin") != site.origin:
            raise web.HTTPForbidden(text="Sidelight answers only its own page.")
        return await handler(request)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        may_be_page = response.content_type not in _NEVER_PAGES
        for name, value in (_HEADERS | _PAGE_HEADERS if may_be_page else _HEADERS).items():
            response.headers.setdefault(name, value)

    app = web.Application(middlewares=[guard], client_max_size=_LARGEST_BODY)
    app.add_routes(routes(site))
    app.on_response_prepare.append(add_headers)
    runner = web.AppRunner(
        app,
        access_log=None,
        handler_cancellation=True,
        shutdown_timeout=0.1,
        auto_decompress=False,
        keepalive_timeout=_IDLE_SECONDS,
    )
    await runner.setup()
    try:
        yield runner
    finally:
        await runner.cleanup()
