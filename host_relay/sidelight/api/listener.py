"""The local HTTP listener, and who may use it."""

import secrets
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from sidelight.api import published
from sidelight.errors import UserError
from sidelight.sources.clients import CLIENTS

LARGEST_BODY = 8 * 1024 * 1024
_LOCAL_NAMES = {"127.0.0.1", "localhost"}
# Browsers add these, and a page can remove neither.
_BROWSER_HEADERS = ("Origin", "Sec-Fetch-Site")


@asynccontextmanager
async def listening(
    routes: Iterable[web.AbstractRouteDef], port: int, own_tokens: Mapping[str, tuple[str, ...]]
) -> AsyncIterator[int]:
    """Serve on loopback, and publish how to get there. Needs `published.only_relay()`.

    `own_tokens` gives, by name, the paths that take only a token of their own.
    """
    hook_token, control_token = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    tokens = {name: secrets.token_urlsafe(24) for name in own_tokens}
    by_path = {f"{path}/": tokens[name] for name, paths in own_tokens.items() for path in paths}
    by_path["/v1/hooks/"] = hook_token

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        from_browser = any(header in request.headers for header in _BROWSER_HEADERS)
        if from_browser or request.host.partition(":")[0].lower() not in _LOCAL_NAMES:
            raise web.HTTPForbidden(text="Sidelight does not answer web pages.")
        own = (token for path, token in by_path.items() if f"{request.path}/".startswith(path))
        token = next(own, control_token)
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if not secrets.compare_digest(given, f"Bearer {token}".encode()):
            raise web.HTTPUnauthorized(text="This needs the relay's token.")
        return await handler(request)

    app = web.Application(middlewares=[guard], client_max_size=LARGEST_BODY)
    app.add_routes(routes)
    runner = web.AppRunner(
        app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1, auto_decompress=False
    )
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            raise UserError(
                f"Port {port} is taken or not allowed. `--listen 0` picks a free one."
            ) from error
        port = runner.addresses[0][1]
        socket = await _also_on_a_socket(runner)
        published.publish(CLIENTS, port, hook_token, control_token, socket, tokens)
        yield port
    finally:
        await runner.cleanup()


async def _also_on_a_socket(runner: web.AppRunner) -> Path | None:
    """Some file systems hold no sockets, such as a virtual machine's shared folder."""
    if socket := published.socket_path():
        with suppress(OSError):
            await web.UnixSite(runner, socket).start()
            return socket
    return None
