"""The local record of every act on an agent, taken or not."""

import json
import logging
import os
import time
from pathlib import Path

from sidelight.acts import Act, Answer, Prompt
from sidelight.fleet.model import Request, Session
from sidelight.paths import state_dir

log = logging.getLogger(__name__)

VERSION = 1
LONGEST_FILE = 1_000_000  # bytes; one older file is kept beside it
_LONGEST_CONTENT = 2000


def audit_path() -> Path:
    return state_dir() / "answers.jsonl"


def record(
    device: str,
    session: Session,
    act: Act,
    taken: bool,
    note: str = "",
    request: Request | None = None,
) -> str | None:
    """`note` says why it was not taken, or what became of it later. Returns a warning, if any."""
    content = act.text if isinstance(act, Prompt) else request.content.text if request else ""
    entry: dict[str, object] = {
        "version": VERSION,
        "at": round(time.time(), 3),
        "display": device,
        "verdict": "prompt" if isinstance(act, Prompt) else "stop",
        "choices": (),
        "taken": taken,
        "note": note,
        "client": session.client,
        "machine": session.machine,
        "session": session.id,
        "cwd": (request and request.cwd) or session.cwd,
        "tool": request.tool if request else "",
        "content": content[:_LONGEST_CONTENT],
        "content_length": len(content) + (request.content.cut if request else 0),
    }
    if isinstance(act, Answer):
        grant = act.grant
        entry |= {
            "verdict": act.verdict,
            "choices": act.choices[:100],
            "texts": [text[:_LONGEST_CONTENT] for text in act.texts[:100]],
            "grant": grant and {"text": grant.text[:_LONGEST_CONTENT], "scope": grant.scope},
            "reason": act.reason[:_LONGEST_CONTENT],
            "stop": act.stop,
        }
    try:
        _append(json.dumps(entry).encode() + b"\n")
    except OSError as error:
        log.warning("Cannot add to %s: %s", audit_path(), error.strerror)
        return "The audit log cannot be written"
    return None


def _append(line: bytes) -> None:
    path = audit_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > LONGEST_FILE:
        path.replace(path.with_suffix(".1.jsonl"))
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    with os.fdopen(descriptor, "wb") as file:
        file.write(line)
