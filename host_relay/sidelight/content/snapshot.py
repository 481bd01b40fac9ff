"""The input of every screen."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, tzinfo

from msgspec import Struct
from msgspec.structs import force_setattr

from sidelight.content import words
from sidelight.content.parts import Missing
from sidelight.content.privacy import redacted
from sidelight.fleet.model import Limit, Moment, Session
from sidelight.history.model import Task
from sidelight.usage.summary import Week


class Snapshot(Struct, frozen=True, kw_only=True):
    """The fleet at one moment. It refers to the live fleet, so use it at once and let it go.

    With `privacy` it redacts itself as it is built, and no screen can reach private text. To turn
    that on whatever the setting: `replace(snapshot, privacy=True)`.
    """

    now: float
    sessions: Mapping[str, Session]  # by key, ended ones included
    limits: Sequence[Limit] = ()
    timeline: Sequence[Moment] = ()  # oldest first
    week: Week | None = None  # None until the history has been read
    tasks: Sequence[Task] = ()  # of the last days, from the history
    zone: tzinfo | None = None  # None is local time
    privacy: bool = False
    steady: bool = False  # leave out what changes with every tool call, for a slow display
    loading: bool = False  # live sessions are still being read
    warning: str | None = None  # in our own words, such as "Hooks are not installed"
    unreadable: Sequence[str] = ()  # a sentence for each store of sessions that cannot be read

    def __post_init__(self) -> None:
        if self.privacy:
            force_setattr(self, "sessions", redacted(self.sessions))
            force_setattr(self, "timeline", redacted(self.timeline))
            force_setattr(self, "tasks", redacted(self.tasks))
            # These may name a file.
            force_setattr(self, "unreadable", ["Some data cannot be read."] * bool(self.unreadable))

    def session(self, key: str) -> Session:
        if key in self.sessions:
            return self.sessions[key]
        if self.loading:
            raise Missing("Reading sessions")
        raise Missing("Session gone", "It is no longer kept.")

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, UTC).astimezone(self.zone)

    def when(self, moment: float) -> str:
        return words.when(self.local(moment), self.local(self.now))
