"""Stopping and prompting a client's sessions by its own routes. `Client.steerer` makes one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sidelight.acts import StopKind
from sidelight.fleet.events import Event
from sidelight.fleet.model import Session
from sidelight.sources.base import Source


class SteeringContext(NamedTuple):
    source: Source  # it runs in another thread: only look up its attributes
    dirs: list[Path]
    answers_dir: Path  # private to this user
    apply: Callable[[list[Event]], None]  # tells the fleet what the client will not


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
