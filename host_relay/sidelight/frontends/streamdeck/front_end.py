"""The routes that the plugin and `sidelight streamdeck enrol` use, under their own token."""

import asyncio
import logging
from contextlib import suppress
from typing import Annotated

import msgspec
from aiohttp import WSMsgType, web

from sidelight.api.json_http import event_stream, json_body
from sidelight.errors import UserError
from sidelight.fleet.encoding import encoded
from sidelight.frontends.base import FrontEnd, Services
from sidelight.frontends.streamdeck.connection import Connection, Invitation, Json
from sidelight.frontends.streamdeck.protocol import KIND, PATH, Message

log = logging.getLogger(__name__)

_PING_SECONDS = 5.0  # the plugin takes three times as long a silence to mean that the relay is off
_LARGEST_MESSAGE = 1024 * 1024
_MOST_PLUGINS = 8
_INVITED_SECONDS = 120
_decode = msgspec.json.Decoder(Message).decode


class _Inviting(msgspec.Struct):
    secret: Annotated[str, msgspec.Meta(min_length=32, max_length=64)]


class StreamDeckFrontEnd(FrontEnd):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._connections: list[Connection] = []
        self._is_inviting = False

    async def run(self) -> None:
        """Each plugin is served by its own request."""

    def routes(self) -> list[web.RouteDef]:
        return [web.get(PATH, self._serve), web.post(f"{PATH}/invitations", self._invite)]

    def health(self) -> dict[str, object]:
        keypads = [it for plugin in self._connections for it in plugin.keypads.values()]
        decks = [
            {"model": it.model.name, "keys": len(it.places), "can_answer": it.device.can_answer}
            for it in keypads
            if it.is_plugged_in
        ]
        return {KIND: {"plugins": len(self._connections), "decks": decks}}

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        if len(self._connections) >= _MOST_PLUGINS:
            raise web.HTTPTooManyRequests(text=f"{_MOST_PLUGINS} plugins are connected already.")
        socket = web.WebSocketResponse(heartbeat=_PING_SECONDS, max_msg_size=_LARGEST_MESSAGE)
        await socket.prepare(request)

        async def send(message: Json) -> None:
            await socket.send_str(encoded(message).decode())

        connection = Connection(self._services, send)
        self._connections.append(connection)
        try:
            async with asyncio.TaskGroup() as tasks:
                drawing = tasks.create_task(connection.run())
                async for frame in socket:
                    if frame.type == WSMsgType.TEXT:
                        # The app has messages that are of no use here, and may gain more.
                        with suppress(msgspec.DecodeError, RecursionError):
                            connection.receive(_decode(frame.data))
                drawing.cancel()
        except* (ConnectionError, UserError):
            pass  # it shows that the relay is off, and tries again; `doctor` names a mismatch
        except* Exception:
            log.exception("A Stream Deck failed, and will connect again")
        finally:
            self._connections.remove(connection)
        return socket

    async def _invite(self, request: web.Request) -> web.StreamResponse:
        """For as long as the caller listens. It enrols nothing: the caller does that."""
        invitation = Invitation((await json_body(request, _Inviting)).secret)
        connections, taken_by, news = list(self._connections), invitation.taken_by, asyncio.Event()
        if not any(it.can_act for plugin in connections for it in plugin.keypads.values()):
            raise web.HTTPConflict(text="No Stream Deck has three or more Sidelight keys in view.")
        if self._is_inviting:
            raise web.HTTPConflict(text="Another `sidelight streamdeck enrol` is waiting.")

        def progress() -> Json:
            keypad = taken_by.result() if taken_by.done() and not taken_by.cancelled() else None
            deck = keypad and {"id": keypad.id, "name": keypad.name}
            return {"answered": taken_by.done(), "deck": deck}

        taken_by.add_done_callback(lambda _: news.set())
        expiry = asyncio.get_running_loop().call_later(_INVITED_SECONDS, taken_by.cancel)
        self._is_inviting = True
        try:
            for connection in connections:
                connection.invite(invitation)
            return await event_stream(request, progress, news)
        finally:
            expiry.cancel()
            self._is_inviting = False
            for connection in connections:
                connection.invite(None)
