"""The feed's standard input and output, in threads, as Windows can poll neither."""

import asyncio
import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress

from sidelight.remote.lines import BrokenFeed, LineReader, LineWriter
from sidelight.remote.messages import FromDesk, FromFeed

_CHUNK_BYTES = 65536


class Stdio:
    def __init__(self, hear: Callable[[FromDesk], None], ended: Callable[[str], None]) -> None:
        """`ended` hears the problem, which is empty if the desk has merely left."""
        self._hear, self._ended = hear, ended
        self._loop = asyncio.get_running_loop()
        self._reader, self._writer = LineReader[FromDesk](FromDesk), LineWriter()
        self._outbox = queue.SimpleQueue[bytes | asyncio.Event]()
        # Taken for ourselves, so that no library or child process can read or write the feed.
        source, sink = os.dup(0), os.dup(1)
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        for work, descriptor in ((self._read, source), (self._write, sink)):
            threading.Thread(target=work, args=[descriptor], daemon=True).start()

    def send(self, message: FromFeed) -> None:
        self._outbox.put(self._writer.line(message))

    async def flush(self) -> None:
        self._outbox.put(written := asyncio.Event())
        await written.wait()

    def _read(self, descriptor: int) -> None:
        with suppress(OSError), os.fdopen(descriptor, "rb", buffering=0) as source:
            while chunk := source.read(_CHUNK_BYTES):
                self._in_loop(self._take, chunk)
        self._in_loop(self._ended, "")

    def _take(self, chunk: bytes) -> None:
        try:
            for message in self._reader.feed(chunk):
                self._hear(message)
        except BrokenFeed as error:
            self._ended(str(error))

    def _write(self, descriptor: int) -> None:
        with suppress(OSError), os.fdopen(descriptor, "wb") as sink:
            while True:
                if isinstance(item := self._outbox.get(), bytes):
                    sink.write(item)
                    sink.flush()
                else:
                    self._in_loop(item.set)
        self._in_loop(self._ended, "")

    def _in_loop(self, work: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(work, *arguments)
