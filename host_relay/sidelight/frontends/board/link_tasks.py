"""A task for each link that should be up, and a regular look at which those are."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from typing import Generic, TypeVar

from sidelight.concurrency import until_next, wait_at_most

Place = TypeVar("Place")


class LinkTasks(Generic[Place]):
    def __init__(self) -> None:
        self._tasks: dict[Place, asyncio.Task[None]] = {}
        self._changed = asyncio.Event()

    def __iter__(self) -> Iterator[Place]:
        """The places that are kept, even by a task that has given up."""
        return iter(list(self._tasks))

    async def run(self, look: Callable[[], Awaitable[None]], every_seconds: float) -> None:
        """`look` starts and stops the tasks. None outlives this."""
        try:
            while True:
                self._changed.clear()
                await look()
                await wait_at_most(self._changed, until_next(every_seconds))
        finally:
            await self.stop(self)

    def look_now(self) -> None:
        self._changed.set()

    def start(self, place: Place, keep: Coroutine[None, None, None]) -> None:
        self._tasks[place] = asyncio.create_task(keep)

    async def stop(self, places: Iterable[Place]) -> None:
        tasks = [self._tasks.pop(place) for place in places]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
