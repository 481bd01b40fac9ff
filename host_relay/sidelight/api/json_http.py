"""JSON in and out of the listener's routes."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import msgspec
from aiohttp import web

from sidelight.concurrency import until_next, wait_at_most
from sidelight.fleet.encoding import encoded

T = TypeVar("T")

_QUIET_SECONDS = 5.0
_BETWEEN_EVENTS_SECONDS = 0.2


async def json_body(request: web.Request, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(await request.read(), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise web.HTTPBadRequest(text=str(error)) from error


def json_response(body: object) -> web.Response:
    return web.Response(body=encoded(body), content_type="application/json")


async def event_stream(
    request: web.Request,
    value: Callable[[], object],
    news: asyncio.Event | None = None,
    pause: float = _BETWEEN_EVENTS_SECONDS,
    before: Callable[[], Awaitable[None]] | None = None,
) -> web.StreamResponse:
    """Send each new value until the reader leaves. Without `news`, keep looking."""
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    sent = b""
    with suppress(ConnectionError):
        while True:
            if news:
                news.clear()
            if before:
                await before()
            began = time.perf_counter()
            data = encoded(value())
            took = time.perf_counter() - began
            await response.write(b":\n\n" if data == sent else b"data: " + data + b"\n\n")
            sent = data
            await asyncio.sleep(max(pause, 4 * took))  # a costly value gets a fifth of the loop
            if news:
                await wait_at_most(news, until_next(_QUIET_SECONDS))
    return response
