"""What a user can do to an agent, and what is on offer."""

from typing import Literal

from msgspec import Struct


class Answer(Struct, frozen=True):
    """What an action on the request screen says about the request that is on the glass."""

    session: str
    request: str
    verdict: Literal["allow", "deny", "terminal"]
    choices: tuple[tuple[int, ...], ...] = ()
    subject: str = ""  # the fingerprint of what was shown, without which nothing is allowed


class Offer(Struct, frozen=True):
    """A request that this display may answer."""

    deadline: float | None = None  # set while waiting on us hides the client's own prompt
