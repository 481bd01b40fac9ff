"""What every screen takes and gives."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct, field
from msgspec.structs import force_setattr

from sidelight.acts import Act, Controls, Offer, Part, SessionAction
from sidelight.content.parts import Link
from sidelight.content.snapshot import Snapshot
from sidelight_layouts.panel import Panel

View = dict[str, Any]

_panel = lru_cache(maxsize=32)(Panel)


class Route(Struct, frozen=True):
    """What a display asked for. A screen given no session picks the one with most to show."""

    screen: str = "deck"
    session: str | None = None
    agent: str | None = None
    item: str | None = None  # a call, workflow, request or agent type
    filter: str | None = None
    page: int | None = None  # None is the screen's natural place: the top, or following the end
    choices: tuple[tuple[int, ...], ...] = ()  # options picked so far, for each question
    deeper: bool = False  # of a link: back retraces it, even if it is to the same screen


def route_to(link: Link) -> Route:
    screen = {"session": "flow", "step": "call"}.get(link.screen, link.screen)
    return Route(screen, link.session, link.agent, link.item, link.filter)


class Context(Snapshot, frozen=True, kw_only=True):
    """A snapshot for one display, after its project filter, with what is particular to it."""

    capacity: dict[str, Any]  # from the display's hello
    epoch: float = 0.0  # the zero of the stamps that the board ticks
    epaper: bool = False  # clock times in place of ages
    frozen: bool = False  # a fixed scene: ages are worded here, so that none ticks
    led: bool = True  # false while notices are off, and in quiet hours
    offers: Mapping[str, Offer] = field(default_factory=dict)  # by request id
    controls: Mapping[str, Controls] = field(default_factory=dict)  # by session key
    seen: frozenset[str] = frozenset()  # each `Page.page_id` that this display has painted

    def __post_init__(self) -> None:
        super().__post_init__()
        force_setattr(self, "steady", self.epaper)

    @property
    def panel(self) -> Panel:
        """To measure text and shapes exactly as the board will."""
        return _panel(*self.capacity["panel"][:6])

    def has(self, feature: str) -> bool:
        """Whether its firmware has something that the first release lacks."""
        return feature in self.capacity.get("features", ())

    def stamp(self, moment: float) -> int:
        return int(moment // 1 - self.epoch)


class Page(Struct, kw_only=True):
    """One page of a screen, fitted to a panel."""

    view: View
    route: Route  # as resolved: the session, item and page really shown
    # By action. "back" needs none. A route to the same screen replaces this one in the history.
    links: dict[str, Route | Act | SessionAction] = field(default_factory=dict)
    # For e-paper: it refreshes at once when `urgent` changes, soon when `change_key` does, and
    # otherwise rarely. Neither may hold a timer, a running total or the current tool.
    urgent: object = None
    change_key: object = None
    page_id: str | None = None  # names one page of one request's content, which must be seen
    parts: tuple[Part, ...] = ()  # what it shows, for the gate
