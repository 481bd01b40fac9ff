"""Reading one client's hooks and files, in a thread of its own."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from sidelight.concurrency import BackgroundTasks, until_next, wait_at_most
from sidelight.fleet.events import Event, RequestOpened
from sidelight.fleet.model import Request
from sidelight.live.once import start_of_interest
from sidelight.live.store import FleetStore
from sidelight.live.worker import Worker
from sidelight.sources.base import Diagnostics, Source
from sidelight.sources.client import Client
from sidelight.sources.clients import client_dirs
from sidelight.sources.places import is_within
from sidelight.sources.waiting import Detached, Waiting

POLL_SECONDS = 1.0
_UNUSED_POLLS = 3  # a client with no folder is looked for that many times less often
_ANSWER_POLL_SECONDS = 0.4
_SWEEP_SECONDS = 120.0  # a watch can miss things: network drives, an overflowing queue
_UNWATCHED_SWEEP_SECONDS = 2.0
_WATCH_PATIENCE_SECONDS = 3.0
_STUCK_SECONDS = 5.0
_LONGEST_JOB_SECONDS = 0.005  # that reading without news may keep the thread
_FIRST_BATCHES = 4  # a file that needs more is finished later, behind the others' changes
_LONGEST_BACKLOG = 500

Batches = Iterator[list[Event]]
Asked = tuple[RequestOpened, Waiting] | None  # the request on which a hook may wait


class Overloaded(Exception):
    """Too many hooks wait on a thread that is stuck."""


class Reader:
    """The source is used only in the worker's thread, and the fleet only on the loop."""

    def __init__(self, client: Client, store: FleetStore, on_news: Callable[[], None]) -> None:
        """`on_news` hears when its roots have changed, and when it has finished a sweep."""
        self.client = client
        self.source: Source | None = None
        self.dirs: list[Path] = []
        self.roots: dict[Path, int] | None = None  # with inodes: a watch does not follow a new one
        self.sweeps = 0
        self.is_watched = True
        self._store = store
        self._on_news = on_news
        self._worker = Worker(client.name)
        self._settings = store.settings.clients.get(client.name)
        self._changed: deque[deque[Path]] = deque()  # as the watch told of them together
        self._unread: set[Path] = set()  # all of those
        self._long_reads = asyncio.Queue[Batches]()
        self._has_changed, self._sweep_wanted = asyncio.Event(), asyncio.Event()
        self._asked = asyncio.Event()
        self._hooks = BackgroundTasks()

    @property
    def diagnostics(self) -> Diagnostics:
        return self.source.diagnostics if self.source else Diagnostics()

    @property
    def is_stuck(self) -> bool:
        return self._worker.busy_seconds > _STUCK_SECONDS

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for loop in (self._poll, self._sweep, self._read_changed, self._read_long):
                group.create_task(loop())

    def close(self) -> None:
        self._worker.close()

    async def hook(self, body: bytes) -> Asked:
        """Raises BadHook. What it tells is applied even if the hook gives up waiting."""
        if self._worker.backlog > _LONGEST_BACKLOG:
            raise Overloaded
        return await asyncio.shield(self._hooks.start(self._hear(body)))

    def note_changes(self, paths: list[Path]) -> None:
        ours = (path for path in paths if any(is_within(path, root) for root in self.roots or ()))
        if new := deque(path for path in ours if path not in self._unread):
            self._unread.update(new)
            self._changed.append(new)
            self._has_changed.set()

    def sweep_soon(self) -> None:
        self._sweep_wanted.set()

    def forget(self, keys: list[str]) -> None:
        def forget() -> None:
            for key in keys:
                self._opened().forget(key)

        self._worker.run(forget)

    async def _hear(self, body: bytes) -> Asked:
        answering = self._store.settings.approvals

        def hear() -> tuple[list[Event], Asked]:
            events = self._opened().hook(body, time.time())
            opened = [event for event in events if isinstance(event, RequestOpened)]
            waiting = self.client.waiting(body, self.dirs) if answering and opened else None
            if isinstance(waiting, Detached):
                opened = opened[-1:]  # its file may have told of it first
            return events, (opened[0], waiting) if waiting and len(opened) == 1 else None

        events, asked = await self._worker.run(hear)
        # Wait only if this hook opened the request: a known one may have other content.
        if asked and not isinstance(asked[1], Detached) and self._known(asked[0]):
            asked = None
        self._store.apply(events)
        if asked and (known := self._known(asked[0])) and known.content != asked[0].use.content:
            asked = None
        if any(isinstance(event, RequestOpened) for event in events):
            self._asked.set()
        return asked

    def _known(self, opened: RequestOpened) -> Request | None:
        session = self._store.fleet.sessions.get(opened.session)
        return (
            next((it for it in session.requests if it.id == opened.id), None) if session else None
        )

    async def _poll(self) -> None:
        while True:
            self._asked.clear()
            await self._follow_settings()
            batches = self._start(lambda source: source.poll(time.time()))
            roots, awaits_answer, events = await self._worker.run(partial(self._look, batches))
            if roots != self.roots:
                self.roots = roots
                self._on_news()
            if events is not None:
                self._store.apply(events)
                await self._drain(batches)
            is_used = roots or self.diagnostics.hooks
            pause = until_next(POLL_SECONDS if is_used else _UNUSED_POLLS * POLL_SECONDS)
            pause = _ANSWER_POLL_SECONDS if awaits_answer else pause
            await wait_at_most(self._asked, pause)

    async def _sweep(self) -> None:
        # The watch is set first, so that nothing falls between.
        patience = _WATCH_PATIENCE_SECONDS
        while True:
            await self._wait_for_sweep(patience)
            self._sweep_wanted.clear()
            await self._drain(self._start(_scan))
            self.sweeps += 1
            self._on_news()
            patience = _SWEEP_SECONDS if self.is_watched else _UNWATCHED_SWEEP_SECONDS

    async def _wait_for_sweep(self, seconds: float) -> None:
        """By the wall clock, so that waking from sleep brings a sweep too."""
        began = time.time()
        while not self._sweep_wanted.is_set() and abs(time.time() - began) < seconds:
            await wait_at_most(self._sweep_wanted, min(seconds, until_next(5.0)))

    async def _read_changed(self) -> None:
        """Each group of changes takes its turn, so that a large one holds up no other."""
        while await self._has_changed.wait():
            self._has_changed.clear()
            while self._changed:
                group = self._changed.popleft()
                self._unread.remove(path := group.popleft())
                self._changed += [group] if group else []
                batches = self._start(partial(_changed, path))
                if not await self._drain(batches, _FIRST_BATCHES):
                    self._long_reads.put_nowait(batches)

    async def _read_long(self) -> None:
        while True:
            await self._drain(await self._long_reads.get())

    async def _drain(self, batches: Batches, most: float = float("inf")) -> bool:
        """Return whether they came to their end."""
        while most > 0:
            if (events := await self._worker.run(partial(_next_news, batches))) is None:
                return True
            self._store.apply(events)
            most -= 1
        return False

    def _start(self, read: Callable[[Source], Batches]) -> Batches:
        """A generator, so that even its first step is taken in the worker's thread."""
        source = self._opened()
        try:
            for events in read(source):
                if self.source is not source:
                    return
                yield events
        except Exception:
            source.diagnostics.note_fault()

    async def _follow_settings(self) -> None:
        wanted = self._store.settings.clients.get(self.client.name)
        if wanted == self._settings:
            return
        self._settings = wanted
        await self._worker.run(lambda: setattr(self, "source", None))
        # Its sessions are read anew from the new folders. No file would tell of a waiting request.
        sessions = self._store.fleet.sessions.values()
        ours = [s for s in sessions if s.client == self.client.name and not s.machine]
        self._store.fleet.drop({session.key for session in ours if not session.requests})
        self._store.changed()
        self.sweep_soon()

    def _look(self, batches: Batches) -> tuple[dict[Path, int], bool, list[Event] | None]:
        """All that a quiet poll needs of the thread, in one visit."""
        source, roots = self._opened(), {}
        for root in source.roots():
            with suppress(OSError):
                roots[root] = root.stat().st_ino
        return roots, source.awaits_answer, _next_news(batches)

    def _opened(self) -> Source:
        if self.source is None:
            self.dirs = client_dirs(self.client.name, self._store.settings)
            self.source = self.client.source(self.dirs)
        return self.source


def _next_news(batches: Batches) -> list[Event] | None:
    """None at their end. Empty batches are passed over, unless that keeps a hook waiting."""
    deadline = time.monotonic() + _LONGEST_JOB_SECONDS
    return next((events for events in batches if events or time.monotonic() > deadline), None)


def _scan(source: Source) -> Batches:
    now = time.time()
    return source.scan(now, start_of_interest(now))


def _changed(path: Path, source: Source) -> Batches:
    return source.changed(path, time.time())
