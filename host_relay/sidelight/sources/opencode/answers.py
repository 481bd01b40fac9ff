"""Answering a permission request through our plugin."""

import json
from dataclasses import dataclass
from pathlib import Path

from sidelight.sources.opencode.hooks import HOOK
from sidelight.sources.records import decode
from sidelight.sources.waiting import Choices, Waiting


@dataclass
class _Permission:
    id: str
    holds_up_agent: bool = False  # the terminal shows its prompt all the while

    def decision(self, allow: bool, choices: Choices) -> bytes:
        return json.dumps({"id": self.id, "response": "once" if allow else "reject"}).encode()


def waiting(body: bytes, dirs: list[Path]) -> Waiting | None:
    hook = decode(HOOK, body)
    asked = hook.properties.id if hook.type == "permission.asked" else None
    return _Permission(asked) if asked else None
