"""Notifications over a real D-Bus session, and macOS's programs as stand-ins."""

import asyncio
import json
import shlex
import subprocess

import pytest

from sidelight.content.notices import Toast
from sidelight.fleet.model import State
from sidelight.frontends.notify.desktop import MacDesktop
from tests.support.commands import posix_only, stand_in
from tests.support.relay import until

MAKE = {"tool_name": "Bash", "tool_input": {"command": "make"}}
NAME = "org.freedesktop.Notifications"


@pytest.fixture
async def desktop(home, monkeypatch):
    """A notification server on a session bus of its own."""
    from dbus_fast.aio import MessageBus

    from tests.support.notification_server import NotificationServer

    command = ["dbus-daemon", "--session", f"--address=unix:path={home}/bus", "--print-address"]
    with subprocess.Popen([*command, "--nofork"], stdout=subprocess.PIPE, text=True) as daemon:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
        bus, server = await MessageBus().connect(), NotificationServer(NAME)
        bus.export("/org/freedesktop/Notifications", server)
        await bus.request_name(NAME)
        yield server
        bus.disconnect()
        daemon.terminate()


@pytest.mark.slow
@pytest.mark.needs("dbus-daemon")
async def test_a_request_shows_as_plain_text_until_it_is_answered(desktop, relay_with):
    relay = relay_with(desktop="true")
    relay.hook("PermissionRequest", cwd="/home/dev/<b>shop", **MAKE)
    await asyncio.to_thread(until, lambda: desktop.shown)
    assert list(desktop.shown.values()) == [("<b>shop needs you", "")]
    relay.hook("SessionEnd", cwd="/home/dev/<b>shop")
    await asyncio.to_thread(until, lambda: not desktop.shown)


@pytest.mark.slow
@pytest.mark.needs("dbus-daemon")
async def test_a_click_goes_to_the_terminal_or_says_why_not(desktop, relay_with):
    relay = relay_with(desktop="true")
    relay.hook("PermissionRequest", **MAKE)
    (id,) = await asyncio.to_thread(until, lambda: list(desktop.shown))
    await asyncio.sleep(0.5)  # a person's reaction
    desktop.ActionInvoked(id, "default")
    titles = await asyncio.to_thread(
        until, lambda: [v[0] for k, v in desktop.shown.items() if k != id]
    )
    assert "terminal" in titles[0].lower() or "process" in titles[0].lower(), titles


@pytest.mark.slow
@pytest.mark.needs("dbus-daemon")
def test_a_desktop_without_the_service_is_named(relay_with):
    relay = relay_with(desktop="true")
    relay.hook("PermissionRequest", **MAKE)
    assert until(relay.problems) == {"desktop": "notices.desktop: no notification service answers"}


@posix_only
@pytest.mark.parametrize("program", ["osascript", "terminal-notifier"])
async def test_on_macos_the_text_is_never_script(home, monkeypatch, program):
    stand_in(
        home, program, "import json; json.dump([sys.argv[1:], sys.stdin.read()], open('got', 'w'))"
    )
    monkeypatch.setenv("PATH", str(home))
    text, session = '-e " & (do shell script "id") needs you', "a; id"
    await MacDesktop().show(Toast(state=State.NEEDS_YOU, text=text, at=0, key="k", session=session))
    arguments, given = json.loads((home / "got").read_text())
    if program == "osascript":
        assert arguments[-2:] == ["text", text] and "shell" not in str(arguments[:-1])
    else:
        assert given == text and shlex.split(arguments[-1])[-3:] == ["go", "--", session]
