"""`sidelight remote`, with commands that go wrong and a stand-in for wsl.exe."""

import json
import os
import sys

import pytest

from sidelight.cli import first_run
from sidelight.remote import command, remote
from sidelight.settings.store import load_settings, settings_path
from sidelight.setup.doctor import examine
from tests.support.commands import posix_only, sidelight, stand_in
from tests.support.relay import relay_process, until
from tests.support.simulated import running_relay

HELLO = '{"n":1,"type":"hello","protocol":%d,"version":"9.0","now":0}'


def python(source):
    return [sys.executable, "-c", source]


def listed():
    return json.loads(sidelight("remote", "list", "--json").stdout)


@pytest.mark.parametrize(
    ("source", "explanation"),
    [
        ("import sys; sys.stderr.write('sh: sidelight: not found'); sys.exit(127)", "whole path"),
        ("import sys; sys.exit('me@box: Permission denied (publickey).')", "cannot type"),
        ("import sys; sys.exit('\\x1b[2Jno route')", "status 1. no route"),
        ("import sys; sys.stdout.buffer.write('No such\\r\\n'.encode('utf-16-le'))", "No such"),
        ("pass", "must end in `sidelight feed`"),
        (f"print('{HELLO % 2}', flush=True); input()", "9.0. Upgrade the one here"),
        ("while True: print('y')", "not a feed's"),
    ],
)
def test_a_command_that_fails_is_explained_and_kept(source, explanation):
    assert explanation in sidelight("remote", "add", "box", "--", *python(source)).stderr
    assert [(each["name"], each["command"]) for each in listed()] == [("box", python(source))]


@pytest.mark.slow
def test_nothing_is_typed_into_a_command_that_is_not_a_feed(home, monkeypatch):
    monkeypatch.setattr(command, "START_SECONDS", 2)
    typed = home / "typed"
    shell = python(f"import sys; open({str(typed)!r}, 'w').write(sys.stdin.read())")
    assert "No feed started" in sidelight("remote", "add", "box", "--", *shell).stderr
    assert not typed.exists() or not typed.read_text()


@pytest.mark.slow
@posix_only
def test_a_command_without_input_is_told_so(far):
    deaf = ["sh", "-c", 'exec "$@" </dev/null', "sh", *far.command()]
    assert "`docker exec` needs -i" in sidelight("remote", "add", "box", "--", *deaf).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "box"], "Give either"),
        (["add", "box", "--wsl", "Ubuntu", "--", "ssh"], "Give either"),
        (["add", "box", "--", "ssh box sidelight feed"], "without quotes"),
        (["add", "a/b", "--", sys.executable], "letters, digits"),
        (["remove", "box"], "No machine is called 'box'"),
    ],
)
def test_a_mistake_changes_nothing(arguments, message):
    code = 2 if message == "Give either" else 1
    assert message in sidelight("remote", *arguments, code=code).output
    assert not settings_path().exists()


@pytest.mark.slow
def test_a_failing_command_is_tried_again_and_its_error_is_shown_but_not_in_a_bug_report(home):
    tries = home / "tries"
    failing = python(f"import sys; open({str(tries)!r}, 'a').write('x'); sys.exit('no secret.box')")
    sidelight("remote", "add", "--no-check", "private-name", "--", *failing)
    assert "no relay" in sidelight("remote", "list").output
    with relay_process():
        until(lambda: tries.exists() and len(tries.read_text()) >= 2)
        for words in (["remote", "list"], ["status"]):
            assert "status 1. no secret.box" in sidelight(*words).output
        (found,) = [each for each in examine()[0] if each.check == "remote"]
        report = sidelight("doctor", "--json", code=1).output
    assert (found.status, "secret.box" in found.private) == ("fail", True)
    assert "secret" not in report and "private-name" not in report


@pytest.fixture
def wsl(far, home, monkeypatch):
    """Like the real one, it starts a stopped distribution when asked to run anything in it."""
    (folder := home / "bin").mkdir()
    (far.home / ".local/bin").mkdir(parents=True)
    stand_in(
        far.home / ".local/bin",
        "sidelight",
        f"import os; os.execv(sys.executable, {far.command()})",
    )
    running = home / "running"
    source = f"""
import os, pathlib
running, words = pathlib.Path({str(running)!r}), sys.argv[1:]
if words[0] == "--list":
    names = ["Ubuntu-24.04"] * (running.exists() or "--running" not in words)
    names += ["docker-desktop"] * ("--running" not in words)
    encoding = "utf-8" if os.environ.get("WSL_UTF8") else "utf-16-le"
    text = "\\r\\n".join([*names, ""]) or "There are no running distributions."
    sys.stdout.buffer.write(text.encode(encoding))
    sys.exit(0 if names else 255)
assert words[:3] == ["--distribution", "Ubuntu-24.04", "--exec"]
running.touch()
os.execvpe(words[3], words[3:], {{"HOME": {str(far.home)!r}, "PATH": "/usr/bin:/bin"}})
"""
    stand_in(folder, "wsl.exe", source)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("WSL_UTF8", "1")
    return running


@pytest.mark.slow
@posix_only
def test_a_distribution_is_followed_while_it_runs_and_never_started(far, wsl, monkeypatch):
    monkeypatch.setattr(remote, "WSL_SECONDS", 0.2)
    assert "It has: Ubuntu-24.04." in sidelight("remote", "add", "--wsl", "Arch", code=1).output
    assert "is stopped" in sidelight("remote", "add", "--wsl", "ubuntu-24.04").output
    with running_relay():
        until(lambda: listed()[0]["state"] == "stopped")
        assert not wsl.exists()
        wsl.touch()
        until(lambda: listed()[0]["state"] == "connected")
        wsl.unlink()
        far.signal(9)
        until(lambda: listed()[0]["state"] == "stopped")
    assert not wsl.exists()


@posix_only
@pytest.mark.parametrize("agreed", [True, False])
def test_first_run_offers_each_distribution_once(wsl, monkeypatch, agreed):
    asked = []
    monkeypatch.setattr(first_run, "inside_wsl", lambda: False)
    monkeypatch.setattr("click.confirm", lambda text, default: asked.append(text) or agreed)
    for _ in range(2):
        first_run.offer_wsl()
    assert ["Ubuntu-24.04" in text for text in asked] == [True]
    assert [each.wsl for each in load_settings().remotes.values()] == ["Ubuntu-24.04"] * agreed
    assert not wsl.exists()
