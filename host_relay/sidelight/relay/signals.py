"""Stopping in good order when the user or the system says so."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

T = TypeVar("T")


def until_signalled(work: Callable[[asyncio.Event], Awaitable[T]]) -> T:
    """Run `work(stop)` in the main thread. A signal sets `stop`."""

    async def run() -> T:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        on_signals(lambda: loop.is_closed() or loop.call_soon_threadsafe(stop.set))
        return await work(stop)

    return asyncio.run(run())


def on_signals(stop: Callable[[], Any]) -> None:
    """Every polite way of ending us must get the published files removed."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
            signal.signal(number, lambda *_: stop())


def interrupt_on_signals() -> None:
    """For a command with no loop of its own: each of them unwinds it, as Ctrl-C does."""

    def interrupt() -> None:
        raise KeyboardInterrupt

    on_signals(interrupt)
