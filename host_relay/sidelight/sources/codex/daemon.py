"""Codex's shared daemon, as one more of its clients: JSON-RPC over a WebSocket on a Unix socket."""

import asyncio
import os
import shlex
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import aiohttp

from sidelight.errors import UserError
from sidelight.sources.processes import is_shared_server

Json = dict[str, Any]

_PATIENCE_SECONDS = 10.0


def is_daemon(pid: int) -> bool:
    return sys.platform != "win32" and is_shared_server(pid, "--managed-daemon")


async def interrupt(home: Path, thread: str, turn: str) -> None:
    """The daemon refuses if that turn is no longer the one running."""
    async with _connected(home) as daemon:
        await daemon.call("turn/interrupt", threadId=thread, turnId=turn)


async def start_turn(home: Path, thread: str, text: str) -> None:
    async with _connected(home) as daemon:
        await daemon.call("thread/resume", threadId=thread, excludeTurns=True)
        await daemon.call("turn/start", threadId=thread, input=[{"type": "text", "text": text}])


async def allow_for_session(home: Path, thread: str, turn: str, command: str) -> None:
    """Its hook cannot do this. Once the hook has passed, the daemon asks all of its clients."""

    def asks_for_it(message: Json) -> bool:
        asked = message.get("params") or {}
        return (
            message.get("method") == "item/commandExecution/requestApproval"
            and (asked.get("threadId"), asked.get("turnId")) == (thread, turn)
            and not asked.get("networkApprovalContext")
            and _script_of(asked.get("command")) == command
        )

    async with _connected(home) as daemon:
        await daemon.call("thread/resume", threadId=thread, excludeTurns=True)
        request = await daemon.receive(asks_for_it)
        await daemon.reply(request, {"decision": "acceptForSession"})


async def answer_questions(
    home: Path, thread: str, call: str, were_shown: Callable[[Json], bool], answers: list[list[str]]
) -> None:
    """`were_shown` takes the daemon's own account of the questions."""

    def asks_them(message: Json) -> bool:
        asked = message.get("params") or {}
        is_question = message.get("method") == "item/tool/requestUserInput"
        return is_question and (asked.get("threadId"), asked.get("itemId")) == (thread, call)

    async with _connected(home) as daemon:
        await daemon.call("thread/resume", threadId=thread, excludeTurns=True)
        request = await daemon.receive(asks_them)
        if not were_shown(request["params"]):
            raise UserError("Codex asks something else.")
        pairs = zip(request["params"]["questions"], answers, strict=True)
        by_id = {question.get("id"): {"answers": given} for question, given in pairs}
        await daemon.reply(request, {"answers": by_id})


def _script_of(command: object) -> str | None:
    """The daemon gives it with its shell: /bin/bash -lc 'SCRIPT'."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return None
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else None


class _Connection:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self._numbers = count(1)
        self._unread: list[Json] = []

    async def send(self, **message: object) -> None:
        await self._socket.send_json(message)

    async def call(self, method: str, **params: object) -> None:
        number = next(self._numbers)
        await self.send(id=number, method=method, params=params)
        reply = await self.receive(lambda got: got.get("id") == number and "method" not in got)
        if "error" in reply:
            raise UserError("Codex refused it.")

    async def reply(self, request: Json, result: Json) -> None:
        await self.send(id=request["id"], result=result)
        await self.receive(lambda message: message.get("method") == "serverRequest/resolved")

    async def receive(self, is_wanted: Callable[[Json], bool]) -> Json:
        while not (found := next(filter(is_wanted, self._unread), None)):
            self._unread.append(await self._socket.receive_json())
        self._unread.remove(found)
        return found


@asynccontextmanager
async def _connected(home: Path) -> AsyncIterator[_Connection]:
    link = home / "app-server-control" / "app-server-control.sock"
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            # The link's own path may be too long for a socket.
            connector = aiohttp.UnixConnector(await asyncio.to_thread(os.path.realpath, link))
            async with (
                aiohttp.ClientSession(connector=connector) as http,
                http.ws_connect("http://localhost/") as socket,
            ):
                daemon = _Connection(socket)
                about = {"name": "sidelight", "version": version("sidelight")}
                await daemon.call("initialize", clientInfo=about)
                await daemon.send(method="initialized")
                yield daemon
    except (OSError, aiohttp.ClientError, TypeError, ValueError) as error:
        raise UserError("Codex's daemon does not answer.") from error
