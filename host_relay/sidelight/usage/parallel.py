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
_MOST_BEGUN = 16  # their results wait in memory


def share(do: Callable[[Work], Result], pieces: list[Work]) -> Iterator[tuple[Work, Result]]:
    """In order. What the workers cannot do, as in a sandbox that allows none, is done here."""
    workers = min((os.cpu_count() or 1) - 1, _MOST_WORKERS)
    waiting = deque(pieces)
    begun: deque[tuple[Work, Future[Result]]] = deque()
    with (
        suppress(OSError, ValueError, NotImplementedError, BrokenProcessPool),
        ProcessPoolExecutor(workers, initializer=_follow_the_parent) as pool,
    ):
        while waiting or begun:
            unfinished = sum(not future.done() for _, future in begun)
            has_room = len(begun) < _MOST_BEGUN
            if waiting and has_room and unfinished < workers * _QUEUED_EACH:
                future = pool.submit(do, waiting[0])
            elif waiting and has_room and not begun[0][1].done():
                future = Future()
                future.set_result(do(waiting[0]))
            else:
                yield begun[0][0], begun[0][1].result()
                begun.popleft()
                continue
            begun.append((waiting.popleft(), future))
    for piece in (*(piece for piece, _ in begun), *waiting):
        yield piece, do(piece)


def _follow_the_parent() -> None:
    """Leave Ctrl-C to it, and do not outlive it if it is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
