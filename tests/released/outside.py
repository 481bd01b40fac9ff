"""Sidelight as other programs meet it. Imports nothing of ours, so any version can be under it."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from binascii import crc32
from contextlib import contextmanager
from pathlib import Path

RECORDED = Path(__file__).parent / "v1"
SIDELIGHT = [sys.executable, "-m", "sidelight"]
MAKE = {"tool_name": "Bash", "tool_input": {"command": "make"}}


def recorded(name):
    return json.loads((RECORDED / name).read_text("utf-8"))


def run(*arguments):
    done = subprocess.run([*SIDELIGHT, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


def flags(help_of, *command):
    text = help_of(*command, "--help")
    found = re.findall(r"--[a-z][a-z-]+", text.partition("Options:")[2])
    below = re.findall(r"^  (\w+)  ", text.partition("Commands:")[2], re.M)
    own = {" ".join((*command, flag)) for flag in found}
    return own.union(*(flags(help_of, *command, name) for name in below))


def fields(value, path=""):
    if isinstance(value, dict):
        inner = (fields(item, f"{path}.{key}") for key, item in value.items())
        return {f"{path}.{key}" for key in value}.union(*inner)
    items = value if isinstance(value, list) else []
    return set().union(*(fields(item, path) for item in items))


def copy_captures(home):
    for name in ("workflow", "subagents", "permission"):
        capture = Path(__file__).parents[1] / "captures/claude-code" / name / "home/projects"
        shutil.copytree(capture, home / ".claude/projects", dirs_exist_ok=True)


def public_fields(home):
    copy_captures(home)
    commands = ("status --all", "usage", "boards")
    documents = {name: json.loads(run(*name.split(), "--json")) for name in commands}
    ids = [session["id"] for session in documents["status --all"]["sessions"]]
    documents["status SESSION"] = [json.loads(run("status", id, "--json")) for id in ids]
    with relay(home) as running:
        running.hook("PermissionRequest", **MAKE)
        for route in ("/v1/state", "/v1/sessions/s1", "/v1/health"):
            documents[route] = running.get(route)
    return {name: sorted(fields(document)) for name, document in documents.items()}


def run_hook(home, event, client="claude", **body):
    """Run the installed command as the client would."""
    file = home / (".claude/settings.json" if client == "claude" else ".codex/hooks.json")
    hook = json.loads(file.read_text())["hooks"][event][-1]["hooks"][-1]
    command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
    body = {"hook_event_name": event, "session_id": "s1", "cwd": "/home/dev/shop", **body}
    return subprocess.run(command, input=json.dumps(body).encode(), capture_output=True, timeout=60)


class Relay:
    def __init__(self, home):
        self._run = home / "sidelight/run"
        until(lambda: all((self._run / name).exists() for name in ("relay.json", "claude.json")))
        until(lambda: not self.get("/v1/health")["loading"])

    def get(self, route):
        return self._request("relay.json", route)

    def _request(self, published, route, body=None):
        address = json.loads((self._run / published).read_text("utf-8"))
        headers = {"Authorization": "Bearer " + address["token"]}
        request = urllib.request.Request(address["url"] + route, body, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.loads(reply.read() or "null")

    def hook(self, event, **body):
        body = {"hook_event_name": event, "session_id": "s1", "cwd": "/home/dev/shop", **body}
        self._request("claude.json", "", json.dumps(body).encode())

    def states(self):
        return {session["id"]: session["state"] for session in self.get("/v1/state")["sessions"]}


@contextmanager
def relay(home, *arguments):
    command = [*SIDELIGHT, *(arguments or ["run"])]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield Relay(home)
        finally:
            process.terminate()


class Board:
    """Version 1 of the wire, written from the manual, behind a port that the relay dials."""

    def __init__(self, hello):
        self._hello, self._sent, self._expected = hello, 0, 0
        self._server = socket.create_server(("127.0.0.1", 0))
        self._server.settimeout(60)
        self.port = f"socket://127.0.0.1:{self._server.getsockname()[1]}"

    @contextmanager
    def connected(self):
        with self._server, self._server.accept()[0] as self._link:
            self._link.settimeout(1)
            while True:  # opening a port discards what has already come
                self._write(b"H" + json.dumps(self._hello).encode(), 0)
                try:
                    self._link.recv(1, socket.MSG_PEEK)
                    break
                except TimeoutError:
                    continue
            self._link.settimeout(30)
            with self._link.makefile("rb") as self._lines:
                yield

    def send(self, kind, payload):
        self._write(b"E%02x%s %s" % (self._sent, kind.encode(), json.dumps(payload).encode()))
        self._sent += 1

    def receive(self, wanted):
        message = b""
        for _, line in zip(range(500), self._lines, strict=False):
            if not (line := line.rstrip(b"\n")):
                continue
            body = line[1:-8]
            assert int(line[-8:], 16) == crc32(body, 2 * self._hello["call"])
            if body[:1] == b"A":
                continue
            self._write(b"A" + body[1:3])
            if int(body[1:3], 16) == self._expected:
                self._expected, message = (self._expected + 1) % 256, message + body[3:]
                if body[:1] == b"E":
                    kind, _, payload = message.partition(b" ")
                    if kind.decode() == wanted:
                        return json.loads(payload)
                    message = b""
        raise AssertionError(f"no {wanted} came")

    def _write(self, body, seed=None):
        seed = 2 * self._hello["call"] + 1 if seed is None else seed
        self._link.sendall(b"\n#%s%08x\n" % (body, crc32(body, seed)))


def deck_for(home, hello):
    """The view that a display with this hello gets of one session that waits on the user."""
    board = Board(hello)
    with relay(home, "run", "--port", board.port) as running:
        running.hook("PermissionRequest", **MAKE)
        with board.connected():
            return board.receive("view")


def feed_lines(home, ping):
    """All that a feed says of the captures, up to its first round."""
    copy_captures(home)
    for path in (home / ".claude/projects").rglob("*.jsonl"):
        today = time.strftime('"timestamp":"%Y-%m-%dT%H', time.gmtime(time.time() - 3600))
        path.write_bytes(re.sub(rb'"timestamp": ?"[\d-]+T\d\d', today.encode(), path.read_bytes()))
        os.utime(path)
    lines = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*SIDELIGHT, "feed"], **pipes) as feed:
        feed.stdin.write(json.dumps(ping).encode() + b"\n")
        feed.stdin.flush()
        while not (lines and lines[-1]["type"] == "round"):
            line = feed.stdout.readline()
            assert line, "the feed ended"
            lines += [json.loads(line)] if line.strip() else []
        feed.terminate()
    return lines
