"""The local record of every answer given on a display."""

import json
import logging
import os
import time
from pathlib import Path

from sidelight.acts import Answer
from sidelight.fleet.model import Request, Session
from sidelight.paths import state_dir

log = logging.getLogger(__name__)

VERSION = 1
LONGEST_FILE = 1_000_000  # bytes; one older file is kept beside it
_LONGEST_CONTENT = 2000


def audit_path() -> Path:
    return state_dir() / "answers.jsonl"


def record(display: str, session: Session, request: Request, answer: Answer, taken: bool) -> None:
    entry = {
        "version": VERSION,
        "at": round(time.time(), 3),
        "display": display,
        "verdict": answer.verdict,
        "choices": answer.choices,
        "taken": taken,
        "client": session.client,
        "machine": session.machine,
        "session": session.id,
        "cwd": request.cwd or session.cwd,
        "tool": request.tool,
        "content": request.content.text[:_LONGEST_CONTENT],
        "content_length": len(request.content.text) + request.content.cut,
    }
    path = audit_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > LONGEST_FILE:
            path.replace(path.with_suffix(".1.jsonl"))
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        with os.fdopen(descriptor, "wb") as file:
            file.write(json.dumps(entry).encode() + b"\n")
    except OSError as error:
        log.warning("Cannot add to %s: %s", path, error.strerror)
