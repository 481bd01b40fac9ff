"""A hook that waits for a decision. Each client's `answers.waiting(body, dirs)` finds one."""

from typing import Any, Protocol

import msgspec

Choices = tuple[tuple[int, ...], ...]  # the options picked, for each question


class Waiting(Protocol):
    @property
    def holds_up_agent(self) -> bool:
        """Whether the user has no other way to answer for as long as the hook waits."""

    def decision(self, allow: bool, choices: Choices) -> bytes:
        """What the hook must print."""


def hook_output(allowance: dict[str, Any] | None) -> bytes:
    """A PermissionRequest hook's, in Claude Code and Codex alike. None denies."""
    denial = {"behavior": "deny", "message": "The user denied this on their Sidelight display."}
    decision = denial if allowance is None else {"behavior": "allow", **allowance}
    output = {"hookEventName": "PermissionRequest", "decision": decision}
    return msgspec.json.encode({"hookSpecificOutput": output})
