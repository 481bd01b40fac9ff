"""One run of the user's command, which has a feed at its far end."""

import asyncio
import logging
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from sidelight.content.text import clean
from sidelight.programs import find_program
from sidelight.remote.lines import BrokenFeed, LineReader, LineWriter
from sidelight.remote.messages import PROTOCOL, Beat, FromDesk, FromFeed, Hello, Probe
from sidelight.remote.wsl import NO_WINDOW

log = logging.getLogger(__name__)

START_SECONDS = 30.0
_LAST_WORDS_SECONDS = 0.3
_GOODBYE_SECONDS = 1.0
_COMPLAINT_BYTES = 2000


class Command(asyncio.SubprocessProtocol):
    def __init__(self, hear: Callable[[FromFeed], None]) -> None:
        self.hello: Hello | None = None
        self.lines = LineReader[FromFeed](FromFeed)
        self.progress = 0  # rises while messages arrive, however slowly
        self._hear = hear
        self._writer = LineWriter()
        self._complaint = b""
        self._problem: str | None = None
        self._greeted, self._over, self._exited = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def greeting(self) -> Hello:
        """Nothing is written before it, as the command may be a shell or anything else."""
        try:
            async with asyncio.timeout(START_SECONDS):
                await self._greeted.wait()
        except TimeoutError:
            advice = "The command must end in `sidelight feed` and ask for nothing."
            self._end(f"No feed started in {START_SECONDS:.0f} seconds. {self._said() or advice}")
        if self.hello is None:
            raise BrokenFeed(self._problem)
        return self.hello

    async def last(self, seconds: float) -> None:
        """Wait that long, or raise BrokenFeed as soon as the feed ends."""
        try:
            async with asyncio.timeout(seconds):
                await self._over.wait()
        except TimeoutError:
            return
        raise BrokenFeed(self._problem)

    def send(self, message: FromDesk) -> None:
        pipe = self._process.get_pipe_transport(0)
        if isinstance(pipe, asyncio.WriteTransport) and not pipe.is_closing():
            pipe.write(self._writer.line(message))

    async def close(self) -> None:
        """A feed leaves when its input ends. Whatever stays is killed, children too."""
        self._end("It was stopped.")
        try:
            if pipe := self._process.get_pipe_transport(0):
                pipe.close()
            await self._exit()
        finally:
            _end_group(self._process.get_pid())
            self._process.close()
        await self._exit()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._process = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._complaint = (self._complaint + data)[-_COMPLAINT_BYTES:]
        elif not self._over.is_set():
            try:
                for message in self.lines.feed(data):
                    self._take(message)
            except BrokenFeed as error:
                self._end(str(error))
            except Exception:
                log.exception("A feed's message could not be handled")
                self._end("Something that it sent could not be handled. See the relay's log.")
            self.progress += self.lines.is_within_message

    def process_exited(self) -> None:
        # Not the end of its pipes, which ssh's ControlPersist keeps open.
        self._exited.set()
        asyncio.get_running_loop().call_later(_LAST_WORDS_SECONDS, self._explain_exit)

    def _take(self, message: FromFeed) -> None:
        self.progress += 1
        if self.hello is None:
            if not isinstance(message, Hello):
                raise BrokenFeed("It did not begin with a hello.")
            if message.protocol != PROTOCOL:
                where = "there" if message.protocol < PROTOCOL else "here"
                raise BrokenFeed(f"It has Sidelight {message.version}. Upgrade the one {where}.")
            self.hello = message
            self._greeted.set()
        self._hear(message)

    def _explain_exit(self) -> None:
        status = self._process.get_returncode()
        advice = "" if self.hello or status else "The command must end in `sidelight feed`."
        self._end(f"It ended with status {status}. {advice} {self._said()}")

    def _said(self) -> str:
        lines = [line for line in self._complaint.splitlines() if line.strip()][-2:]
        said = b" ".join(lines) or (b"" if self.hello else self.lines.last_skipped)
        return said.decode(errors="replace")[-300:]

    def _end(self, problem: str) -> None:
        self._problem = self._problem or clean(problem[:500])
        self._over.set()
        self._greeted.set()

    async def _exit(self) -> None:
        waiting = asyncio.create_task(self._exited.wait())
        try:
            await asyncio.wait([waiting], timeout=_GOODBYE_SECONDS)
        finally:
            waiting.cancel()


def _end_group(pid: int) -> None:
    """The command leads a process group of its own. A daemon, such as ssh's master, has left it."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


@asynccontextmanager
async def running(words: Sequence[str], hear: Callable[[FromFeed], None]) -> AsyncIterator[Command]:
    if not words:
        raise BrokenFeed("It has no command. `sidelight remote add` gives it one.")
    program = await asyncio.to_thread(find_program, words[0])
    if program is None:
        raise BrokenFeed(f"Cannot run {words[0]!r}: there is no such program.")
    command = Command(hear)
    try:
        # With no terminal, ssh fails at once where it would ask for a password.
        await asyncio.get_running_loop().subprocess_exec(
            lambda: command, program, *words[1:], start_new_session=True, creationflags=NO_WINDOW
        )
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise BrokenFeed(f"Cannot run {words[0]!r}: {cause}.") from error
    try:
        yield command
    finally:
        await command.close()


async def probe(words: Sequence[str]) -> None:
    """Try a command in both directions, as the relay would run it."""
    heard: list[FromFeed] = []
    async with running(words, heard.append) as command:
        await command.greeting()
        command.send(Probe())
        for _ in range(int(START_SECONDS * 10)):
            if any(isinstance(message, Beat) for message in heard):
                return
            await command.last(0.1)
    raise BrokenFeed("The feed started, but does not hear what is sent to it.")
