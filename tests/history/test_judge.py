"""The judge, against a scripted server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.histories import sidelight, tasks, write_settings
from tests.support.transcripts import Transcript


def says(content, finish="stop"):
    content = content if isinstance(content, str) else json.dumps(content)
    return 200, json.dumps(
        {"choices": [{"message": {"content": content}, "finish_reason": finish}]}
    )


DONE = says({"verdict": "done", "summary": "Fixed\nthe \x1b[2Jcart."})


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            served.requests.append((self.path, self.headers["Authorization"], body))
            status, text = served.script.pop(0)
            if status:
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.script = [], []
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


def work(home, count=1):
    for number in range(count):
        chat = Transcript(home, f"s{number}").wait(number).prompt("Fix the cart")
        chat.edit(new="total * quantity").reply("It counts quantity now.")


def test_there_is_no_default_server(home):
    assert "no default judge" in sidelight("history", "judge", code=1).output
    assert "not an address" in sidelight("history", "judge", "--url", "file:///x", code=1).output


def test_a_verdict_is_kept_apart_from_the_facts(home, server, monkeypatch):
    monkeypatch.setenv("SIDELIGHT_JUDGE_KEY", "made-up")
    write_settings(home, f'[history]\njudge_url = "{server.url}"\njudge_model = "small"\n')
    work(home)
    sidelight("history", "mark", "last", "bad")
    (before,) = tasks()
    server.script = [DONE]
    output = sidelight("history", "judge", color=True).output
    ((path, key, body),) = server.requests
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer made-up", "small")
    sent = body["messages"][1]["content"]
    assert all(text in sent for text in ("Fix the cart", "counts quantity", "+total * quantity"))
    assert "agree with 0 of your 1 marks" in output and "\x1b" not in output
    (after,) = tasks()
    assert after | {"model_labelled": None} == before
    assert after["model_labelled"]["verdict"] == "done"
    assert "model-labelled" in sidelight("history", "show").output
    assert "No task is waiting" in sidelight("history", "judge").output


def test_bad_replies_block_nothing_and_are_tried_again_last(home, server):
    bad = [
        says("It looks fine to me."),
        says({"verdict": "excellent", "summary": ""}),
        says({"verdict": "done", "summary": "Cut"}, finish="length"),
        (200, "<html>"),
        (200, '{"choices": []}'),
        (500, ""),
        (None, ""),
    ]
    work(home, len(bad) + 1)
    server.script = [*bad, says('```json\n{"verdict": "not_done", "summary": "No."}\n```')]
    judge = "history", "judge", "--url", f"{server.url}/v1/", "--limit"
    assert sidelight(*judge, str(len(bad))).output.count("no verdict") == len(bad)
    sidelight(*judge, "1")
    assert [bool(task["model_labelled"]) for task in tasks()] == [True] + [False] * len(bad)


def test_too_long_a_task_is_sent_again_shorter(home, server):
    Transcript(home).prompt("Long " * 9000).reply()
    server.script = [(400, "exceed_context_size_error"), DONE]
    assert "done" in sidelight("history", "judge", "--url", server.url).output
    sizes = [len(body["messages"][1]["content"]) for *_, body in server.requests]
    assert sizes[0] > 4 * sizes[1]


@pytest.mark.parametrize("status", [401, 302])
def test_a_refusal_or_redirect_stops_at_once(home, server, status):
    work(home, 2)
    server.script = [(status, "")]
    assert f"status {status}" in sidelight("history", "judge", "--url", server.url, code=1).output
    assert len(server.requests) == 1
