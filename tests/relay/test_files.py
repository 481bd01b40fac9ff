"""The relay with no hooks, following the clients' files."""

import asyncio
import json
import os
import platform
import shutil
import time
from pathlib import Path

import pytest

from sidelight.live import reader
from sidelight.settings.store import settings_path, update_settings
from tests.support.claude_session import Story
from tests.support.codex_thread import Thread
from tests.support.in_process import relay_here
from tests.support.named_process import linux_only, running_as, tell
from tests.support.relay import relay_process, until
from tests.support.replay import Player


def writer(directory, id="s1"):
    story = Story(directory, id=id)
    story.play.now = time.time() - 30
    return story


@pytest.mark.slow
def test_a_config_directory_that_appears_later_or_is_made_anew_is_followed(home):
    with relay_process() as relay:
        assert relay.states() == {}
        story = writer(home / ".claude")
        story.user("Fix the cart")
        until(lambda: relay.states() == {"s1": "working"})
        story.finish()
        until(lambda: relay.states() == {"s1": "done"})
        # Windows refuses while the relay reads a file in it.
        until(lambda: shutil.rmtree(home / ".claude", True) or not (home / ".claude").exists())
        writer(home / ".claude", "s2").user("Again")
        until(lambda: relay.states().get("s2") == "working")


@pytest.mark.slow
def test_broken_settings_are_left_alone_and_a_new_directory_is_taken_up(home):
    writer(home / "work").user("Fix the cart")
    with relay_process() as relay:
        settings_path().write_text("approvals = [")
        assert "settings.toml" in until(lambda: relay.client.get("/v1/health")["settings_problem"])
        assert settings_path().read_text() == "approvals = ["
        settings_path().unlink()
        update_settings({("clients", "claude", "dirs"): [str(home / "work")]})
        until(lambda: relay.states() == {"s1": "working"})


@linux_only
def test_a_yes_in_codex_does_not_wait_for_the_slow_poll(home, monkeypatch):
    monkeypatch.setattr(reader, "POLL_SECONDS", 3600)
    (home / "elsewhere").mkdir()
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex" / "sessions").symlink_to(home / "elsewhere")
    play = Player(None, home / ".codex")
    play.now = time.time() - 2
    thread = Thread(play, live=False)
    thread.prompt()
    asked = {"session_id": thread.id, "hook_event_name": "PermissionRequest", "tool_name": "Bash"}
    body = json.dumps(asked | {"tool_input": {"command": "sleep 60"}}).encode()

    async def states(codex):
        async with relay_here() as relay:
            reader = relay.watcher.readers["codex"]
            await reader.hook(body)
            (session,) = relay.store.fleet.sessions.values()
            before = session.state
            tell(codex, "sleep 60")
            await relay.store.until(lambda: session.state != before)
            return before, session.state

    with running_as("codex", thread.path, home) as codex:
        assert asyncio.run(asyncio.wait_for(states(codex), 30)) == ("needs_you", "working")


@linux_only
def test_in_wsl_its_own_files_are_watched_and_not_polled(home, monkeypatch):
    wsl = platform.uname()._replace(release="6.6.87.2-microsoft-standard-WSL2")
    monkeypatch.setattr(platform, "uname", lambda: wsl)
    writer(home / ".claude").user("Fix the cart")

    def watches():
        return sum("inotify" in os.path.realpath(each) for each in Path("/proc/self/fd").iterdir())

    async def added():
        before = watches()
        async with relay_here():
            return watches() - before

    assert asyncio.run(added()) == 1
