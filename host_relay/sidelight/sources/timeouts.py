"""Giving up on a system call that may never return, as on a dead mount."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


class Timeout:
    """Runs each call in a thread, which is left behind if it takes too long."""

    def __init__(self, seconds: float, most_stuck: int) -> None:
        self.seconds = seconds
        self._most_stuck = most_stuck
        self._stuck: list[threading.Thread] = []

    def call(self, work: Callable[[], T]) -> T:
        """Raises TimeoutError; at once while too many earlier calls are still stuck."""
        self._stuck = [thread for thread in self._stuck if thread.is_alive()]
        if len(self._stuck) >= self._most_stuck:
            raise TimeoutError
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        # Not an executor, whose threads would keep the process from exiting.
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        try:
            return future.result(self.seconds)
        except TimeoutError:
            self._stuck.append(thread)
            raise
