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
from pathlib import Path, PureWindowsPath
from queue import Queue

import pytest

from sidelight.api import published
from sidelight.programs import find_program
from sidelight.setup import hooks
from sidelight.sources import hook_commands, hook_table
from tests.support import relay as processes
from tests.support.commands import posix_only, sidelight

WINDOWS = sys.platform == "win32"
NAMES = ("powershell", "pwsh", "cmd") if WINDOWS else ("sh", "bash", "zsh", "fish", "tcsh", "pwsh")
SHELLS = {name: find_program(name) for name in NAMES}
if WINDOWS:
    SHELLS["bash"] = find_program(os.path.expandvars(r"%ProgramFiles%\Git\bin\bash.exe"))
CURL = find_program("curl")
SILENT = (0, b"", b"")

pytestmark = pytest.mark.needs("curl")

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
    name = "A B's Łé $(touch x) `y` %s & ’ #" + ("" if WINDOWS else '> "!') + "z" * 60
    monkeypatch.setenv("SIDELIGHT_HOME", str(home / name))


@pytest.fixture(autouse=True)
def project(home, programs, monkeypatch):
    """Where hooks run. They must leave nothing in it."""
    if WINDOWS:
        monkeypatch.setenv("PATH", str(Path(CURL).parent))
    else:
        (programs / "curl.exe").symlink_to(CURL)
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "cli")
    folder = home / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    yield folder
    assert list(folder.iterdir()) == []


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


def shell_cases(*names):
    """The shells that every run has are quick; CI also has PowerShell."""
    marks = {"sh": (), "bash": (), "cmd": (), "pwsh": (pytest.mark.slow, pytest.mark.needs("pwsh"))}
    return [
        pytest.param(name, marks=marks.get(name, pytest.mark.slow))
        for name in names
        if SHELLS.get(name) or name == "pwsh"
    ]


def settings(client, windows=WINDOWS, theirs=None):
    """What `install` writes on either kind of system, for a client that knows every event."""
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"])
    transcript = folder / "projects" / "shop" / "a.jsonl"
    transcript.parent.mkdir(parents=True, exist_ok=True)
    transcript.write_text('{"version": "2.1.358"}')
    before = json.dumps({"statusLine": {"type": "command", "command": theirs}}) if theirs else ""
    wiring = hooks.wiring(client)._replace(windows=windows)
    return json.loads(hooks.installer(client).installed(before, folder / "a", [folder], wiring))


def command(client, event, windows=WINDOWS, key="command"):
    return settings(client, windows)["hooks"][event][0]["hooks"][0][key]


def every_command(client, windows=WINDOWS, key="command"):
    document = settings(client, windows)
    handlers = [handler for *_, handler in hook_table.our_handlers(document)]
    handlers += filter(None, [document.get("statusLine")])
    return list(dict.fromkeys(handler[key] for handler in handlers))


def usual_commands():
    return every_command("claude") + every_command("codex")


def run(command, shell="sh"):
    """Like a client, which reports a hook that does not take all of its input."""
    hook_end, our_end = os.pipe()

    def feed():
        with os.fdopen(our_end, "wb") as stdin:
            stdin.write(EVENT)

    flags = {"cmd": ["/C"], "pwsh": ["-NoProfile", "-c"], "powershell": ["-NoProfile", "-c"]}
    line = [SHELLS[shell], *flags.get(shell, ["-c"]), command]
    with ThreadPoolExecutor() as pool, os.fdopen(hook_end) as stdin:
        fed = pool.submit(feed)
        hook = subprocess.run(line, stdin=stdin, capture_output=True, timeout=60)
    fed.result()
    return hook.returncode, hook.stdout, hook.stderr


def answering(write, over):
    write(OK + b" ")
    write(b"  " + NAME.encode())


def endless(write, over):
    write(OK)
    while not over.is_set():
        write(b"\xff\0!" * 1000)


@pytest.mark.parametrize("windows", [False, True], ids=["from POSIX", "from Windows"])
@pytest.mark.parametrize("shell", shell_cases("sh", "bash", "pwsh", "powershell", "cmd"))
def test_with_the_relay_off_or_crashed_no_command_shows_in_any_shell(shell, windows):
    commands = every_command("claude", windows) + every_command("codex", windows, "commandWindows")
    if not WINDOWS:  # where Codex ignores this one
        commands += every_command("codex", windows)
    assert [run(command, shell) for command in commands] == [SILENT] * len(commands)
    with listener(answering):
        pass
    assert published.hook_file("claude").exists()
    assert [run(command, shell) for command in commands] == [SILENT] * len(commands)


@posix_only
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
        assert {run(command) for command in usual_commands()} == {SILENT}


@posix_only
@pytest.mark.slow
def test_a_hung_relay_holds_up_no_agent():
    commands = set(usual_commands()) - {command("claude", "Stop")}  # that one is not waited for
    with listener(lambda _, over: over.wait()), ThreadPoolExecutor(len(commands)) as pool:
        assert set(pool.map(run, commands)) == {SILENT}


@pytest.mark.parametrize("shell", shell_cases("sh", "bash", "pwsh", "powershell"))
def test_each_kind_of_command_from_windows_delivers_and_prints_only_a_named_file(shell):
    expected = {
        "SessionStart": SILENT,
        "PreToolUse": (0, DECISION, b""),
        "PermissionRequest": (0, DECISION, b""),
        "Stop": (2, b"", DECISION),
    }
    commands = {event: command("claude", event, windows=True) for event in expected}
    with listener(lambda write, _: write(OK + NAME.encode())) as bodies:
        assert {event: run(line, shell) for event, line in commands.items()} == expected
        assert [bodies.get(timeout=30) for _ in expected] == [EVENT] * len(expected)
    with listener(lambda write, _: write(OK + DECISION)):
        assert {run(line, shell) for line in commands.values()} == {SILENT}


@pytest.mark.parametrize("shell", shell_cases("sh", "pwsh"))
def test_a_headless_client_is_never_kept_waiting_for_a_prompt(shell, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    with listener(answering) as bodies:
        assert run(command("claude", "Stop", windows=True), shell) == SILENT
    assert bodies.empty()


@pytest.mark.skipif(not WINDOWS, reason="needs cmd")
def test_cmd_delivers_events_and_runs_nothing_from_the_project(home, project, monkeypatch):
    monkeypatch.setenv("SIDELIGHT_HOME", str(home / "Łukasz & Иван (2)"))
    (project / "curl.exe").write_bytes(b"not a program")
    with listener(answering) as bodies:
        for event in ("Stop", "PermissionRequest"):
            assert run(command("codex", event, key="commandWindows"), "cmd") == SILENT
            assert bodies.get(timeout=30) == EVENT
    (project / "curl.exe").unlink()


@posix_only
@pytest.mark.parametrize(
    "name", ["plain name", None, "a\\n\n/caf\udce9"], ids=["plain", "odd", "Latin-1"]
)
@pytest.mark.parametrize("shell", shell_cases(*SHELLS))
def test_events_arrive_and_decisions_return_past_a_proxy(shell, name, home, monkeypatch):
    if name and "\udce9" in name and sys.platform != "linux":
        pytest.skip("names are always Unicode here")
    if name:
        monkeypatch.setenv("SIDELIGHT_HOME", str(home / name))
    (home / ".curlrc").write_text("verbose\ninclude\n")
    with listener(lambda write, _: write(OK)) as proxied:
        proxy = json.loads(published.control_file().read_text())["url"]
        for variable in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(variable, proxy)
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        with listener(answering) as bodies:
            for client in ("claude", "codex") if shell in ("sh", "bash") else ("codex",):
                assert run(command(client, "SessionStart"), shell) == SILENT
                assert run(command(client, "PermissionRequest"), shell) == (0, DECISION, b"")
                assert [bodies.get(timeout=30), bodies.get(timeout=30)] == [EVENT, EVENT]
        assert proxied.empty()


@posix_only
def test_a_relative_path_entry_does_not_find_the_projects_curl(project, programs, monkeypatch):
    (project / "curl").write_text(f"#!/bin/sh\n: >'{project}/ran'\n")
    (project / "curl").chmod(0o755)
    monkeypatch.setenv("PATH", f".:{programs}")
    assert {run(command) for command in every_command("claude")} == {SILENT}
    (project / "curl").unlink()


@pytest.mark.parametrize("shell", shell_cases("sh", "bash", "pwsh", "powershell"))
def test_the_users_status_line_runs_in_whichever_shell_the_client_picks(shell):
    theirs = "echo 'mine #> \"é\"'\nexit 3"
    wrapped = settings("claude", theirs=theirs)["statusLine"]["command"]
    line = [SHELLS[shell], "-c"]
    ours, alone = (
        subprocess.run([*line, text], input=b"{}", capture_output=True)
        for text in (wrapped, theirs)
    )
    assert b"mine" in alone.stdout
    assert (ours.returncode, ours.stdout, ours.stderr) == (3, alone.stdout, b"")


def status_line(path):
    return json.loads(path.read_bytes()).get("statusLine")


@posix_only
@pytest.mark.parametrize(
    "theirs",
    [
        "cat",
        "cat 2>&1 # it's #> here; exit # added by Sidelight",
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


@posix_only
def test_with_no_status_line_ours_prints_nothing(claude_settings):
    sidelight("hooks", "install", "--yes")
    with listener(lambda write, _: write(OK + b"rubbish")) as bodies:
        assert run(status_line(claude_settings)["command"]) == (0, b"", b"")
        assert bodies.get(timeout=30) == EVENT


@posix_only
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
@pytest.mark.slow
def test_a_locale_that_is_not_utf8_finds_the_same_paths(home, monkeypatch):
    monkeypatch.setenv("SIDELIGHT_HOME", str(home / "é"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "größe"))
    legacy = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0"}
    installed = processes.sidelight("hooks", "install", "--client", "claude", "--yes", env=legacy)
    assert installed.returncode == 0
    table = json.loads((home / "größe" / "settings.json").read_bytes())["hooks"]
    assert f"{home}/é/run" in table["Stop"][0]["hooks"][0]["command"]
    with processes.relay_process() as relay:
        relay.hook("UserPromptSubmit", prompt="修复登录")
        assert "修复登录" in processes.sidelight("status", env=legacy).stdout


def test_a_windows_path_is_spelled_for_each_shell():
    run = PureWindowsPath(r"C:\Users\A & B\run")
    wiring = hook_commands.Wiring(run / "claude.curl", run / "claude.json", run / "answers", True)
    line = hook_commands.for_any_shell("report", wiring)
    assert '"C:/Users/A & B/run/claude.curl"' in line
    assert "-LiteralPath 'C:/Users/A & B/run'" in line
    assert r"cd /d C:\Users\A ^& B\run " in line
