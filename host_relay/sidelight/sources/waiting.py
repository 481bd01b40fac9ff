"""A hook that waits for a decision. `Client.waiting` finds one."""

from collections.abc import Awaitable
from typing import Any, Protocol, runtime_checkable

import msgspec

from sidelight.acts import Answer, Extras

_DENIED = "The user denied this in Sidelight."


class Waiting(Protocol):
    @property
    def holds_up_agent(self) -> bool:
        """Whether the user has no other way to answer for as long as the hook waits."""

    @property
    def extras(self) -> Extras: ...

    def decision(self, answer: Answer) -> bytes:
        """What the hook must print. The answer is an allow or a deny, within `extras`."""


def denial(answer: Answer) -> str:
    """What the agent is told."""
    return f"{_DENIED} They said: {answer.reason}" if answer.reason else _DENIED


@runtime_checkable
class FollowsUp(Protocol):
    """A `Waiting` for which some answers need more than the hook's output, or none of it."""

    def follow_up(self, answer: Answer) -> Awaitable[None] | None:
        """It runs once the hook has its decision, and raises UserError if it fails."""


class Detached:
    """Marks a `Waiting` whose hook only reports. It is let go, and `follow_up` does everything."""


def hook_output(answer: Answer, **more: Any) -> bytes:
    """A PermissionRequest hook's, in Claude Code and Codex alike."""
    decision = {"behavior": answer.verdict, **more}
    if answer.verdict == "deny":
        decision["message"] = denial(answer)
    output = {"hookEventName": "PermissionRequest", "decision": decision}
    return msgspec.json.encode({"hookSpecificOutput": output})
