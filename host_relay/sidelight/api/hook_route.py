"""POST /v1/hooks/{client}: take an event, and hold a hook open while it can be answered."""

import asyncio
import logging
import os
import secrets
from collections.abc import Awaitable, Mapping
from contextlib import suppress

from aiohttp import web

from sidelight.acts import Answer
from sidelight.api.published import answers_dir
from sidelight.concurrency import BackgroundTasks
from sidelight.control.checks import Refused
from sidelight.control.held import HeldRequests
from sidelight.control.steerers import Steerers
from sidelight.fleet.events import RequestOpened
from sidelight.live.reader import Overloaded, Reader
from sidelight.sources.base import BadHook
from sidelight.sources.hook_commands import WAIT_HEADER
from sidelight.sources.records import Unreadable
from sidelight.sources.steering import Steerer
from sidelight.sources.waiting import Detached, FollowsUp, Waiting

log = logging.getLogger(__name__)

_KEEPALIVE_SECONDS = 0.25  # curl gives up on a relay that falls silent
_ANSWER_LIFE_SECONDS = 10


class HookRoute:
    def __init__(
        self, readers: Mapping[str, Reader], held_requests: HeldRequests, steerers: Steerers
    ) -> None:
        self._readers = readers
        self._held_requests = held_requests
        self._steerers = steerers
        self._detached = BackgroundTasks()

    async def handle(self, request: web.Request) -> web.StreamResponse:
        client = request.match_info["client"]
        reader = self._readers.get(client)
        if reader is None:
            raise web.HTTPNotFound(text="No such client.")
        try:
            body = await request.read()
        except web.HTTPRequestEntityTooLarge:
            reader.diagnostics.refused_hooks += 1
            raise
        takes, steerer = request.headers.get(WAIT_HEADER), self._steerers.of(client)
        try:
            if takes == "prompt":  # another hook reports the same event
                return await _wait_for_prompt(steerer, body)
            asked = await reader.hook(body)
        except (BadHook, Unreadable) as error:
            raise web.HTTPBadRequest(text=f"Not a hook event: {error}") from error
        except Overloaded as error:
            raise web.HTTPServiceUnavailable(text="Its folder does not answer.") from error
        if asked and isinstance(asked[1], Detached):
            self._detached.start(self._decide(*asked))
        elif asked:
            return await _stream(request, self._decide(*asked))
        if steerer and takes == "decision" and (decision := steerer.check(body)):
            with suppress(Refused):
                return web.Response(body=_leave_for_hook(decision))
        return web.Response(status=204)

    async def _decide(self, opened: RequestOpened, waiting: Waiting) -> bytes | None:
        reply = None

        def hand_over(answer: Answer) -> Awaitable[None] | None:
            nonlocal reply
            if decision := waiting.decision(answer):
                reply = _leave_for_hook(decision)
            return waiting.follow_up(answer) if isinstance(waiting, FollowsUp) else None

        holds_up, extras = waiting.holds_up_agent, waiting.extras
        await self._held_requests.wait(opened.session, opened.id, holds_up, extras, hand_over)
        return reply


async def _wait_for_prompt(steerer: Steerer | None, body: bytes) -> web.Response:
    if steerer and (prompt := await steerer.wait_for_prompt(body)):
        with suppress(Refused):
            return web.Response(body=_leave_for_hook(prompt))
    return web.Response(status=204)


async def _stream(request: web.Request, reply: Awaitable[bytes | None]) -> web.StreamResponse:
    response, replying = web.StreamResponse(), asyncio.ensure_future(reply)
    try:
        await response.prepare(request)
        while not replying.done():
            await response.write(b" ")
            await asyncio.wait([replying], timeout=_KEEPALIVE_SECONDS)
        if name := replying.result():
            await response.write(name)
    except OSError as error:  # the hook went: the terminal decides
        log.info("A request was left to the terminal: %s", error)
    finally:
        replying.cancel()
    return response


def _leave_for_hook(decision: bytes) -> bytes:
    """The reply only names a private file, so whoever else holds our port can decide nothing."""
    path = answers_dir() / secrets.token_hex(16)

    def remove() -> None:
        with suppress(OSError):
            path.unlink()

    asyncio.get_running_loop().call_later(_ANSWER_LIFE_SECONDS, remove)
    try:
        # Nobody knows its name until it is whole, and it need not outlive a crash: no fsync.
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(decision)
    except OSError as error:
        log.warning("Cannot pass an answer on: %s", error)
        raise Refused("it cannot be passed on") from error
    return path.name.encode()
