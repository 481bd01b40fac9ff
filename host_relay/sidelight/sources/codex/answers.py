"""Answering Codex's PermissionRequest hook."""

import json
from pathlib import Path

from sidelight.sources.codex.hooks import HOOK
from sidelight.sources.records import decode
from sidelight.sources.waiting import Choices, Waiting


class _Permission:
    holds_up_agent = True  # the terminal shows its own prompt only after the hook has returned

    def decision(self, allow: bool, choices: Choices) -> bytes:
        denial = {"behavior": "deny", "message": "The user denied this on their Sidelight display."}
        verdict = {"behavior": "allow"} if allow else denial
        output = {"hookEventName": "PermissionRequest", "decision": verdict}
        return json.dumps({"hookSpecificOutput": output}).encode()


def waiting(body: bytes, dirs: list[Path]) -> Waiting | None:
    return _Permission() if decode(HOOK, body).hook_event_name == "PermissionRequest" else None
