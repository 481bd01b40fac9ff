"""The installed commands, run by real shells and real curl against whatever holds the port."""

import json
import os
import shutil
import socketserver
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import PureWindowsPath
from queue import Queue

import pytest

from sidelight.api import published
from sidelight.sources import hook_commands
from tests.support import relay as processes
from tests.support.commands import posix_only, sidelight

pytestmark = [pytest.mark.needs("curl"), posix_only]

SHELLS = {name: shutil.which(name) for name in ("sh", "bash", "zsh", "fish", "tcsh", "pwsh")}
EVENT = (
    json.dumps({"prompt": "größe %s \\n $HOME" + "x" * 200_000}, ensure_ascii=False).encode()
    + b"\n"
)
DECISION = '{"hookSpecificOutput":{"decision":{"behavior":"allow","message":"größe"}}}'.encode()
NAME = "0123456789abcdef" * 2
OK = b"HTTP/1.0 200 OK\r\n\r\n"


@pytest.fixture(autouse=True)
def awkward_home(home, monkeypatch):
    # Also too long for a Unix socket, so that hooks use the port.
    monkeypatch.setenv(
        "SIDELIGHT_HOME", str(home / ('A B\'s "é" $(touch x) `y` %s & ’' + "z" * 60))
    )


@contextmanager
def listener(reply):
    """Something on the published port. `reply(write, over)` speaks for it."""
    bodies, over = Queue(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.put(self.rfile.read(int(self.headers["Content-Length"])))
            with suppress(OSError):
                reply(self.wfile.write, over)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        published.publish(["claude", "codex"], server.server_address[1], "token", "control")
        published.answers_dir().mkdir(exist_ok=True)
        (published.answers_dir() / NAME).write_bytes(DECISION)
        try:
            yield bodies
        finally:
            over.set()
            server.shutdown()


def commands(client):
    table = json.loads(sidelight("hooks", "print", "--client", client).stdout)["hooks"]
    return [table[event][0]["hooks"][0]["command"] for event in ("Stop", "PermissionRequest")]


def run(command, shell="sh"):
    """Like a client, which reports a hook that does not take all of its input."""
    hook_end, our_end = os.pipe()

    def feed():
        with os.fdopen(our_end, "wb") as stdin:
            stdin.write(EVENT)

    with ThreadPoolExecutor() as pool, os.fdopen(hook_end) as stdin:
        fed = pool.submit(feed)
        hook = subprocess.run(
            [SHELLS[shell], "-c", command], stdin=stdin, capture_output=True, timeout=30
        )
    fed.result()
    return hook.returncode, hook.stdout, hook.stderr


def answering(write, over):
    write(OK + b" ")
    write(b"  " + NAME.encode())


def endless(write, over):
    write(OK)
    while not over.is_set():
        write(b"\xff\0!" * 1000)


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_with_the_relay_off_or_crashed_nothing_shows(client):
    assert [run(command) for command in commands(client)] == [(0, b"", b"")] * 2
    with listener(answering):
        pass
    assert published.hook_file(client).exists()
    assert [run(command) for command in commands(client)] == [(0, b"", b"")] * 2


@pytest.mark.parametrize(
    "reply",
    [
        OK + DECISION,
        OK + b"../claude.curl",
        OK + b"*",
        OK + b"$(echo hello)",
        OK + NAME[:-1].encode(),
        OK + b"f" * 32,
        OK,
        b"HTTP/1.0 500 Oops\r\n\r\n" + NAME.encode(),
        b"\xff\0 not HTTP",
        b"",
        endless,
    ],
)
def test_rubbish_from_the_port_prints_nothing(reply):
    with listener(reply if callable(reply) else lambda write, _: write(reply)):
        for command in (*commands("claude"), *commands("codex")):
            assert run(command) == (0, b"", b"")


def test_a_hung_relay_is_given_up_on():
    with listener(lambda _, over: over.wait()), ThreadPoolExecutor() as pool:
        results = pool.map(run, (*commands("claude"), *commands("codex")))
        assert list(results) == [(0, b"", b"")] * 4


@pytest.mark.parametrize(
    ("client", "shell"),
    [
        ("claude", "sh"),
        ("claude", "bash"),
        *(("codex", shell) for shell in SHELLS if shell != "pwsh"),
    ],
)
def test_events_arrive_and_decisions_return_past_a_proxy(client, shell, home, monkeypatch):
    if not SHELLS[shell]:
        pytest.skip(f"{shell} is not installed")
    report, ask = commands(client)
    (home / ".curlrc").write_text("verbose\ninclude\n")
    with listener(lambda write, _: write(OK)) as proxied:
        proxy = json.loads(published.control_file().read_text())["url"]
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with listener(answering) as bodies:
            assert run(report, shell) == (0, b"", b"")
            assert run(ask, shell) == (0, DECISION, b"")
            assert [bodies.get(timeout=30), bodies.get(timeout=30)] == [EVENT, EVENT]
        assert proxied.empty()
    assert not (home / "x").exists()


@pytest.mark.skipif(not SHELLS["pwsh"], reason="PowerShell is not installed")
def test_the_powershell_forms_do_the_same(programs):
    (programs / "curl.exe").symlink_to(programs / "curl")
    wiring = hook_commands.Wiring(published.hook_file("codex"), None, published.answers_dir())
    report, ask = hook_commands.for_powershell(wiring)
    assert all(map(hook_commands.is_ours, (report, ask)))
    assert run(ask, "pwsh") == (0, b"", b"")
    with listener(lambda write, _: write(OK + DECISION)):
        assert run(ask, "pwsh") == (0, b"", b"")
    with listener(answering) as bodies:
        assert run(report, "pwsh") == (0, b"", b"")
        assert run(ask, "pwsh") == (0, DECISION, b"")
        assert [bodies.get(timeout=30), bodies.get(timeout=30)] == [EVENT, EVENT]


def status_line(path):
    return json.loads(path.read_bytes()).get("statusLine")


@pytest.mark.parametrize(
    "theirs",
    [
        "cat",
        "read -r line && printf '\\033[1m%s\\n\\n' \"${#line}\" # it's bold",
        "cat >/dev/null; echo ~ >&2\nexit 3",
    ],
)
def test_the_status_line_is_as_it_was_whatever_the_relay_does(claude_settings, theirs):
    original = {"type": "command", "command": theirs, "padding": 2}
    claude_settings.write_text(json.dumps({"statusLine": original}))
    sidelight("hooks", "install", "--yes")
    wrapped = status_line(claude_settings)["command"]
    with listener(lambda _, over: over.wait()) as bodies:
        assert run(wrapped) == run(theirs)
        assert bodies.get(timeout=30) == EVENT
    shutil.rmtree(os.environ["SIDELIGHT_HOME"])
    assert run(wrapped) == run(theirs)
    sidelight("hooks", "uninstall", "--yes")
    assert status_line(claude_settings) == original


def test_with_no_status_line_ours_prints_nothing(claude_settings):
    sidelight("hooks", "install", "--yes")
    with listener(lambda write, _: write(OK + b"rubbish")) as bodies:
        assert run(status_line(claude_settings)["command"]) == (0, b"", b"")
        assert bodies.get(timeout=30) == EVENT


def test_a_project_does_not_hide_the_users_status_line(home, claude_settings, monkeypatch):
    claude_settings.write_text('{"statusLine": {"type": "command", "command": "cat"}}')
    local = home / "shop" / ".claude" / "settings.local.json"
    local.parent.mkdir(parents=True)
    local.write_text("{}")
    monkeypatch.chdir(home / "shop")
    sidelight("hooks", "install", "--project", "--yes")
    assert run(status_line(local)["command"]) == (0, EVENT, b"")
    sidelight("hooks", "uninstall", "--project", "--yes")
    assert status_line(local) is None


@pytest.mark.skipif(sys.platform != "linux", reason="names are always Unicode elsewhere")
def test_a_locale_that_is_not_utf8_finds_the_same_paths(home, monkeypatch):
    monkeypatch.setenv("SIDELIGHT_HOME", str(home / "é"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "größe"))
    legacy = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0"}
    installed = processes.sidelight("hooks", "install", "--client", "claude", "--yes", env=legacy)
    assert installed.returncode == 0
    hooks = json.loads((home / "größe" / "settings.json").read_bytes())["hooks"]
    assert f"{home}/é/run" in hooks["Stop"][0]["hooks"][0]["command"]
    with processes.relay_process() as relay:
        relay.hook("UserPromptSubmit", prompt="修复登录")
        assert "修复登录" in processes.sidelight("status", env=legacy).stdout


def test_a_windows_path_is_quoted_with_forward_slashes():
    run = PureWindowsPath(r"C:\Users\A B\run")
    wiring = hook_commands.Wiring(run / "claude.curl", run / "claude.json", run / "answers")
    for command in (*hook_commands.for_sh(wiring), *hook_commands.for_powershell(wiring)):
        assert "'C:/Users/A B/run/claude.curl'" in command
        assert "\\" not in command
