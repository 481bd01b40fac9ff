"""Answering Codex's PermissionRequest hook."""

from pathlib import Path

from sidelight.sources.codex.hooks import HOOK
from sidelight.sources.records import decode
from sidelight.sources.waiting import Choices, Waiting, hook_output


class _Permission:
    holds_up_agent = True  # the terminal shows its own prompt only after the hook has returned

    def decision(self, allow: bool, choices: Choices) -> bytes:
        return hook_output({} if allow else None)


def waiting(body: bytes, dirs: list[Path]) -> Waiting | None:
    return _Permission() if decode(HOOK, body).hook_event_name == "PermissionRequest" else None
