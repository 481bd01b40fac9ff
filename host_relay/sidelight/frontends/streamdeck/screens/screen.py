"""What screens are built from, and what they come to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct

from sidelight.acts import NO_PAGE, Act, Controls, Offer, Part, SessionAction
from sidelight.content.snapshot import Snapshot
from sidelight.frontends.streamdeck.faces import Face, Style

ScreenName = Literal[
    "home", "usage", "notice", "session", "options", "prompt", "request", "grant", "question"
]  # fmt: skip


class Route(Struct, frozen=True):
    screen: ScreenName = "home"
    session: str = ""
    request: str = ""
    item: str = ""  # the id of a choice, or a notice's text
    page: int = 0
    scroll: int = 0  # of the limits on the strip
    choices: tuple[tuple[int, ...], ...] = ()  # for each question that has been answered
    picks: tuple[int, ...] = ()  # so far, for the next one


class Enrol(Struct, frozen=True):
    agrees: bool


Command = Route | Act | SessionAction | Enrol


class Key(NamedTuple):
    """Or a dial, which is tapped by pressing it or its part of the strip."""

    face: Face
    tap: Command | None = None
    hold: Command | None = None
    left: Route | None = None
    right: Route | None = None

    @property
    def meaning(self) -> tuple[Command | None, Command | None]:
        return self.tap, self.hold


class Place(NamedTuple):
    """Where the user has put one of our keys or dials. These sort in reading order."""

    is_dial: bool
    row: int
    column: int
    context: str


@dataclass(frozen=True)
class Context:
    snapshot: Snapshot
    style: Style  # of a key
    keys: Sequence[Place]  # in reading order
    dials: Sequence[Place]
    offers: Mapping[str, Offer]
    controls: Callable[[str], Controls | None]  # of a session
    has_seen: Callable[[str], bool]
    seats: Sequence[str | None]  # the session that each key last had, page after page
    can_answer: bool
    at_rest: bool  # nobody has touched it lately, so a session may give up its key


@dataclass
class Screen:
    route: Route
    keys: dict[Place, Key] = field(default_factory=dict)  # the rest are blank
    parts: tuple[Part, ...] = ()
    text: Sequence[Place] = ()  # where there is text to read, which nothing may cover
    seats: Sequence[str | None] | None = None  # if they have been dealt again


def in_front(subject: str) -> Part:
    """The user can see that it is there, but not what it says."""
    return Part(subject, NO_PAGE)
