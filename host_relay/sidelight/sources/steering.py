"""Stopping and prompting a client's sessions by its own routes. `Client.steerer` makes one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from sidelight.acts import StopKind
from sidelight.fleet.events import Event
from sidelight.fleet.model import Session
from sidelight.sources.base import Source

T = TypeVar("T")

_MOST_LOOKED_UP = 2000


class Pane(Protocol):
    """The terminal pane that a client runs in. Each call blocks, and may raise UserError."""

    def send_escape(self) -> None: ...

    def can_paste(self, text: str) -> bool: ...

    def paste_prompt(self, text: str) -> None: ...


class SteeringContext(NamedTuple):
    source: Source  # it runs in another thread: only look up its attributes
    dirs: list[Path]
    answers_dir: Path  # private to this user
    apply: Callable[[list[Event]], None]  # tells the fleet what the client will not
    changed: Callable[[], None] = lambda: None  # call it when `routes` would answer otherwise
    find_pane: Callable[[Session], Pane | None] = lambda _: None  # it blocks
    could_be_asked: Callable[[], bool] = lambda: True  # whether any device may send a prompt


class Routes(NamedTuple):
    """What will work for one session."""

    stop: StopKind | None = None
    prompt: bool = False  # once its turn has ended


class Steerer(ABC):
    """Runs on the event loop. The gate has passed each act, and the queue is kept for it."""

    @abstractmethod
    def routes(self, session: Session) -> Routes:
        """Called for every frame, so it does no I/O."""

    @abstractmethod
    async def stop(self, session: Session) -> None:
        """Return once the client has taken it, or raise UserError. It may be cancelled."""

    @abstractmethod
    async def prompt(self, session: Session, text: str) -> None:
        """The same, for a session whose turn has ended."""

    def check(self, body: bytes) -> bytes | None:
        """What a tool's hook must print, where hooks steer. The source has accepted `body`."""
        return None

    async def wait_for_prompt(self, body: bytes) -> bytes | None:
        """The same for a hook that stays after a turn's end. Raises Unreadable."""
        return None


class Lookup(Generic[T]):
    """A slow fact about a session's process, found once, in a thread."""

    def __init__(self, find: Callable[[Session], T | None], found: Callable[[], None]) -> None:
        self._find = find
        self._found = found
        self._known: dict[tuple[str, int], asyncio.Future[T | None]] = {}

    def get(self, session: Session) -> T | None:
        """None until it is known."""
        if session.pid is None:
            return None
        key = session.key, session.pid
        if key not in self._known:
            if len(self._known) >= _MOST_LOOKED_UP:
                del self._known[next(iter(self._known))]
            loop = asyncio.get_running_loop()
            self._known[key] = loop.run_in_executor(None, self._find, session)
            self._known[key].add_done_callback(lambda _: self._found())
        finding = self._known[key]
        return finding.result() if finding.done() and not finding.exception() else None
