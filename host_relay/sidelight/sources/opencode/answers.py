"""Answering a permission request through our plugin."""

import json
from dataclasses import dataclass
from pathlib import Path

from sidelight.sources.opencode.hooks import Hook
from sidelight.sources.opencode.requests import Permission
from sidelight.sources.waiting import Choices, Waiting


@dataclass
class _Permission:
    id: str
    holds_up_agent: bool = False  # the terminal shows its prompt all the while

    def decision(self, allow: bool, choices: Choices) -> bytes:
        return json.dumps({"id": self.id, "response": "once" if allow else "reject"}).encode()


def waiting(body: bytes, dirs: list[Path]) -> Waiting | None:
    request = Hook(body, 0).request
    return _Permission(request.id) if isinstance(request, Permission) else None
