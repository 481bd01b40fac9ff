"""The installed plugin under Node, between a stand-in for the app and the real relay."""

import asyncio
import base64
import io
import json
import os
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
from aiohttp import web
from PIL import Image, ImageColor

from sidelight.api import published
from sidelight.api.client import RelayClient
from sidelight.control.enrolment import devices_path
from sidelight.errors import UserError
from sidelight.frontends.streamdeck.faces import COLORS
from sidelight.frontends.streamdeck.protocol import PATH
from sidelight.relay.background import in_background
from sidelight.setup import streamdeck
from sidelight.setup.streamdeck import enrolment
from tests.streamdeck.app import MINI, PLUS, App
from tests.support.answering import NEEDS, asking, turn_on_approvals
from tests.support.commands import posix_only
from tests.support.relay import SIDELIGHT, relay_process, sidelight, until

pytestmark = [pytest.mark.slow, pytest.mark.needs("node", *NEEDS), posix_only]


class RunningApp(App):
    """It starts the plugin as the app does, and answers it over a WebSocket."""

    async def serve(self, stop, ready):
        self._loop, self._registered = asyncio.get_running_loop(), threading.Event()
        server = web.Application()
        server.router.add_get("/", self._talk)
        runner = web.AppRunner(server, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self._port = runner.addresses[0][1]
        ready(None)
        await stop.wait()
        await runner.cleanup()

    @contextmanager
    def running(self, folder):
        self.images.clear()
        info = json.dumps({"devices": [{"id": self.id, **self.info}]})
        script = folder / json.loads((folder / "manifest.json").read_text())["CodePath"]
        plugin = None
        try:
            with in_background(self.serve):
                arguments = f"-port {self._port} -pluginUUID plugin -registerEvent registerPlugin"
                plugin = subprocess.Popen(["node", script, *arguments.split(), "-info", info])
                assert self._registered.wait(30)
                self.say(self.plugged_in())
                self.say(*(self.about("willAppear", key) for key in self.keys + self.dials))
                yield self
            assert plugin.wait(30) == 0  # it does not outlive the app
        finally:
            if plugin:
                plugin.kill()
                plugin.wait()

    def say(self, *messages):
        for message in messages:
            asyncio.run_coroutine_threadsafe(self._socket.send_json(message), self._loop).result()

    def fill(self, key):
        """The name of its commonest colour."""
        if key not in self.images:
            return None
        image = Image.open(io.BytesIO(base64.b64decode(self.images[key].partition(",")[2])))
        _, color = max(image.getcolors())
        return next((name for name, it in COLORS.items() if ImageColor.getrgb(it) == color), None)

    def hold(self, key, has_worked):
        """As a person does, who tries again if the key was not ready."""

        def attempt():
            self.say(self.about("keyDown", key))
            deadline = time.monotonic() + 2.5
            while not (seen := has_worked()) and time.monotonic() < deadline:
                time.sleep(0.03)
            self.say(self.about("keyUp", key))
            return seen

        time.sleep(0.7)  # a look at the key
        until(attempt)

    def hold_green(self):
        key = until(lambda: [key for key in self.keys if self.fill(key) == "done"])[0]
        self.hold(key, lambda: self.fill(key) == "text")  # "Let go"

    async def _talk(self, request):
        self._socket = socket = web.WebSocketResponse()
        await socket.prepare(request)
        assert await socket.receive_json() == {"event": "registerPlugin", "uuid": "plugin"}
        self._registered.set()
        async for frame in socket:
            self.hear(message := frame.json())
            if message == {"event": "getGlobalSettings", "context": "plugin"}:
                await socket.send_json(self.saved())
        return socket


@pytest.fixture
def folder():
    _, folder = streamdeck.places()[-1]
    folder.parents[1].mkdir(parents=True)
    assert sidelight("streamdeck", "install").returncode == 0
    return folder


def shipped(folder, name):
    data = (folder / "images" / f"{name}.png").read_bytes()
    return "data:image/png;base64," + base64.b64encode(data).decode()


def test_it_says_that_the_relay_is_off_and_recovers_when_either_restarts(folder, home, monkeypatch):
    # Too long a path for a socket, so it goes by TCP as on Windows.
    monkeypatch.setenv("SIDELIGHT_HOME", str(home / ("é" * 60)))
    streamdeck.install()
    turn_on_approvals()
    app, off = RunningApp(PLUS), shipped(folder, "off")
    with app.running(folder):
        until(lambda: app.images.get(0) == off and len(app.strip) == 4)
        assert app.images[7] == shipped(folder, "dark")
        assert app.strip["d0"] == shipped(folder, "strip-off")
        app.say(app.about("keyDown", 3), app.about("keyUp", 3))
        until(lambda: {"event": "showAlert", "context": "at 3"} in app.heard)

        with relay_process() as relay:
            relay.hook("UserPromptSubmit", prompt="Go")
            until(lambda: app.images[0] != off and app.strip["d3"] != shipped(folder, "strip-dark"))
            relay.process.kill()  # which leaves its files behind
        until(lambda: app.images[0] == off)

        app.say(app.about("willDisappear", 0))
        until(lambda: app.images[1] == off)
        with relay_process() as relay, asking("make"):
            until(lambda: app.fill(1) == "alert")
            assert app.images[0] == off

    with relay_process() as relay, asking("make"):
        for _ in range(2):
            with app.running(folder):
                until(lambda: app.fill(0) == "alert")
                health = relay.client.get("/v1/health")["streamdeck"]
                assert health["decks"] == [{"model": "Plus", "keys": 12, "can_answer": False}]
            until(lambda: not relay.client.get("/v1/health")["streamdeck"]["plugins"])


def test_a_relay_that_hangs_counts_as_off_and_odd_messages_do_no_harm(folder):
    turn_on_approvals()
    app, off = RunningApp(MINI), shipped(folder, "off")
    with relay_process() as relay, app.running(folder):
        until(lambda: app.images.get(0) not in (None, off))
        app.say(None, [], {"event": 7}, {"event": "keyDown", "payload": 1}, {"event": "willAppear"})
        app.say({"event": "titleParametersDidChange", "payload": {"title": "é" * 70_000}})
        with asking("make"):
            until(lambda: app.fill(0) == "alert")
            assert not any(it.get("payload") == {"image": off} for it in app.heard)
            relay.process.send_signal(signal.SIGSTOP)
            try:
                until(lambda: app.images[0] == off)
            finally:
                relay.process.send_signal(signal.SIGCONT)
            until(lambda: app.fill(0) == "alert")


def test_an_enrolled_deck_allows_a_request_after_both_have_restarted(folder):
    app = RunningApp(MINI)
    with relay_process() as relay, app.running(folder):
        until(lambda: app.images.get(5) not in (None, shipped(folder, "dark")))
        refused = sidelight("streamdeck", "enrol", input="y\n")
        assert refused.returncode == 1 and "a person at a terminal" in refused.stderr
        keyboard, terminal = os.openpty()
        with subprocess.Popen([*SIDELIGHT, "streamdeck", "enrol"], stdin=terminal) as command:
            try:
                os.write(keyboard, b"y\n")
                app.hold_green()
                assert command.wait(30) == 0
            finally:
                command.kill()
                os.close(keyboard), os.close(terminal)
        secret = until(lambda: app.settings.get("secrets"))[app.id]
        assert secret not in devices_path().read_text()

    with relay_process() as relay, app.running(folder):
        until(lambda: "Mini: 6 keys in view; can answer" in sidelight("doctor").stdout)
        with asking("make test") as hook:
            until(lambda: app.fill(0) == "alert")
            app.hold(0, lambda: app.fill(0) != "alert")
            app.hold_green()
            assert hook.verdict() == "allow"
        assert "Forgot My Mini" in sidelight("streamdeck", "forget").stdout
        until(lambda: not relay.client.get("/v1/health")["streamdeck"]["decks"][0]["can_answer"])


def test_its_token_opens_only_its_own_routes_and_no_other_token_opens_them():
    with relay_process() as relay:
        assert "streamdeck" not in relay.client.get("/v1/health")["front_ends"]
        own, invite = enrolment.connect(), f"{PATH}/invitations"
        hook_token = json.loads(published.hook_json("claude").read_text())["token"]
        for token in (relay.client.token, hook_token):
            for path in (PATH, invite):
                with pytest.raises(UserError, match="token"):
                    RelayClient(own.url, token, None).get(path)
        with pytest.raises(UserError, match="token"):
            own.get("/v1/state")
        with pytest.raises(UserError, match="No Stream Deck"):
            own.post(invite, {"secret": "s" * 32})
