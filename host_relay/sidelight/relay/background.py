"""Running a relay beside a window or a terminal view, which needs the main thread."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

Service = Callable[[asyncio.Event, Callable[[Any], None]], Coroutine[Any, Any, None]]


@contextmanager
def in_background(service: Service) -> Iterator[None]:
    """Run `service(stop, ready)` in a thread. Enter once it is ready, and raise what it raises."""
    started: Future[Callable[[], object]] = Future()
    failures: list[Exception] = []

    async def serve() -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()

        def ready(_: object) -> None:
            if not started.done():
                started.set_result(lambda: loop.is_closed() or loop.call_soon_threadsafe(stop.set))

        await service(stop, ready)

    def work() -> None:
        try:
            asyncio.run(serve())
        except Exception as error:
            failures.append(error)
            if not started.done():
                started.set_exception(error)

    thread = threading.Thread(target=work, name="relay", daemon=True)
    thread.start()
    stop = started.result()
    try:
        yield
    finally:
        stop()
        thread.join()
    if failures:
        raise failures[0]
