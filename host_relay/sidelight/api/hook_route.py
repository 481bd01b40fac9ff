"""POST /v1/hooks/{client}: take an event, and hold a request open while it can be answered."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from aiohttp import web

from sidelight.acts import Answer
from sidelight.api.published import answers_dir
from sidelight.control.approvals import HandOver
from sidelight.files import write_atomically
from sidelight.fleet.events import RequestOpened
from sidelight.live.store import FleetStore
from sidelight.sources.base import BadHook
from sidelight.sources.clients import CLIENTS, client_dirs
from sidelight.sources.waiting import Waiting

log = logging.getLogger(__name__)

# Session key, request id, and whether waiting holds up the agent.
Decide = Callable[[str, str, bool, HandOver], Coroutine[Any, Any, Answer | None]]

_KEEPALIVE_SECONDS = 0.25  # curl gives up on a relay that falls silent
_ANSWER_LIFE_SECONDS = 10


class HookRoute:
    def __init__(self, hub: FleetStore, decide: Decide, answering: Callable[[], bool]) -> None:
        self._hub = hub
        self._decide = decide
        self._answering = answering

    async def handle(self, request: web.Request) -> web.StreamResponse:
        client = request.match_info["client"]
        source = self._hub.sources.get(client)
        if source is None:
            raise web.HTTPNotFound(text="No such client.")
        try:
            body = await request.read()
        except web.HTTPRequestEntityTooLarge:
            source.diagnostics.refused_hooks += 1
            raise
        try:
            events = source.hook(body, time.time())
        except BadHook as error:
            raise web.HTTPBadRequest(text=f"Not a hook event: {error}") from error
        opened = [event for event in events if isinstance(event, RequestOpened)]
        asks = len(opened) == 1 and self._is_new(opened[0])
        self._hub.apply(events)
        if asks and self._answering():
            dirs = client_dirs(client, self._hub.settings)
            if waiting := CLIENTS[client].waiting(body, dirs):
                return await self._hold(request, opened[0], waiting)
        return web.Response(status=204)

    def _is_new(self, opened: RequestOpened) -> bool:
        """Only the hook that opened a request may wait on it: another may have asked otherwise."""
        session = self._hub.fleet.sessions.get(opened.session)
        return not session or all(ask.id != opened.id for ask in session.requests)

    async def _hold(
        self, request: web.Request, opened: RequestOpened, waiting: Waiting
    ) -> web.StreamResponse:
        response = web.StreamResponse()
        reply = b""

        def hand_over(answer: Answer) -> bool:
            nonlocal reply
            try:
                reply = _leave_for_hook(waiting.decision(answer.verdict == "allow", answer.choices))
            except OSError as error:
                log.warning("Cannot pass an answer on: %s", error)
            return bool(reply)

        deciding = asyncio.create_task(
            self._decide(opened.session, opened.id, waiting.holds_up_agent, hand_over)
        )
        try:
            await response.prepare(request)
            while not deciding.done():
                await response.write(b" ")
                await asyncio.wait([deciding], timeout=_KEEPALIVE_SECONDS)
            if deciding.result():
                await response.write(reply)
        except OSError as error:  # the hook went: the terminal decides
            log.info("A request was left to the terminal: %s", error)
        finally:
            deciding.cancel()
        return response


def _leave_for_hook(decision: bytes) -> bytes:
    """The reply only names a private file, so whoever else holds our port can decide nothing."""
    path = answers_dir() / secrets.token_hex(16)
    write_atomically(path, decision)

    def remove() -> None:
        with suppress(OSError):
            path.unlink()

    asyncio.get_running_loop().call_later(_ANSWER_LIFE_SECONDS, remove)
    return path.name.encode()
