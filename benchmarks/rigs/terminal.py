"""A command on a pseudo-terminal, and the moment when it writes some words there."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from benchmarks.rigs.processes import PATIENCE_SECONDS, SIDELIGHT

_SIZE = (50, 160)  # lines, columns
_COLOUR = re.compile(rb"\x1b\[[\d;]*m")


class Terminal:
    def __init__(self, descriptor: int, process: psutil.Popen) -> None:
        self._descriptor, self._process = descriptor, process
        self._written = b""  # since the last wait
        self._news = threading.Condition()
        threading.Thread(target=self._read, daemon=True).start()

    @property
    def cpu_seconds(self) -> float:
        return float(sum(self._process.cpu_times()[:2]))

    def press(self, keys: str) -> None:
        os.write(self._descriptor, keys.encode())

    def time(self, cause: Callable[[], object], words: str) -> float:
        """Seconds from calling `cause` until the words are written."""
        with self._news:
            self._written = b""
        began = time.perf_counter()
        cause()
        with self._news:
            if not self._news.wait_for(lambda: self._has(words), PATIENCE_SECONDS):
                raise TimeoutError(f"{words!r} was never written.")
        return time.perf_counter() - began

    def _has(self, words: str) -> bool:
        return words.encode() in _COLOUR.sub(b"", self._written)

    def _read(self) -> None:
        """All the time, or the command would stall on a full buffer."""
        with suppress(OSError):
            while data := os.read(self._descriptor, 1 << 16):
                with self._news:
                    self._written += data
                    self._news.notify()


@contextmanager
def in_terminal(*arguments: str) -> Iterator[Terminal]:
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, _SIZE)
    variables = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    command = [*SIDELIGHT, *arguments]
    with psutil.Popen(
        command, env=variables, stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        try:
            yield Terminal(ours, process)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
    os.close(ours)
