"""A hook that waits for a decision. Each client's `answers.waiting(body, dirs)` finds one."""

from typing import Protocol

Choices = tuple[tuple[int, ...], ...]  # the options picked, for each question


class Waiting(Protocol):
    @property
    def holds_up_agent(self) -> bool:
        """Whether the user has no other way to answer for as long as the hook waits."""

    def decision(self, allow: bool, choices: Choices) -> bytes:
        """What the hook must print."""
