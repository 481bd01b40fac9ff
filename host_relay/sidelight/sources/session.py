"""What each client's source keeps of a session, whether a hook or a file told of it."""

from typing import Any, ClassVar, TypeVar

from sidelight.fleet.bounded import trim
from sidelight.fleet.events import SessionSeen, Via
from sidelight.sources.places import project_of

T = TypeVar("T")

DEEPEST = 32  # subagents within subagents


class ClientSession:
    client: ClassVar[str]
    client_name: ClassVar[str]

    def __init__(self, id: str) -> None:
        self.id = id
        self.key = f"{self.client}:{id}"
        self.account: str | None = None
        self.cwd: str | None = None
        self.written_at = 0.0  # of its newest record

    def seen(self, at: float, via: Via | None, cwd: str | None = None, **facts: Any) -> SessionSeen:
        """The first directory is the project: an agent's `cd` does not move the session."""
        self.cwd = self.cwd or cwd
        if self.cwd:
            facts |= {"cwd": self.cwd, "project": project_of(self.cwd)}
        return SessionSeen(
            self.key, at, self.id, self.client, self.client_name, via, self.account, **facts
        )


def remember(kept: dict[str, T], id: str, value: T, most: int = 50) -> None:
    """Past `most`, the oldest goes."""
    kept[id] = value
    trim(kept, most)
