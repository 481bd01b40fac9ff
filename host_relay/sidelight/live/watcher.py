"""Keeping the fleet up with every client: their readers, one file watch, and the clock."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from sidelight.concurrency import until_next
from sidelight.live.file_watch import changed_files
from sidelight.live.reader import Reader
from sidelight.live.store import FleetStore
from sidelight.live.warnings import source_warning
from sidelight.live.worker import Worker
from sidelight.sources.clients import CLIENTS

log = logging.getLogger(__name__)

_TICK_SECONDS = 1.0
_ROOTS_PATIENCE_SECONDS = 2.0
_STOP_PATIENCE_SECONDS = 0.5


class Watcher:
    def __init__(self, store: FleetStore, on_paths: Callable[[set[Path] | None], None]) -> None:
        """`on_paths` hears which files changed, or None when any may have."""
        self.readers = {name: Reader(client, store, self._news) for name, client in CLIENTS.items()}
        self.problem: str | None = None
        self.hooks_since = time.time()  # a turn that began before then can have sent none
        self._store = store
        self._on_paths = on_paths
        self._sweeps: dict[str, int] = {}
        self._watched: dict[Path, int] | None = None
        self._watch_again = asyncio.Event()

    async def watch(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_ROOTS_PATIENCE_SECONDS):
                while any(reader.roots is None for reader in self.readers.values()):
                    self._watch_again.clear()
                    await self._watch_again.wait()
        while True:
            self._watch_again.clear()
            self._watched = self._roots()
            await self._watch(list(self._watched))

    async def keep_time(self) -> None:
        while True:
            await asyncio.sleep(until_next(_TICK_SECONDS))
            if pruned := self._store.tick():
                for reader in self.readers.values():
                    reader.forget(pruned)
            self._note_loading()
            self._store.warn("sources", source_warning(self._store, self.readers, self.hooks_since))

    def close(self) -> None:
        for reader in self.readers.values():
            reader.close()

    def _roots(self) -> dict[Path, int]:
        readers = self.readers.values()
        return {root: inode for reader in readers for root, inode in (reader.roots or {}).items()}

    def _news(self) -> None:
        if self._roots() != self._watched:
            self._watch_again.set()
        sweeps = {name: reader.sweeps for name, reader in self.readers.items()}
        # Readers sweep at about the same time, and the totals need hear of it only once.
        if all(r.is_stuck or r.sweeps != self._sweeps.get(n, 0) for n, r in self.readers.items()):
            self._sweeps = sweeps
            if not self._note_loading() and not self._store.loading:
                self._on_paths(None)

    def _note_loading(self) -> bool:
        """Return whether it has just ended. A stuck reader has a warning of its own."""
        readers = self.readers.values()
        if not (self._store.loading and all(r.sweeps or r.is_stuck for r in readers)):
            return False
        self._store.tick()
        self._store.loading = False
        self._store.changed()
        self._on_paths(None)
        return True

    async def _watch(self, roots: list[Path]) -> None:
        """Until the roots change. In a thread, since setting a watch walks every folder."""
        loop, worker = asyncio.get_running_loop(), Worker("watch")
        stop, on_ready = threading.Event(), partial(loop.call_soon_threadsafe, self._began, None)

        def work() -> None:
            try:
                for paths in changed_files(roots, stop, on_ready):
                    loop.call_soon_threadsafe(self._changed, paths)
            except (OSError, RuntimeError, UnicodeError) as error:
                loop.call_soon_threadsafe(self._began, str(error))

        working = worker.run(work if roots else on_ready)
        worker.close()
        try:
            await self._watch_again.wait()
        finally:
            stop.set()
            await asyncio.wait([working], timeout=_STOP_PATIENCE_SECONDS)

    def _began(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            log.warning("Cannot watch for changes, so looking every few seconds: %s", problem)
        self.problem = problem
        for reader in self.readers.values():
            reader.is_watched = problem is None
            reader.sweep_soon()

    def _changed(self, ordered: list[Path]) -> None:
        paths = set(ordered)
        # A root that is made anew may get its old inode back, and only this tells of it.
        if not paths.isdisjoint(self._watched or ()):
            self._watch_again.set()
        for reader in self.readers.values():
            reader.note_changes(ordered)
        self._on_paths(paths)
