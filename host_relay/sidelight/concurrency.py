"""The pieces of asyncio that most parts need."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def wait_at_most(event: asyncio.Event, seconds: float | None) -> bool:
    """Return whether the event was set in time."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


def until_next(period: float) -> float:
    """Seconds to the clock's next multiple of `period`.

    Regular work that waits this long shares one wake-up, which is most of what it costs.
    """
    left = period - time.monotonic() % period
    return left if left > period / 20 else left + period  # a timer may fire a little early


class BackgroundTasks(set[asyncio.Task[Any]]):
    """Those under way that nobody awaits. The loop alone would let them be collected."""

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        self.add(task := asyncio.create_task(work))
        task.add_done_callback(self.discard)
        return task
