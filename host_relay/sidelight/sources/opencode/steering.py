"""Stopping and prompting a session through our plugin.

An order is a file in the relay's private folder, named for the copy of the plugin that is to carry
it out. So neither a hook's token nor the relay's port can give one.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.fleet.model import Session
from sidelight.sources.opencode.source import OpenCodeSource
from sidelight.sources.steering import Routes, Steerer

WAIT_SECONDS = 10.0
_LOOK_SECONDS = 0.05


class _Result(msgspec.Struct):
    problem: str | None = None


class PluginSteerer(Steerer):
    def __init__(self, source: OpenCodeSource, folder: Path) -> None:
        self._source = source
        self._folder = folder

    def routes(self, session: Session) -> Routes:
        return (
            Routes("now", prompt=True) if self._source.liveness.plugin_of(session.id) else Routes()
        )

    async def stop(self, session: Session) -> None:
        await self._order(session, "stop", "")

    async def prompt(self, session: Session, text: str) -> None:
        await self._order(session, "prompt", text)

    async def _order(self, session: Session, act: str, text: str) -> None:
        plugin = self._source.liveness.plugin_of(session.id)
        if plugin is None:
            raise UserError("OpenCode has closed that session.")
        path = self._folder / f"order-{plugin}-{secrets.token_hex(8)}"
        result_path = path.with_suffix(".result")
        expires = (time.time() + WAIT_SECONDS) * 1000
        order = {"act": act, "sessionID": session.id, "text": text, "expires": expires}
        writing = asyncio.create_task(
            asyncio.to_thread(write_atomically, path, msgspec.json.encode(order))
        )
        try:
            await asyncio.shield(writing)
            result = await asyncio.wait_for(_result_at(result_path), WAIT_SECONDS)
        except TimeoutError:
            raise UserError("OpenCode did not confirm it.") from None
        except OSError as error:
            raise UserError(f"Cannot pass it to OpenCode: {error.strerror}.") from error
        finally:
            await asyncio.wait([writing])  # or a cancelled order could appear after its removal
            for file in (path, result_path):
                with suppress(OSError):
                    file.unlink()
        if result.problem:
            raise UserError(f"OpenCode refused: {result.problem}")


async def _result_at(path: Path) -> _Result:
    while True:
        with suppress(OSError, msgspec.DecodeError):  # not yet written, or only in part
            return msgspec.json.decode(path.read_bytes(), type=_Result)
        await asyncio.sleep(_LOOK_SECONDS)
