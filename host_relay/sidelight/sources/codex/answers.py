"""Answering Codex's PermissionRequest hook."""

from pathlib import Path

from sidelight.acts import Answer, Extras
from sidelight.sources.codex.hooks import HOOK
from sidelight.sources.records import decode
from sidelight.sources.waiting import Waiting, hook_output


class _Permission:
    holds_up_agent = True  # the terminal shows its own prompt only after the hook has returned
    extras = Extras(reason=True)

    def decision(self, answer: Answer) -> bytes:
        return hook_output(answer)


def waiting(body: bytes, dirs: list[Path]) -> Waiting | None:
    return _Permission() if decode(HOOK, body).hook_event_name == "PermissionRequest" else None
