"""What a front end is given, and what it must offer. `registry.py` lists them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from aiohttp import web

from sidelight.control.actions import Actions
from sidelight.control.gate import Gate
from sidelight.live.notices import Notices
from sidelight.live.store import FleetView


@dataclass(frozen=True)
class Options:
    """From the command line."""

    listen: int = 0
    ports: tuple[str, ...] = ()
    simulators_may_answer: bool = False
    use_own_displays: bool = True


@dataclass(frozen=True)
class Services:
    view: FleetView
    notices: Notices
    gate: Gate
    actions: Actions
    options: Options


class FrontEnd(ABC):
    """Made once, on first need. Its constructor does nothing slow."""

    @abstractmethod
    async def run(self) -> None:
        """Until cancelled. If it raises, it is run again after a pause, and nothing else stops."""

    def routes(self) -> list[web.RouteDef]:
        """On the relay's own listener, below the `paths` of its entry in the registry."""
        return []

    def health(self) -> dict[str, object]:
        """Keys to add to /v1/health."""
        return {}

    async def say_goodbye(self) -> None:  # noqa: B027 (most have nothing to say)
        """The relay is stopping, and waits half a second for this."""
