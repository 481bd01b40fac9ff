"""Sharing a long read between this process and a few others."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TypeVar

Work = TypeVar("Work")
Result = TypeVar("Result")

_MOST_WORKERS = 3
_QUEUED_EACH = 3


def share(do: Callable[[Work], Result], pieces: list[Work]) -> Iterator[tuple[Work, Result]]:
    """In any order. What the workers cannot do, as in a sandbox that allows none, is done here."""
    workers = min((os.cpu_count() or 1) - 1, _MOST_WORKERS)
    waiting = deque(pieces)
    given: deque[tuple[Work, Future[Result]]] = deque()
    with (
        suppress(OSError, ValueError, NotImplementedError, BrokenProcessPool),
        ProcessPoolExecutor(workers, initializer=_follow_the_parent) as pool,
    ):
        while waiting or given:
            while waiting and len(given) < workers * _QUEUED_EACH:
                given.append((waiting[0], pool.submit(do, waiting[0])))
                waiting.popleft()
            if waiting and not given[0][1].done():
                yield waiting[0], do(waiting[0])
                waiting.popleft()
            else:
                yield given[0][0], given[0][1].result()
                given.popleft()
    for piece in (*(piece for piece, _ in given), *waiting):
        yield piece, do(piece)


def _follow_the_parent() -> None:
    """Leave Ctrl-C to it, and do not outlive it if it is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
