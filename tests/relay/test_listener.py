import json
import socket
import sys
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest

from sidelight.api import published
from sidelight.api.listener import LARGEST_BODY
from sidelight.paths import run_dir
from tests.support.relay import relay_process, sidelight

pytestmark = pytest.mark.slow

PROMPT = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": "Go"})
HOOKS = "/v1/hooks/claude"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and file modes")


@pytest.fixture
def relay():
    with relay_process("--listen", "0") as relay:
        yield relay


def token(path):
    return {"Authorization": f"Bearer {json.loads(path.read_bytes())['token']}"}


def status(relay, path, headers, body=None):
    with closing(HTTPConnection("127.0.0.1", relay.port, timeout=20)) as http:
        http.request("GET" if body is None else "POST", path, body, headers)
        return http.getresponse().status


def test_it_is_local_and_each_token_opens_only_its_own_routes(relay):
    sockets = psutil.Process(relay.process.pid).net_connections("inet")
    assert {each.laddr.ip for each in sockets} <= {"127.0.0.1"}
    hook, control = token(published.hook_json("claude")), token(published.control_file())
    for headers in ({}, {"Authorization": "Bearer é"}, control):
        assert status(relay, HOOKS, headers, PROMPT) == 401
    for path in ("/v1/state", "/v1/events", "/v1/health", "/v1/hooks/../state"):
        assert status(relay, path, hook) in (401, 404)
    for path in ("/v1/simulators", "/v1/loans"):
        assert status(relay, path, hook, '{"port": "/dev/pts/999"}') == 401
    for browser in ({"Origin": "null"}, {"Sec-Fetch-Site": "none"}, {"Host": "page.example"}):
        assert status(relay, HOOKS, hook | browser, PROMPT) == 403
        assert status(relay, "/v1/state", control | browser) == 403
    assert relay.states() == {}
    assert status(relay, HOOKS, hook, PROMPT) == 204
    assert relay.states() == {"s1": "working"}


def test_bad_events_are_refused_and_the_relay_goes_on(relay):
    hook = token(published.hook_json("claude"))
    for body in (b"", b"{", b"[]", b"\xff", b'{"session_id": 7}', b"[" * 200_000):
        for client in ("claude", "codex", "opencode"):
            assert status(relay, f"/v1/hooks/{client}", hook, body) == 400
    assert status(relay, HOOKS, hook, b" " * (LARGEST_BODY + 1)) == 413
    assert status(relay, "/v1/hooks/other", hook, PROMPT) == 404
    assert status(relay, HOOKS, hook, PROMPT) == 204
    assert relay.client.get("/v1/health")["sources"]["claude"]["refused_hooks"] == 7


def test_the_event_stream_gives_the_same_json_as_it_changes(relay):
    with closing(relay.client.stream("/v1/events")) as events:
        assert next(events)["sessions"] == []
        relay.hook("UserPromptSubmit", prompt="Go")
        assert next(events)["sessions"] == relay.client.get("/v1/state")["sessions"] != []


def test_a_second_relay_is_a_clear_error_and_leaves_the_first_alone(relay):
    second = sidelight("run")
    assert (second.returncode, "already running" in second.stderr) == (1, True)
    relay.hook("UserPromptSubmit", prompt="Go")
    assert relay.states() == {"s1": "working"}


def test_a_taken_port_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        refused = sidelight("run", "--listen", port)
    assert (refused.returncode, f"Port {port} is taken" in refused.stderr) == (1, True)


@posix_only
def test_published_files_are_private_and_go_with_the_relay(relay):
    for path in (run_dir(), published.hook_file("claude"), published.control_file()):
        assert path.stat().st_mode & 0o077 == 0
    relay.process.terminate()
    assert relay.process.wait(20) == 0
    assert sorted(path.name for path in run_dir().iterdir()) == ["answers", "relay.lock"]


def test_a_killed_relays_files_mislead_nobody(relay):
    relay.process.kill()
    relay.process.wait()
    assert json.loads(sidelight("status", "--json").stdout)["sessions"] == []
    with relay_process() as again:
        assert again.states() == {}


@pytest.mark.parametrize("path", ["/v1/simulators", "/v1/loans", "/v1/updates"])
def test_a_bad_body_gets_a_refusal_from_every_route(relay, path):
    control = token(published.control_file())
    for body in (b"{", b'{"port": "\xff", "display": "\xff"}', b'{"x":' + b"[" * 200_000):
        assert status(relay, path, control, body) == 400


def test_where_no_socket_can_be_made_the_port_serves():
    (run_dir() / "relay.sock").mkdir(parents=True)
    with relay_process() as relay:
        relay.hook("UserPromptSubmit", prompt="Go")
        assert relay.states() == {"s1": "working"}
        assert "unix-socket" not in published.hook_file("claude").read_text("utf-8")
