"""Answering a permission request through our plugin."""

import json
from dataclasses import dataclass
from pathlib import Path

from sidelight.acts import Answer, Extras
from sidelight.sources.opencode.hooks import Hook
from sidelight.sources.opencode.requests import Permission
from sidelight.sources.waiting import Waiting


@dataclass
class _Permission:
    id: str
    holds_up_agent: bool = False  # the terminal shows its prompt all the while
    extras = Extras()

    def decision(self, answer: Answer) -> bytes:
        allow = answer.verdict == "allow"
        return json.dumps({"id": self.id, "response": "once" if allow else "reject"}).encode()


def waiting(body: bytes, dirs: list[Path]) -> Waiting | None:
    request = Hook(body, 0).request
    return _Permission(request.id) if isinstance(request, Permission) else None
