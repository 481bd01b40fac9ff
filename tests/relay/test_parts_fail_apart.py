"""One slow or broken part holds up no other, and the user is told of it."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import nullcontext
from pathlib import Path

import psutil
import pytest
from aiohttp import web

from sidelight.acts import SessionAction
from sidelight.api import published
from sidelight.api.client import RelayClient, find_relay, post_hook
from sidelight.cli import status_source
from sidelight.errors import UserError
from sidelight.frontends.base import FrontEnd
from sidelight.frontends.registry import Entry
from sidelight.live import file_watch, reader, watcher
from sidelight.relay import front_ends, supervisor
from sidelight.remote.command import running
from sidelight.settings.store import update_settings
from tests.relay.test_files import writer
from tests.sources.test_opencode_pitfalls import OpenCode
from tests.support.codex_thread import Thread
from tests.support.commands import posix_only
from tests.support.in_process import relay_here, soon
from tests.support.named_process import linux_only, running_as
from tests.support.relay import relay_process, until
from tests.support.replay import Player


def states(relay):
    return {session.id: session.state for session in relay.store.fleet.sessions.values()}


async def hook(client, event, session, **fields):
    body = {"hook_event_name": event, "session_id": session, "cwd": "/home/dev/shop", **fields}
    await asyncio.to_thread(post_hook, client, json.dumps(body).encode())


async def get(path, relay=None):
    return await asyncio.to_thread((relay or find_relay()).get, path)


@pytest.mark.slow
async def test_a_dead_mount_stalls_only_its_own_client_and_is_named(home, monkeypatch):
    monkeypatch.setattr(reader, "_STUCK_SECONDS", 0.2)
    monkeypatch.setattr(watcher, "_ROOTS_PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(watcher, "_TICK_SECONDS", 0.05)
    back, stat = threading.Event(), os.stat

    def hanging_stat(path, **options):
        if ".codex" in str(path):
            back.wait()
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", hanging_stat)
    try:
        async with relay_here() as relay:
            await hook("claude", "UserPromptSubmit", "a", prompt="Go")
            await soon(lambda: relay.store.warnings)
            state = await get("/v1/state")
            assert [session["id"] for session in state["sessions"]] == ["a"]
            assert state["warnings"] == ["Codex's folder does not answer"]
            back.set()
            await soon(lambda: not relay.store.snapshot().warning)
    finally:
        back.set()


async def test_a_front_end_starts_on_its_own_route_and_restarts_alone(monkeypatch):
    runs = []

    class Flaky(FrontEnd):
        def __init__(self, services):
            pass

        async def run(self):
            runs.append(len(runs))
            if len(runs) < 3:
                raise ValueError("a fault")
            await asyncio.Future()

        def routes(self):
            async def echo(request):
                return web.json_response(request.match_info["word"])

            return [web.get("/v1/keys/{word}", echo)]

    entry = Entry("keys", lambda: Flaky, lambda *_: False, ("/v1/keys",), has_own_token=True)
    monkeypatch.setattr(front_ends, "FRONT_ENDS", [entry])
    monkeypatch.setattr(supervisor, "FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(supervisor, "_HEALTHY_SECONDS", 0.2)
    async with relay_here() as relay:
        own = json.loads((published.control_file().parent / "keys.json").read_text())
        keys = RelayClient(own["url"], own["token"], own["socket"])
        for path, client in (("/v1/keys/a", find_relay()), ("/v1/state", keys)):
            with pytest.raises(UserError, match="token"):
                await get(path, client)
        assert runs == []
        seen = set()
        with relay.store.watching(lambda: seen.update(relay.store.warnings)):
            assert await get("/v1/keys/a", keys) == "a"
            await soon(lambda: len(runs) == 3 and not relay.store.warnings)
        assert (seen, (await get("/v1/health"))["faults"]) == ({"The keys part has stopped"}, 2)


@pytest.mark.slow
def test_no_front_end_is_imported_until_it_is_needed():
    script = """
import asyncio, sys
from tests.support.in_process import relay_here
async def main():
    async with relay_here():
        unused = ("serial", "sidelight.frontends.board")
        print([name for name in sys.modules if name.startswith(unused)])
asyncio.run(main())
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout == "[]\n"


@pytest.mark.slow
async def test_a_new_price_or_folder_keeps_a_waiting_request(home):
    async with relay_here() as relay:
        await hook(
            "codex", "PermissionRequest", "a", tool_name="Bash", tool_input={"command": "ls"}
        )
        update_settings({("prices", "mine"): {"input": 1, "output": 2}})
        update_settings({("clients", "codex", "dirs"): [str(home / ".codex"), str(home / "work")]})
        await relay.store.reload_settings()
        await soon(lambda: len(relay.watcher.readers["codex"].dirs) == 2)
        assert states(relay) == {"a": "needs_you"}


async def test_limits_and_marks_outlive_a_restart():
    limits = {"five_hour": {"used_percentage": 40, "resets_at": time.time() + 900}}
    async with relay_here() as relay:
        await hook("claude", "UserPromptSubmit", "a", prompt="Go")
        await hook("claude", None, "a", rate_limits=limits)
        await relay.actions.perform(SessionAction("mute", "claude:a"))
    assert status_source.fetch_state(False)["limits"][0]["used_percent"] == 40
    async with relay_here() as relay:
        await hook("claude", "UserPromptSubmit", "a", prompt="Go")
        assert relay.store.fleet.limits[0].used_percent == 40
        assert relay.store.fleet.sessions["claude:a"].muted


@linux_only
async def test_a_folder_that_is_made_again_with_its_old_inode_is_watched(home, monkeypatch):
    monkeypatch.setattr(reader, "POLL_SECONDS", 3600)
    (projects := home / ".claude" / "projects").mkdir(parents=True)
    async with relay_here() as relay:
        claude = relay.watcher.readers["claude"]
        sweeps = claude.sweeps
        projects.rmdir()
        projects.mkdir()
        await soon(lambda: claude.sweeps > sweeps)
        writer(home / ".claude").user("Go")
        await soon(lambda: states(relay) == {"s1": "working"}, 20)


@pytest.fixture
def unwatched(monkeypatch):
    """As on a network drive: no watch event comes, and no modification time moves."""

    class SilentWatch:
        def watch(self, debounce, step, timeout, stop):
            stop.wait()
            return "stop"

    monkeypatch.setattr(file_watch, "RustNotify", lambda *_: nullcontext(SilentWatch()))

    async def change(relay, write, *paths):
        await soon(lambda: list(states(relay).values()) == ["working"])
        before = {path: path.stat() for path in paths}
        write()
        for path, status in before.items():
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        await soon(lambda: list(states(relay).values()) == ["done"], 20)  # far short of a sweep

    assert reader.POLL_SECONDS <= 1
    return change


async def test_claude_code_is_followed_without_the_watcher(home, unwatched):
    story = writer(home / ".claude")
    story.user("Go")
    story.register(None)
    async with relay_here() as relay:
        await unwatched(relay, story.finish, story.transcript)


@pytest.mark.slow
@linux_only
async def test_codex_is_followed_without_the_watcher(home, unwatched):
    play = Player(None, home / ".codex")
    play.now = time.time() - 5
    thread = Thread(play, live=False)
    thread.prompt()
    with running_as("codex", thread.path, home):
        async with relay_here() as relay:
            await unwatched(
                relay, lambda: thread.event("task_complete", turn_id=thread.turn), thread.path
            )


@pytest.mark.slow
async def test_opencode_is_followed_without_the_watcher(home, unwatched):
    client = OpenCode(home / ".local" / "share" / "opencode", hooks=False)
    reply = client.prompt()
    try:
        async with relay_here() as relay:
            files = client.database.path.parent.glob("opencode.db*")
            await unwatched(relay, lambda: client.complete(reply), *files)
    finally:
        client.database.connection.close()


@linux_only
@pytest.mark.slow
def test_a_home_whose_name_is_not_utf8(home, monkeypatch):
    (odd := home / os.fsdecode(b"caf\xe9")).mkdir()
    for name, below in {"HOME": "", "CLAUDE_CONFIG_DIR": ".claude", "SIDELIGHT_HOME": "s"}.items():
        monkeypatch.setenv(name, str(odd / below))
    writer(odd / ".claude").user("Go")
    with relay_process() as relay:
        relay.hook("UserPromptSubmit", "s2", prompt="Go")
        writer(odd / ".claude", "s3").user("Go")
        until(lambda: relay.states() == dict.fromkeys(("s1", "s2", "s3"), "working"))
        assert relay.client.get("/v1/health")["faults"] == 0


@posix_only
@pytest.mark.slow
def test_status_names_a_relay_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(status_source, "_PATIENCE_SECONDS", 0.2)
    with relay_process() as relay:
        relay.process.send_signal(signal.SIGSTOP)
        try:
            assert "relay does not answer" in status_source.fetch_state(False)["warnings"][0]
        finally:
            relay.process.send_signal(signal.SIGCONT)


async def test_a_fleet_that_is_half_read_says_so(monkeypatch):
    monkeypatch.setattr("sidelight.api.state_routes._LOADING_SECONDS", 0)
    async with relay_here() as relay:
        assert not (await get("/v1/state"))["loading"]
        relay.store.loading, relay.watcher.readers["claude"].sweeps = True, 0
        assert (await get("/v1/state"))["loading"]


@posix_only
async def test_a_feeds_children_end_with_it(home):
    pid_file = Path(home, "pid")
    async with running(["sh", "-c", f"sleep 60 & echo $! > {pid_file}; cat"], print):
        child = psutil.Process(int(await soon(lambda: pid_file.exists() and pid_file.read_text())))

    def has_ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    await soon(has_ended, 20)
