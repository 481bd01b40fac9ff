"""A thread for work that may block for ever, as a `stat` on a dead mount does."""

import asyncio
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """Runs jobs in order. Unlike an executor's, its thread cannot keep the process from ending."""

    def __init__(self, name: str) -> None:
        self._jobs = queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]()
        self._busy_since: float | None = None
        threading.Thread(target=self._work, name=name, daemon=True).start()

    @property
    def backlog(self) -> int:
        return self._jobs.qsize()

    @property
    def busy_seconds(self) -> float:
        """How long its present job has taken."""
        since = self._busy_since
        return 0.0 if since is None else time.monotonic() - since

    def run(self, job: Callable[[], T]) -> "asyncio.Future[T]":
        future = Future[T]()
        self._jobs.put((job, future))
        return asyncio.wrap_future(future)

    def close(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        while entry := self._jobs.get():
            job, future = entry
            if future.set_running_or_notify_cancel():
                self._busy_since = time.monotonic()
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
                self._busy_since = None
            del entry, job, future  # a hook's body may be megabytes
