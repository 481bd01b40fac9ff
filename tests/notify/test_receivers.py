"""Pushes to a stand-in for ntfy on loopback, and the user's own command."""

import json
import os
import sys
import threading
import time
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.commands import sidelight
from tests.support.relay import until

pytestmark = pytest.mark.slow

MAKE = {"tool_name": "Bash", "tool_input": {"command": "make secret-target"}}
NASTY = "$(touch x);`id` <b>é"


@pytest.fixture
def ntfy():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            server.pushes.append((body, dict(self.headers)))
            server.may_answer.wait(60)
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pushes, server.status, server.may_answer = [], 200, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/private-topic"
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.fixture
def log(home):
    """A command that keeps its input, and a function that reads that."""
    path = home / "notices.jsonl"
    path.touch()
    script = "import sys; open(sys.argv[1], 'ab').write(sys.stdin.buffer.read())"
    command = json.dumps([sys.executable, "-c", script, str(path)])
    return command, lambda: [json.loads(line) for line in path.read_bytes().splitlines()]


def test_a_command_gets_each_notice_as_a_line_of_json(relay_with, log, home):
    command, notices = log
    relay = relay_with(command=command)
    relay.hook("PermissionRequest", cwd=f"/home/dev/{NASTY}", **MAKE)
    (notice,) = until(notices)
    assert abs(notice.pop("at") - time.time()) < 60
    words = {"text": f"{NASTY} needs you", "project": NASTY}
    assert notice == {"state": "needs_you", "session": "s1", **words}
    assert not (home / "x").exists()


def test_a_push_goes_only_for_a_request_that_still_waits(relay_with, ntfy, log):
    command, notices = log
    relay = relay_with(ntfy=ntfy.url, push_after_seconds="4", command=command)
    relay.hook("PermissionRequest", "quick", cwd="/home/dev/quick", **MAKE)
    until(notices)
    relay.hook("Stop", "quick", cwd="/home/dev/quick")
    for session in ("one", "two"):  # so that their rows are named by their prompts
        relay.hook("UserPromptSubmit", session, prompt=f"secret {session}")
    relay.hook("PermissionRequest", "one", **MAKE)
    ((body, headers),) = until(lambda: ntfy.pushes)
    assert body.startswith("shop-api") and body.endswith("needs you")
    assert "secret" not in body + str(headers) and "shop-api" not in str(headers)


def test_a_receiver_that_hangs_delays_nothing_and_one_that_fails_is_named(relay_with, ntfy, log):
    command, notices = log
    ntfy.may_answer.clear()
    ntfy.status = 429
    relay = relay_with(ntfy=ntfy.url, push_after_seconds="0", command=command)
    for count, session in enumerate(("one", "two"), 1):
        relay.hook("PermissionRequest", session, **MAKE)
        until(lambda count=count: len(notices()) == len(ntfy.pushes) == count)
    ntfy.may_answer.set()
    assert until(relay.problems) == {"ntfy": "notices.ntfy: its server answered 429"}
    assert "answered 429" in sidelight("status").output


def test_a_missing_program_is_named(relay_with):
    relay = relay_with(command='["no-such-program"]')
    relay.hook("PermissionRequest", **MAKE)
    assert until(relay.problems) == {"command": "notices.command: its program was not found"}


def test_quiet_hours_hold_everything_back(relay_with, log):
    command, notices = log
    hours = "-".join(f"{datetime.now() + timedelta(hours=n):%H:%M}" for n in (-1, 1))
    relay = relay_with(command=command, quiet_hours=hours)
    relay.hook("PermissionRequest", "hushed", **MAKE)
    time.sleep(3)  # for a notice that must not come
    sidelight("config", "set", "notices.quiet_hours", "default")
    count = iter(range(100))

    def raise_another():
        relay.hook("PermissionRequest", f"heard{next(count)}", **MAKE)
        time.sleep(1)
        return notices()

    assert all(notice["session"].startswith("heard") for notice in until(raise_another))


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS uses no library")
def test_a_broken_desktop_library_costs_the_others_nothing(relay_with, log, home, monkeypatch):
    (home / "desktop_notifier.py").write_text("raise RuntimeError")
    monkeypatch.setenv("PYTHONPATH", str(home), prepend=os.pathsep)
    relay = relay_with(desktop="true", command=log[0])
    relay.hook("PermissionRequest", **MAKE)
    assert until(relay.problems) == {"desktop": "notices.desktop: RuntimeError"}
    assert until(log[1])[0]["state"] == "needs_you"
