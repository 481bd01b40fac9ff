"""What every screen takes and gives."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Any

from msgspec import Struct, field

from sidelight.acts import Answer, Offer
from sidelight.content import words
from sidelight.fleet.model import Limit, Moment, Session
from sidelight.usage.summary import Week
from sidelight_layouts.panel import Panel

View = dict[str, Any]

_panel = lru_cache(maxsize=32)(Panel)


class Route(Struct, frozen=True):
    """What a display asked for. A screen given no session picks the most telling one."""

    screen: str = "deck"
    session: str | None = None
    agent: str | None = None
    item: str | None = None  # a call, workflow, request or agent type
    filter: str | None = None
    page: int | None = None  # None is the screen's natural place: the top, or following the end
    choices: tuple[tuple[int, ...], ...] = ()  # options picked so far, for each question
    deeper: bool = False  # of a link: back retraces it, even if it is to the same screen


class Context(Struct, frozen=True, kw_only=True):
    """Everything that a screen may show, for one display at one moment."""

    now: float
    capacity: dict[str, Any]  # from the display's hello
    sessions: Mapping[str, Session]  # after the display's project filter; ended ones included
    limits: Sequence[Limit] = ()
    timeline: Sequence[Moment] = ()  # oldest first
    week: Week | None = None  # None until the history has been read
    epoch: float = 0.0  # the zero of the stamps that the board ticks
    zone: tzinfo | None = None  # None is local time
    epaper: bool = False  # clock times in place of ages, and no tool churn
    frozen: bool = False  # a fixed scene: ages are worded here, so that none ticks
    privacy: bool = False
    led: bool = True  # false while notices are off, and in quiet hours
    loading: bool = False  # live sessions are still being read
    warning: str | None = None  # such as "Hooks are not installed"
    offers: Mapping[str, Offer] = field(default_factory=dict)  # by request id
    seen: frozenset[str] = frozenset()  # each `Page.page_id` that this display has painted

    @property
    def panel(self) -> Panel:
        """To measure text and shapes exactly as the board will."""
        return _panel(*self.capacity["panel"][:6])

    def stamp(self, moment: float) -> int:
        return int(moment // 1 - self.epoch)

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, UTC).astimezone(self.zone)

    def when(self, moment: float) -> str:
        return words.when(self.local(moment), self.local(self.now))

    def private(self, text: str | None) -> str:
        """A prompt, command or path: empty while privacy is on."""
        return "" if self.privacy else text or ""


class Page(Struct, kw_only=True):
    view: View
    route: Route  # as resolved: the session, item and page really shown
    # By action. "back" needs none. A route to the same screen replaces this one in the history.
    links: dict[str, Route | Answer] = field(default_factory=dict)
    # For e-paper: it refreshes at once when `urgent` changes, soon when `change_key` does, and
    # otherwise rarely. Neither may hold a timer, a running total or the current tool.
    urgent: object = None
    change_key: object = None
    page_id: str | None = None  # names one page of one request's content, which must be seen
