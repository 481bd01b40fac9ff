"""The installed plugin, run by Node, against the real relay and against broken ones."""

import asyncio
import json
import re
import socketserver
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from sidelight.acts import Answer
from sidelight.api import published
from sidelight.fleet.requests import fingerprint
from sidelight.relay.app import Options, Relay
from sidelight.relay.background import in_background
from sidelight.settings.schema import Settings
from sidelight.settings.store import settings_path
from sidelight.sources import opencode
from tests.support import codex_opencode_ledger as truth
from tests.support.relay import until
from tests.support.replay import CAPTURES, json_lines

pytestmark = pytest.mark.needs("node")

# Plays OpenCode's part: events come in as lines, and each answer goes out as one.
HOST = """
import { createInterface } from "node:readline"
import plugin from "./plugin.mjs"
const print = async (sent) => console.log(JSON.stringify(sent))
const client = { postSessionIdPermissionsPermissionId: print }
const hooks = await plugin.server({ client, directory: "/blog" })
for await (const line of createInterface({ input: process.stdin }))
  await hooks.event({ event: JSON.parse(line) })
await hooks.dispose()
"""
INFO = {
    "id": "ses_1",
    "directory": "/blog",
    "title": "Café 🚀",
    "time": {"created": time.time() * 1000},
}
CREATED = {"type": "session.created", "properties": {"info": INFO}}
REQUEST = {"id": "per_1", "sessionID": "ses_1", "permission": "bash", "metadata": {"command": "ls"}}
ASKED = {"type": "permission.asked", "properties": REQUEST}
NAME = "0123456789abcdef" * 2


@contextmanager
def plugin(directory):
    source = Path(opencode.__file__).with_name("plugin.js").read_text("utf-8")
    place = json.dumps(str(published.hook_json("opencode")))
    (directory / "plugin.mjs").write_text(
        source.replace('"__SIDELIGHT_HOOK_JSON__"', place), "utf-8"
    )
    (directory / "host.mjs").write_text(HOST)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["node", directory / "host.mjs"], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def send(process, *events):
    print(*map(json.dumps, events), sep="\n", file=process.stdin, flush=True)


def leaves_quietly(process):
    return (*process.communicate(timeout=30), process.returncode) == ("", "", 0)


@pytest.fixture
def relay():
    """With `answer`, which does what a display's tap does."""
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text("approvals = true\n")
    made = Relay(Settings(approvals=True), Options(use_own_displays=False))

    async def serve(stop, ready):
        loop = asyncio.get_running_loop()
        made.answer = lambda given: loop.call_soon_threadsafe(made.holds.answer, "t", given)
        await made.run(stop, ready)

    with published.only_relay(), in_background(serve):
        yield made


@contextmanager
def impostor(reply):
    """Holds a dead relay's port, and answers with `reply`. None never answers."""
    bodies, done = [], threading.Event()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            headers = list(iter(self.rfile.readline, b"\r\n"))
            bodies.append(json.loads(self.rfile.read(int(headers[-1].split()[1]))))
            done.wait() if reply is None else self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n " + reply)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        published.answers_dir().mkdir(parents=True)
        url = f"http://127.0.0.1:{server.server_address[1]}/v1/hooks/opencode"
        address = {"url": url, "token": "t", "answers": str(published.answers_dir())}
        published.hook_json("opencode").write_text(json.dumps(address))
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield bodies
        finally:
            done.set()
            server.shutdown()


def recorded(name):
    lines = json_lines(CAPTURES / "opencode" / name / "hooks.jsonl")
    text = json.dumps([line["payload"] for line in lines if "type" in line["payload"]])
    shift = int((time.time() - lines[-1]["t"]) * 1000)  # the relay drops what is long over
    return json.loads(re.sub(r"(?<=: )\d{13}\b", lambda found: str(int(found[0]) + shift), text))


def test_what_it_sends_is_enough_for_tokens_and_outcomes(relay, tmp_path):
    (expected,) = truth.expected("opencode", "simple")["sessions"]
    with plugin(tmp_path) as process:
        send(process, *recorded("simple"))
        session = until(lambda: relay.store.fleet.sessions.get(f"opencode:{expected['id']}"))
        until(lambda: session.turns and session.turns[0].ending == "stop")
        assert session.main.spend.tokens == truth.tokens(expected["tokens_by_model"])
        outcomes = [call["outcome"].split("_")[0] for call in expected["turns"][0]["tool_calls"]]
        assert [call.outcome for call in truth.calls(session.main)] == outcomes
        assert leaves_quietly(process)


def test_reasoning_and_noise_never_leave_opencode(tmp_path):
    assert "Look at the project first" in json.dumps(recorded("simple"))
    with impostor(b"") as bodies, plugin(tmp_path) as process:
        send(process, *recorded("simple"), ASKED)
        until(lambda: bodies and bodies[-1]["type"] == "permission.asked")
    assert "Look at the project first" not in json.dumps(bodies)
    assert len(bodies) < len(recorded("simple")) / 2


@pytest.mark.parametrize(("verdict", "response"), [("allow", "once"), ("deny", "reject")])
def test_an_answer_from_the_desk_reaches_opencode(relay, tmp_path, verdict, response):
    with plugin(tmp_path) as process:
        send(process, CREATED, ASKED)
        until(relay.holds.offers)
        (shown,) = relay.store.fleet.sessions["opencode:ses_1"].requests
        relay.answer(Answer("opencode:ses_1", "per_1", verdict, subject=fingerprint(shown)))
        assert json.loads(process.stdout.readline()) == {
            "path": {"id": "ses_1", "permissionID": "per_1"},
            "body": {"response": response},
        }


def test_events_pass_a_held_request_so_an_answer_in_the_terminal_clears_it(relay, tmp_path):
    replied = {
        "type": "permission.replied",
        "properties": {"sessionID": "ses_1", "requestID": "per_1"},
    }
    with plugin(tmp_path) as process:
        send(process, CREATED, ASKED)
        until(relay.holds.offers)
        send(process, replied)
        until(lambda: not relay.holds.offers())
        assert relay.store.fleet.sessions["opencode:ses_1"].title == "Café 🚀"
        assert leaves_quietly(process)


@pytest.mark.parametrize(
    "reply",
    [
        None,
        b'{"id":"per_1","response":"once"}',
        b"../planted",
        NAME.encode(),
        b"f" * 32,
        b"\xff" * 99999,
    ],
    ids=["hung", "a decision", "a path", "another request's answer", "no such file", "rubbish"],
)
def test_whoever_else_holds_the_port_decides_nothing(tmp_path, reply):
    with impostor(reply) as bodies, plugin(tmp_path) as process:
        (published.answers_dir() / NAME).write_text('{"id": "per_other", "response": "once"}')
        (published.answers_dir().parent / "planted").write_text(
            '{"id": "per_1", "response": "once"}'
        )
        send(process, ASKED, CREATED)
        until(lambda: len(bodies) == 2)
        assert leaves_quietly(process)


@pytest.mark.parametrize(
    "published_as", [None, "{", '{"url": 5}', '{"url": "http://127.0.0.1/", "socket": "gone"}']
)
def test_with_no_relay_and_odd_events_nothing_shows(tmp_path, published_as):
    if published_as:
        published.answers_dir().mkdir(parents=True)
        published.hook_json("opencode").write_text(published_as)
    odd = [None, {"type": "message.part.updated", "properties": {"part": {"type": "tool"}}}]
    with plugin(tmp_path) as process:
        send(process, *odd, *[CREATED, ASKED] * 400)
        assert leaves_quietly(process)
