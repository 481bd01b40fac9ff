"""Following the relay's streams, and finding it again when it is lost."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
import msgspec

from sidelight.acts import Receipt, SessionAction
from sidelight.api.client import RelayGone, find_relay
from sidelight.errors import UserError

_RETRY_SECONDS = 0.5
_SILENCE_SECONDS = 12  # a stream says something every five
_LONGEST_EVENT = 32 * 1024 * 1024


class Stream:
    """One of the routes in `front_end`. It follows whatever was last asked of it."""

    def __init__(
        self,
        route: str,
        shape: Any,
        receive: Callable[[Any], None],
        on_lost: Callable[[UserError], None] = lambda error: None,
    ) -> None:
        self.is_current = True  # what was last received answers what was last asked
        self._path = f"/v1/watch/{route}"
        self._decoder = msgspec.json.Decoder(shape)
        self._receive = receive
        self._on_lost = on_lost
        self._query: object = None
        self._asked = asyncio.Event()

    def ask(self, query: object) -> None:
        """None asks for nothing."""
        if query != self._query:
            self._query, self.is_current = query, query is None
            self._asked.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            while True:
                self._asked.clear()
                following = group.create_task(self._follow(self._query))
                await self._asked.wait()
                following.cancel()

    async def _follow(self, query: object) -> None:
        while query is not None:
            try:
                async with _post(self._path, query) as response:
                    async for line in response.content:
                        if line.startswith(b"data:") and query == self._query:
                            self.is_current = True
                            self._receive(self._decoder.decode(line[5:]))
                raise RelayGone("The relay has stopped.")
            except UserError as error:
                self.is_current = False
                self._on_lost(error)
            await asyncio.sleep(_RETRY_SECONDS)


async def perform(action: SessionAction) -> Receipt:
    try:
        async with _post("/v1/actions", action) as response:
            return msgspec.json.decode(await response.read(), type=Receipt)
    except UserError as error:
        return Receipt(False, str(error))


@asynccontextmanager
async def _post(path: str, body: object) -> AsyncIterator[aiohttp.ClientResponse]:
    if not (relay := find_relay()):
        raise RelayGone("The relay is not running.")
    other_version = "The relay is another version. Restart it."
    try:
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.UnixConnector(relay.socket_path) if relay.socket_path else None,
                headers={"Authorization": f"Bearer {relay.token}"},
                timeout=aiohttp.ClientTimeout(connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS),
                read_bufsize=_LONGEST_EVENT,
            ) as http,
            http.post(relay.url + path, data=msgspec.json.encode(body)) as response,
        ):
            if response.status == 404 and path.startswith("/v1/watch"):
                raise UserError(other_version)
            if not response.ok:
                raise UserError(await response.text())
            yield response
    except (aiohttp.ClientError, OSError) as error:
        raise RelayGone("The relay does not answer.") from error
    except msgspec.ValidationError as error:
        raise UserError(other_version) from error
    except msgspec.DecodeError as error:
        raise RelayGone("The relay stopped in mid-message.") from error
