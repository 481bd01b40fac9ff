"""The installed plugin, run by Node, against the real relay and against broken ones."""

import json
import socketserver
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from sidelight.acts import Grant
from sidelight.api import published
from sidelight.errors import UserError
from sidelight.sources.opencode import steering
from tests.support import codex_opencode_ledger as truth
from tests.support.opencode_plugin import answering, plugin, recorded
from tests.support.relay import until

pytestmark = pytest.mark.needs("node")

NAME = "0123456789abcdef" * 2
DENIED = "The user denied this in Sidelight."
BEGAN = int(time.time() * 1000)
INFO = {"id": "ses_1", "directory": "/blog", "title": "Café 🚀", "time": {"created": BEGAN}}


def v1(type, **properties):
    return {"type": type, "properties": {"sessionID": "ses_1", **properties}}


def v2(type, **data):
    location, now = {"directory": "/home/sam/blog"}, time.time() * 1000
    data = {"sessionID": "ses_1", "location": location, **data}
    return {"type": type, "created": now, "location": location, "data": data}


CREATED = v1("session.created", info=INFO)
ASKED = v1(
    "permission.asked", id="per_1", permission="bash", metadata={"command": "ls"}, always=["ls *"]
)


def asked_in_2():
    request = {"id": "per_1", "action": "shell", "resources": ["ls"], "save": ["ls *", "cd *"]}
    return v2("session.created"), v2("permission.asked", **request)


@pytest.fixture
def relay():
    with answering() as made:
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


@pytest.mark.parametrize(("version", "captures"), [(1, "opencode"), (2, "opencode2")])
def test_what_it_sends_is_enough_for_tokens_and_outcomes(relay, tmp_path, version, captures):
    (expected,) = truth.expected(captures, "simple")["sessions"]
    with plugin(tmp_path, version) as opencode:
        opencode.send(*recorded(captures, "simple"))
        session = relay.session(expected["id"])
        until(lambda: session.turns and session.turns[0].ending == "stop")
        assert session.main.spend.tokens == truth.tokens(expected["tokens_by_model"])
        outcomes = [call["outcome"].split("_")[0] for call in expected["turns"][0]["tool_calls"]]
        assert [call.outcome for call in truth.calls(session.main)] == outcomes
        assert opencode.leaves_quietly()


@pytest.mark.parametrize(("version", "captures"), [(1, "opencode"), (2, "opencode2")])
def test_reasoning_noise_and_other_projects_events_are_not_sent(tmp_path, version, captures):
    events = recorded(captures, "simple")
    assert "Look at the project first" in json.dumps(events)
    with impostor(b"") as bodies, plugin(tmp_path, version) as opencode:
        opencode.send(*events, *([ASKED] if version == 1 else asked_in_2()))
        until(lambda: any(body["type"] == "permission.asked" for body in bodies))
    assert "Look at the project first" not in json.dumps(bodies)
    assert len(bodies) < len(events) / 2
    assert "/shop" not in {body["directory"] for body in bodies}


def test_version_1_is_told_each_kind_of_answer(relay, tmp_path):
    path = {"id": "ses_1", "permissionID": "per_1"}
    with plugin(tmp_path) as opencode:
        opencode.send(CREATED, ASKED)
        offer = relay.answer("allow")
        assert opencode.call() == ("respond", {"path": path, "body": {"response": "once"}})
        assert offer.extras.grants == (Grant("rule", "bash: ls *", "process"),)
        opencode.send(v1(ASKED["type"], **ASKED["properties"] | {"id": "per_2"}))
        relay.answer("allow", always=True)
        assert opencode.call()[1]["body"] == {"response": "always"}
        opencode.send(v1(ASKED["type"], **ASKED["properties"] | {"id": "per_3"}))
        relay.answer("deny", reason="Use find", stop=True)
        _, sent = opencode.call()
        assert sent["url"] == "/permission/per_3/reply"
        assert sent["body"] == {"reply": "reject", "message": f"{DENIED} They said: Use find"}
        assert opencode.call() == ("abort", {"path": {"id": "ses_1"}, "throwOnError": True})
        opencode.send(v1(ASKED["type"], **ASKED["properties"] | {"id": "per_4"}))
        relay.answer("deny", stop=True)
        assert opencode.call()[1]["body"] == {"response": "reject"}  # which ends the turn
        assert opencode.leaves_quietly()


def test_questions_take_options_and_the_users_own_words(relay, tmp_path):
    options = [{"label": "Blue"}, {"label": "Red"}]
    several = {"question": "Which?", "options": options, "multiple": True}
    with plugin(tmp_path) as opencode:
        questions = [several, {"question": "Name?", "options": []}]
        opencode.send(CREATED, v1("question.asked", id="que_1", questions=questions))
        relay.answer("allow", choices=((1, 0), ()), texts=("Green", "Sam"))
        _, sent = opencode.call()
        assert sent["url"] == "/question/que_1/reply"
        assert sent["body"] == {"answers": [["Red", "Blue", "Green"], ["Sam"]]}


@pytest.mark.parametrize(
    ("answer", "sent"),
    [
        ({"verdict": "allow"}, {"decision": "once"}),
        ({"verdict": "allow", "always": True}, {"decision": "always"}),
        ({"verdict": "deny"}, {"decision": "reject", "message": DENIED}),
    ],
)
def test_version_2_is_told_an_answer_once(relay, tmp_path, answer, sent):
    with plugin(tmp_path, 2) as opencode:
        opencode.send(*asked_in_2())
        offer = relay.answer(**answer)
        assert opencode.call() == ("reply", {"sessionID": "ses_1", "requestID": "per_1", **sent})
        assert offer.extras.grants == (Grant("rule", "shell: ls *\nshell: cd *", "project"),)
        assert opencode.leaves_quietly()


def test_an_answer_in_the_terminal_clears_a_held_request(relay, tmp_path):
    with plugin(tmp_path) as opencode:
        opencode.send(CREATED, ASKED)
        until(relay.offers)
        opencode.send(v1("permission.replied", requestID="per_1"))
        until(lambda: not relay.offers())
        assert relay.session("ses_1").title == "Café 🚀"
        assert opencode.leaves_quietly()


@pytest.mark.slow
def test_a_relay_that_starts_later_is_told_of_an_open_request(tmp_path):
    with plugin(tmp_path, 2) as opencode:
        with answering() as first:
            opencode.send(*asked_in_2())
            until(first.offers)
        with answering() as second:
            second.answer("allow")
            assert opencode.call()[1]["decision"] == "once"


def test_a_prompt_keeps_the_sessions_agent_and_model(relay, tmp_path):
    chosen = {"agent": "plan", "model": {"providerID": "mock", "modelID": "big"}}
    message = {"id": "msg_1", "sessionID": "ses_1", "role": "user", "time": {"created": BEGAN}}
    with plugin(tmp_path) as opencode:
        opencode.send(CREATED, v1("message.updated", info=message | chosen))
        relay.run(relay.steerer().prompt(relay.session("ses_1"), "Go on"))
        _, sent = opencode.call()
        assert sent["body"] == chosen | {"parts": [{"type": "text", "text": "Go on"}]}


@pytest.mark.slow
def test_each_order_is_carried_out_once_or_its_failure_is_told(relay, tmp_path, monkeypatch):
    with plugin(tmp_path, 2) as opencode:
        opencode.send(v2("session.created"))
        session, steerer = relay.session("ses_1"), relay.steerer()
        relay.run(steerer.stop(session))
        assert opencode.call() == ("interrupt", {"sessionID": "ses_1"})
        with pytest.raises(UserError, match="No such model"):
            relay.run(steerer.prompt(session, "refuse"))
        assert opencode.leaves_quietly()
    monkeypatch.setattr(steering, "WAIT_SECONDS", 0.1)
    with pytest.raises(UserError, match="did not confirm"):
        relay.run(steerer.prompt(session, "Go on"))
    assert list(published.answers_dir().iterdir()) == []


@pytest.mark.parametrize(
    "change", [{"expires": 0}, {"sessionID": "ses_other"}], ids=["late", "another session's"]
)
def test_an_order_that_is_stale_or_misdirected_does_nothing(tmp_path, change):
    order = {"act": "stop", "sessionID": "ses_1", "expires": BEGAN * 2} | change
    with impostor(b"") as bodies, plugin(tmp_path) as opencode:
        opencode.send(CREATED)
        path = published.answers_dir() / f"order-{until(lambda: bodies)[0]['plugin']}-1"
        (tmp_path / "order").write_text(json.dumps(order))
        (tmp_path / "order").replace(path)
        until(path.with_suffix(".result").exists)
        assert opencode.leaves_quietly()


@pytest.mark.parametrize(("version", "kind"), [("1.3.2", "function"), ("1.19.5", "object")])
def test_versions_that_call_every_export_get_a_function(tmp_path, version, kind):
    """Each of OpenCode's builds names its version among its runtime's flags."""
    script = (
        f"process.execArgv.push('--user-agent=opencode/{version}');"
        "import('./plugin.mjs').then((all) => console.log(Object.values(all).map((v) => typeof v)))"
    )
    with plugin(tmp_path):
        assert subprocess.check_output(["node", "-e", script], cwd=tmp_path).split()[1] == (
            f"'{kind}'".encode()
        )


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(None, marks=pytest.mark.slow),
        b'{"id":"per_1","response":"once"}',
        b"../planted",
        NAME.encode(),
        b"f" * 32,
        b"\xff" * 99999,
    ],
    ids=["hung", "a decision", "a path", "another request's answer", "no such file", "rubbish"],
)
def test_whoever_else_holds_the_port_decides_nothing(tmp_path, reply):
    with impostor(reply) as bodies, plugin(tmp_path) as opencode:
        (published.answers_dir() / NAME).write_text('{"id": "per_other", "response": "once"}')
        (published.answers_dir().parent / "planted").write_text(
            '{"id": "per_1", "response": "once"}'
        )
        opencode.send(ASKED, CREATED)
        until(lambda: len(bodies) >= 2)
        assert opencode.leaves_quietly()


@pytest.mark.parametrize(
    "published_as", [None, "{", '{"url": 5}', '{"url": "http://127.0.0.1/", "socket": "gone"}']
)
def test_with_no_relay_and_odd_events_nothing_shows(tmp_path, published_as):
    if published_as:
        published.answers_dir().mkdir(parents=True)
        published.hook_json("opencode").write_text(published_as)
    odd = [None, {"type": "message.part.updated", "properties": {"part": {"type": "tool"}}}]
    with plugin(tmp_path) as opencode:
        opencode.send(*odd, *[CREATED, ASKED] * 400)
        assert opencode.leaves_quietly()
