"""The small pieces that screens are made of."""

from typing import Literal

from msgspec import Struct

from sidelight.content import words
from sidelight.content.text import Cut, Measure, columns, cut, cut_for, cut_phrase
from sidelight.fleet.model import ToolKind

EVERYTHING = slice(None)  # as the `part` of a long list

ScreenName = Literal[
    "deck", "session", "agents", "agent", "step", "workflow", "request",
    "timeline", "usage", "today",
]  # fmt: skip
BlockStyle = Literal[
    "prose", "code", "heading", "note", "trouble", "field", "added", "removed", "context"
]  # fmt: skip


class Link(Struct, frozen=True, omit_defaults=True):
    """Where something leads."""

    screen: ScreenName
    session: str | None = None  # its key
    agent: str | None = None  # "" is the main thread
    item: str | None = None  # the id of a step, workflow or request, or a type of agent
    filter: str | None = None  # of the deck; a workflow's phase; a day's ISO date


class Screen(Struct, kw_only=True, tag_field="screen", tag=True):
    """In JSON, `screen` holds the name of the subclass."""


class Empty(Screen):
    """What stands in for a screen, or a list, that has nothing to show."""

    title: str
    hint: str = ""


class Missing(Exception):
    """What a screen was asked to show is not there."""

    def __init__(self, title: str, hint: str = "") -> None:
        self.empty = Empty(title=title, hint=hint)


class Elapsed(Struct, frozen=True, omit_defaults=True):
    """The time since a moment, between two texts. The front end keeps it ticking."""

    since: float
    before: str = ""
    after: str = ""
    ago: bool = False  # "4m ago": the moment is an event, not the start of something


Timed = str | Elapsed


def text_at(timed: Timed, now: float) -> str:
    if isinstance(timed, str):
        return timed
    return timed.before + words.age(now - timed.since) + " ago" * timed.ago + timed.after


class Phrase(Struct, frozen=True, omit_defaults=True):
    """One line: `before`, `subject` and `after` run together. The subject is the agent's text."""

    before: str = ""
    subject: str = ""
    after: str = ""
    kind: ToolKind = "other"  # of the tool whose target the subject is

    @property
    def text(self) -> str:
        return self.before + self.subject + self.after

    @property
    def shorten(self) -> Cut:
        return cut_for(self.kind) if self.subject else cut_phrase

    def fitted(self, room: int, measure: Measure = columns) -> str:
        """The subject is cut first."""
        if not self.subject:
            return cut_phrase(self.text, room, measure)
        left = room - measure(self.before + self.after)
        if left < 4 * measure("n"):
            return cut(self.text, room, measure)
        return self.before + self.shorten(self.subject, left, measure) + self.after


class Gauge(Struct, frozen=True):
    label: str
    percent: int  # 0 to 100
    value: str
    tint: str | None = None  # a state, for its colour


class Block(Struct, frozen=True):
    """Lines of one style. A field names a file or an option. Diff lines come without signs."""

    style: BlockStyle
    text: str


HIDDEN = Block("note", "Hidden by the privacy setting.")
