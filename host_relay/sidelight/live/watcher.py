"""Keeping the sources up with the clients' files."""

import asyncio
import logging
import time
from collections.abc import Callable
from pathlib import Path

from watchfiles import awatch

from sidelight.live.once import start_of_interest
from sidelight.live.store import FleetStore
from sidelight.sources.places import is_within
from sidelight.usage.prices import CATALOGUE

log = logging.getLogger(__name__)

_POLL_SECONDS = 2.0
_ANSWER_POLL_SECONDS = 0.4
_SWEEP_SECONDS = 120.0  # a watch can miss things: network drives, an overflowing queue


class Watcher:
    def __init__(self, hub: FleetStore, on_paths: Callable[[set[Path] | None], None]) -> None:
        """`on_paths` hears which files changed, or None when any may have."""
        self.problem: str | None = None
        self._hub = hub
        self._on_paths = on_paths
        CATALOGUE.load()  # slow once after an installation: better now than with a hook waiting

    async def run(self) -> None:
        while True:
            if self._hub.outdated:
                self._hub.start_afresh()
            roots = self._roots()
            stop = asyncio.Event()
            async with asyncio.TaskGroup() as group:
                group.create_task(self._watch(roots, stop))
                expecting = group.create_task(self._poll_for_answers())
                try:
                    await asyncio.sleep(0)  # the watch is set first, so that nothing falls between
                    await self._sweep()
                    await self._poll_while_unchanged(roots)
                finally:
                    stop.set()
                    expecting.cancel()

    def _roots(self) -> dict[Path, int]:
        """Those that exist, with their inodes: a watch does not follow one that is made anew."""
        found = {}
        for source in self._hub.sources.values():
            for root in source.roots():
                try:
                    found[root] = root.stat().st_ino
                except OSError:
                    continue
        return found

    async def _watch(self, roots: dict[Path, int], stop: asyncio.Event) -> None:
        self.problem = None
        if not roots:
            return
        # In WSL, watchfiles would keep polling every file, which only Windows' drives need.
        polling = None if any(is_within(root, Path("/mnt")) for root in roots) else False
        try:
            async for changes in awatch(
                *roots,
                watch_filter=None,
                debounce=50,
                step=25,
                stop_event=stop,
                force_polling=polling,
            ):
                await self._read({Path(name) for _, name in changes})
        except (OSError, RuntimeError, ExceptionGroup) as error:
            self.problem = str(error.exceptions[0] if isinstance(error, ExceptionGroup) else error)
            log.warning("Cannot watch for changes, so looking every few seconds: %s", self.problem)

    async def _read(self, paths: set[Path]) -> None:
        ordered = sorted(paths, key=str)
        for source in self._hub.sources.values():
            roots = source.roots()
            for path in ordered:
                if any(is_within(path, root) for root in roots):
                    await self._hub.drain(source.changed(path, time.time()))
        self._on_paths(paths)

    async def _poll_while_unchanged(self, roots: dict[Path, int]) -> None:
        swept = time.time()
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if self._hub.outdated or self._roots() != roots:
                return
            # By the wall clock, so that waking from sleep brings a sweep too.
            if self.problem or abs(time.time() - swept) > _SWEEP_SECONDS:
                await self._sweep()
                swept = time.time()
            for source in self._hub.sources.values():
                await self._hub.drain(source.poll(time.time()))
            self._hub.tick()

    async def _poll_for_answers(self) -> None:
        news = asyncio.Event()
        with self._hub.watching(news.set):
            while await news.wait():
                await asyncio.sleep(_ANSWER_POLL_SECONDS)
                news.clear()
                for source in self._hub.sources.values():
                    if source.awaits_answer:
                        news.set()
                        await self._hub.drain(source.poll(time.time()))

    async def _sweep(self) -> None:
        now = time.time()
        since = start_of_interest(now)
        scans = [source.scan(now, since) for source in self._hub.sources.values()]
        await asyncio.gather(*map(self._hub.drain, scans))
        self._hub.tick()
        self._hub.loading = False
        self._hub.changed()
        self._on_paths(None)
