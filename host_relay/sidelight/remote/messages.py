"""What a feed and a desk say to each other, one JSON object a line.

Either end ignores a type or a field that it does not know.
"""

from datetime import date
from typing import Any, Literal

from msgspec import Struct

from sidelight.remote.format import (
    Agent,
    Controls,
    Extras,
    Grant,
    Limit,
    Moment,
    Session,
    Turn,
    Week,
)

PROTOCOL = 1
PING_SECONDS = 2.0
SILENCE_SECONDS = 15.0  # after which either end gives up


class _Tagged(Struct, tag_field="type", tag=str.lower):
    pass


class Hello(_Tagged):
    protocol: int
    version: str
    now: float
    takes_actions: bool = False


class Beat(_Tagged):
    """The reply to a ping."""

    ping: int
    now: float
    hooks: int | None  # how many it has received; None while it is read-only


class AgentNews(_Tagged):
    session: str
    agent: Agent  # with only its new and changed steps
    dropped: list[int]  # steps, by number


class SessionNews(_Tagged):
    session: Session  # without its agents and turns
    dropped: list[str]  # agents
    turns_kept: int
    turns: list[Turn]  # those after the kept


class HeldRequest(Struct, frozen=True):
    """A request whose hook waits for an answer."""

    session: str
    request: str
    holds_up_agent: bool
    extras: Extras = Extras()


class Round(_Tagged):
    """Puts the news before it into effect. The first one completes the whole fleet."""

    dropped: list[str]  # sessions
    holds: list[HeldRequest]
    limits: list[Limit]
    moments: list[Moment]
    dropped_moments: list[Moment]
    week: Week | None  # if it has changed
    controls: dict[str, Controls] | None = None  # by session; if they have changed
    warnings: tuple[str, ...] = ()


class Receipt(_Tagged):
    request: str
    taken: bool


class Outcome(_Tagged):
    """The reply to a `Steer` or an `Action`."""

    id: int
    taken: bool
    text: str


class Failure(_Tagged):
    """An act that was taken did not reach its agent."""

    text: str


class Usage(_Tagged):
    id: int
    report: dict[str, Any] | None  # as `usage --json`; None if that failed


class Ping(_Tagged):
    """Carries the desk's settings, which also govern its feeds."""

    number: int
    approvals: bool
    wait_seconds: int
    utc_offset: int  # seconds, so that both ends begin a day at once


class Probe(_Tagged):
    """Asks for one beat, and starts nothing."""


class Verdict(_Tagged):
    session: str
    request: str
    verdict: Literal["allow", "deny", "terminal"]
    choices: tuple[tuple[int, ...], ...] = ()
    subject: str = ""  # the fingerprint of what the device showed
    # These four only where the hold's extras offer them.
    texts: tuple[str, ...] = ()
    grant: Grant | None = None
    reason: str = ""
    stop: bool = False


class Steer(_Tagged):
    id: int
    session: str
    subject: str  # from its controls
    prompt: str | None  # None stops it


class Action(_Tagged):
    id: int
    kind: Literal["go", "cancel_prompt"]
    session: str
    prompt: str = ""


class UsageWanted(_Tagged):
    id: int
    since: date | None
    until: date | None = None
    by: Literal["day", "week", "month", "client", "session"] | None = None


class TasksWanted(_Tagged):
    """Answered by a `Usage` whose report is a page of the feed's history."""

    id: int
    cursor: str


FromFeed = Hello | Beat | AgentNews | SessionNews | Round | Receipt | Outcome | Failure | Usage
FromDesk = Ping | Probe | Verdict | Steer | Action | UsageWanted | TasksWanted
