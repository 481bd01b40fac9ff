"""Another machine: a second home, whose feed has a clock of its own."""

import json
import os
import sys
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from unittest import mock

from sidelight.api import published
from sidelight.api.client import post_hook
from sidelight.settings.store import update_settings
from tests.support import answering

_START = """
import json, os, pathlib, runpy, sys, time
os.environ.update(json.loads(sys.argv.pop(1)))
home, now = pathlib.Path(os.environ["HOME"]), time.time
time.time = lambda: now() + float((home / "clock").read_text())
(home / "pid").write_text(str(os.getpid()))
runpy.run_module("sidelight", run_name="__main__")
"""


class Far:
    def __init__(self, home):
        self.home = home
        home.mkdir()
        self.environment = {
            "HOME": str(home),
            "USERPROFILE": str(home),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "CODEX_HOME": str(home / ".codex"),
            "XDG_DATA_HOME": str(home / "data"),
            "SIDELIGHT_HOME": str(home / "sidelight"),
        }
        (home / "start.py").write_text(_START)
        self.set_clock(0)
        with self.there():
            self._hook_file = published.hook_file("claude")

    def command(self, *arguments):
        start = [sys.executable, str(self.home / "start.py"), json.dumps(self.environment)]
        return [*start, *(arguments or ["feed"])]

    def add(self, name="far"):
        update_settings({("remotes", name, "command"): self.command()})

    def there(self):
        return mock.patch.dict(os.environ, self.environment)

    def set_clock(self, ahead):
        (self.home / "draft").write_text(str(ahead))
        (self.home / "draft").replace(self.home / "clock")

    def takes_hooks(self):
        return self._hook_file.exists()

    def signal(self, number):
        os.kill(int((self.home / "pid").read_text()), number)

    def hook(self, event, session="far1", cwd="/srv/shop-api", **fields):
        body = {"hook_event_name": event, "session_id": session, "cwd": cwd, **fields}
        with self.there():
            post_hook("claude", json.dumps(body).encode())

    @contextmanager
    def asking(self, command, **fields):
        """With no terminal behind it, so its prompt is hidden while it waits."""
        with ExitStack() as stack:
            with self.there():
                fields = {"session_id": "far1", "cwd": "/srv/shop-api", **fields}
                hook = stack.enter_context(answering.asking(command, **fields))
            yield hook


def spend(home, session, output, at=None):
    """Write a transcript of one response."""
    path = home / ".claude" / "projects" / "-srv-shop-api" / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    message = {"id": f"msg-{session}", "model": "claude-opus-5-6", "stop_reason": "end_turn"}
    message |= {"content": [{"type": "text", "text": "Done."}], "usage": {"output_tokens": output}}
    record = {"type": "assistant", "uuid": session, "sessionId": session, "cwd": "/srv/shop-api"}
    record |= {"timestamp": (at or datetime.now(UTC)).isoformat(), "message": message}
    path.write_text(json.dumps(record) + "\n")
    if at:
        os.utime(path, (at.timestamp(),) * 2)
