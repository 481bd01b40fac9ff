"""The relay's end of one link: wait for a hello, then carry messages."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import msgspec

from sidelight.boards.tracebacks import NameRestorer
from sidelight.links.link import Link
from sidelight_fw import wire

log = logging.getLogger(__name__)

SILENT_SECONDS = 10.0
_RESEND_SECONDS = 0.7
_TRIES = 6
_LONGEST_HELLO = 4096
_LONGEST_INBOX = 64

Word = Annotated[str, msgspec.Meta(pattern=r"\A[\w.+-]{0,64}\Z")]


class Firmware(msgspec.Struct, frozen=True):
    version: Word = ""
    build: Word = ""  # a hash of its files


class Hello(msgspec.Struct, frozen=True):
    protocol: int
    call: Annotated[int, msgspec.Meta(gt=0, lt=2**29)]  # new at each boot and after each silence
    id: Word
    board: Word = ""
    kind: Word = "lcd"
    size: tuple[int, int] = (0, 0)
    firmware: Firmware = Firmware()
    buzzer: bool = False
    enrolment: Word | None = None
    capacity: dict[str, Any] = msgspec.field(default_factory=dict)


class Silent(OSError):
    """No board has said hello."""


class Dropped(Exception):
    """The board stopped acknowledging."""


class Connection:
    """One conversation with a board, from its hello until it says hello anew."""

    def __init__(self, link: Link, hello: Hello) -> None:
        self.link = link
        self.hello = hello
        self.inbox: list[tuple[str, Any]] = []
        self.news = asyncio.Event()  # set when the inbox grows; others may set it too
        self.abandoned = False
        self._channel = wire.Channel(hello.call, wire.RELAY)
        self._heard = asyncio.Event()
        self._names: NameRestorer | None = None

    @property
    def answered(self) -> bool:
        """Whether the board hears us too."""
        return self._channel.chunks_acknowledged > 0

    async def send(self, kind: str, payload: object) -> None:
        """Return once the board has the whole message, so that no backlog can build up."""
        self._channel.send(kind, payload)
        tries = 0
        while self._channel.backlog:
            self._heard.clear()
            await self._flush()
            try:
                async with asyncio.timeout(_RESEND_SECONDS):
                    await self._heard.wait()
                tries = 0
            except TimeoutError:
                tries += 1
                if tries == _TRIES:
                    self.abandoned = True
                    raise Dropped from None
                self._channel.resend()

    async def receive(self) -> tuple[str, Any]:
        while not self.inbox:
            self.news.clear()
            await self.news.wait()
        return self.inbox.pop(0)

    async def hear(self, line: bytes) -> None:
        acknowledged = self._channel.chunks_acknowledged
        message = self._channel.receive(line)
        await self._flush()
        if self._channel.chunks_acknowledged != acknowledged:
            self._heard.set()
        if message and len(self.inbox) < _LONGEST_INBOX:
            self.inbox.append(message)
            self.news.set()

    def log_console(self, line: bytes) -> None:
        """Most likely a traceback, whose names the compiler shortened."""
        self._names = self._names or NameRestorer(self.hello.firmware.build)
        text = self._names.restore(line[:400].decode(errors="replace").rstrip())
        log.info("%s said %r", self.hello.id, text)

    async def _flush(self) -> None:
        if output := self._channel.take_output():
            await self.link.write(output)


async def serve_connections(
    link: Link, talk: Callable[[Connection], Awaitable[None]], patience: float = 1.0
) -> None:
    """Run `talk` for each connection, until one returns. Nothing is written before a hello.

    Raises OSError when the link is gone, and Silent when no board is on it. `patience` multiplies
    the wait for a hello.
    """
    connections: asyncio.Queue[Connection] = asyncio.Queue()
    reading = asyncio.create_task(_read(link, connections))
    waiting = asyncio.create_task(connections.get())
    talking: asyncio.Future[None] | None = None
    try:
        while True:
            tasks: list[asyncio.Future[Any]] = [reading, waiting, *([talking] if talking else [])]
            done, _ = await asyncio.wait(
                tasks,
                timeout=None if talking else SILENT_SECONDS * patience,
                return_when=asyncio.FIRST_COMPLETED,
            )
            if not done:
                raise Silent("no hello")
            if reading in done:
                return reading.result()
            if talking in done:
                if not isinstance(talking.exception(), Dropped):
                    return talking.result()
                talking = None
            if waiting in done:
                await _end(talking)
                talking = asyncio.ensure_future(talk(waiting.result()))
                waiting = asyncio.create_task(connections.get())
    finally:
        for task in (talking, waiting, reading):
            await _end(task)


async def _end(task: "asyncio.Future[Any] | None") -> None:
    if task:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def _read(link: Link, connections: "asyncio.Queue[Connection]") -> None:
    lines = wire.LineReader(_LONGEST_HELLO)
    connection: Connection | None = None
    while True:
        for line in lines.feed(await link.read()):
            if hello := _hello_in(line):
                if (
                    connection is None
                    or hello.call != connection.hello.call
                    or connection.abandoned
                ):
                    connection = Connection(link, hello)
                    connections.put_nowait(connection)
            elif line.startswith(b"#"):
                if connection:
                    await connection.hear(line)
            elif connection and line.strip():
                connection.log_console(line)


def _hello_in(line: bytes) -> Hello | None:
    try:
        return msgspec.convert(wire.read_hello(line), Hello)
    except msgspec.ValidationError:
        return None
