"""Who may read what, and what the listeners make of bad input."""

import json
import re
import sqlite3
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest

from sidelight.api.client import find_relay
from sidelight.frontends.web.assets import STATIC
from sidelight.history.store import history_file
from sidelight.settings.store import update_settings
from tests.support import answering, web
from tests.support.histories import history
from tests.support.page_scenes import write_past
from tests.support.relay import until
from tests.support.web_client import Client

pytestmark = [pytest.mark.slow, pytest.mark.needs(*answering.NEEDS)]

HISTORY = [f"history/{name}" for name in ("tasks", "task", "mark", "compare")]
CALLS = ["me", "stream", "watch", "shown", "press", "away", "action", *HISTORY]
NASTY = 'canary\r\nSet-Cookie: a=b\r\n\r\n<script>\n\ndata: {"revoked": true}\n\n\u2028\x1b[2J'


@pytest.fixture
def work(relay):
    """Fills a session with a text, leaves a request waiting, and gives a link to each screen."""

    def begin(text):
        call = {"tool_name": "Bash", "tool_input": {"command": text, "description": text}}
        relay.hook("UserPromptSubmit", prompt=text)
        relay.hook("PreToolUse", tool_use_id="t1", **call)
        hooks.enter_context(answering.asking(**call))
        (key,) = until(lambda: [k for k, it in relay.store.fleet.sessions.items() if it.requests])
        screens = "deck", "session", "agents", "agent", "workflow", "request", "timeline", "usage"
        links = [{"screen": screen, "session": key} for screen in (*screens, "today")]
        return [*links, {"screen": "step", "session": key, "item": "t1"}]

    with ExitStack() as hooks:
        yield begin


def test_an_unpaired_browser_reads_nothing_whatever_token_it_has(relay, work, open_to_phones):
    work("canary")
    link_code = web.sign_in_link().partition("=")[2]
    for origin in relay.origin, open_to_phones("off"):
        for token in "", "é", find_relay().token, link_code:
            stranger = Client(origin, token)
            assert {name: stranger.call(name).status for name in CALLS} == dict.fromkeys(CALLS, 401)
        control = {"Authorization": f"Bearer {find_relay().token}"}
        for path in (
            "/v1/state",
            "/api/stream",
            "/../tab.py",
            "/%2e%2e/static/app.js",
            "/types.d.ts",
        ):
            assert Client(origin).request("GET", path, headers=control).status in (404, 405)


def test_the_relays_own_listener_still_refuses_every_page(relay):
    browser, control = Client(relay.origin).paired(), find_relay()
    first = Client(control.url)

    def status(path, token, method="GET", **headers):
        headers["Authorization"] = f"Bearer {token}"
        return first.request(method, path, headers=headers).status

    assert status("/v1/state", control.token) == 200
    assert status("/v1/state", control.token, Origin=relay.origin) == 403
    assert status("/v1/web/links", control.token, "POST", Origin=relay.origin) == 403
    assert status("/v1/state", browser.token) == 401
    for name in "links", "pairings", "reload":
        assert status(f"/v1/web/{name}", browser.token, "POST") == 401
    assert status("/", control.token) == status("/api/press", control.token, "POST") == 404
    assert control.get("/v1/health")["web"]["phones"] is None


def test_agents_text_stays_inside_json_and_no_reply_sets_a_cookie_or_invites_a_site(relay, work):
    browser, links = Client(relay.origin).paired(), work(NASTY)
    with browser.tab() as tab:
        assert "<script>" in str(tab.view)
        for link in links:
            tab.watch(link)
    assert not any("revoked" in event for event in tab.events)
    replies = [
        browser.call("history/task", {"id": NASTY}),
        browser.call("history/tasks", {"since": NASTY}),
        browser.call("action", {"type": "action", "kind": NASTY, "session": NASTY}),
        browser.request("OPTIONS", "/api/press", headers={"Origin": "https://example.test"}),
    ]
    for reply in replies:
        assert reply.status >= 400
        assert reply.headers["Content-Type"].startswith("text/plain")
    for headers in tab.headers, *(it.headers for it in [*replies, browser.request("GET", "/")]):
        assert not re.search("canary|cookie|access-control", str(headers), re.I)
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def test_privacy_hides_every_screen_and_the_history(relay, work, open_to_phones):
    write_past(2, title="canary")
    history()
    links, secrets = work("canary"), r"canary|/home/|src/|rows\.slice"

    def leaks(client):
        with client.tab() as tab:
            texts = [str(tab.watch(link)) for link in links]
        listed = client.call("history/tasks").json
        task = client.call("history/task", {"id": listed["tasks"][-1]["id"]}).json
        assert task["model_names"]
        assert task["outcome"]
        texts += [str(listed), str(task), client.call("history/compare").text, str(tab.events)]
        return {found for text in texts for found in re.findall(secrets, text)}

    phone, here = Client(open_to_phones("off")).paired(), Client(relay.origin).paired()
    assert leaks(here) == {"canary", "/home/", "src/", "rows.slice"}
    assert leaks(phone) == set()
    assert phone.call("history/tasks", {"search": "can"}).status == 400
    update_settings({("web", "privacy_on_http"): False})
    until(lambda: not relay.store.settings.web.privacy_on_http)
    assert "canary" in leaks(phone)
    update_settings({("privacy",): True})
    until(lambda: relay.store.settings.privacy)
    assert leaks(here) == leaks(phone) == set()


def test_history_is_searched_paged_and_marked(relay):
    write_past(4)
    history()
    browser = Client(relay.origin).paired(enrolled=False)
    page = browser.call("history/tasks", {"limit": 3}).json
    assert (page["total"], len(page["tasks"])) == (4, 3)
    assert len(browser.call("history/tasks", {"offset": 3}).json["tasks"]) == 1
    (task,) = browser.call("history/tasks", {"search": "sitemap"}).json["tasks"]
    marked = browser.call("history/mark", {"id": task["id"], "mark": "bad"}).json
    assert marked["state"] == "failed"
    assert [it["id"] for it in history()["tasks"] if it["mark"] == "bad"] == [task["id"]]
    assert browser.call("history/tasks", {"search": "' OR 1=1 --"}).json["total"] == 0
    assert "coding" in browser.call("history/compare").json["categories"]


def test_bad_input_is_refused_and_breaks_no_stream(relay, work, caplog):
    browser, links = Client(relay.origin).paired(), work("make")
    for name in ["sign-in", "pair", *CALLS[1:]]:
        for body in b"{", b"[]", b"\xff", b"[" * 100_000, b'{"code": 1, "turn": "", "id": 1}':
            assert browser.call(name, body).status == 400, (name, body[:20])
    assert browser.call("pair", b" " * 1_100_000).status == 413
    with browser.tab() as tab:
        for link in links:
            for odd in "", "\x00", "9999-12-31", "0001-01-01", "x" * 10_000:
                tab.watch(link | {"item": odd, "filter": odd})
            tab.watch(link | {"agent": "nobody"})
            tab.watch(link, start=-(2**62), stop=2**62)
            tab.watch(link, start=5, stop=-9)
    assert [it.message for it in caplog.records if it.levelname == "ERROR"] == []


def test_a_row_that_has_not_changed_is_not_sent_again(relay):
    def projects(tab):
        return [row["name"]["project"] for row in tab.view["screen"]["rows"]]

    for name in "blog", "docs", "shop":
        relay.hook("UserPromptSubmit", session_id=name, cwd=f"/home/dev/{name}", prompt="Go")
    browser = Client(relay.origin).paired()
    with browser.tab({"screen": "deck"}) as tab:
        until(lambda: len(projects(tab)) == 3)
        relay.hook("Stop", session_id="docs", cwd="/home/dev/docs", last_assistant_message="Over")
        until(lambda: "Over" in str(tab.view))
        sent = next(it for it in tab.events if "Over" in str(it.get("views")))["views"]["main"]
        assert [type(row) for row in sent["screen"]["rows"]].count(int) == 2
        with browser.tab({"screen": "deck"}) as fresh:
            until(lambda: fresh.view == tab.view)


def test_a_phones_dead_streams_never_lock_it_out(relay):
    phone = Client(relay.origin).paired()
    with ExitStack() as stack:
        tabs = [stack.enter_context(phone.tab()) for _ in range(18)]
        until(lambda: [tab.reading.is_alive() for tab in tabs] == [False] * 2 + [True] * 16)


def test_every_file_of_the_page_is_served_and_then_cached(relay):
    browser = Client(relay.origin)
    files = [it for it in STATIC.rglob("*.*") if it.suffix != ".ts"]
    for path in "/", "/theme.css", *(f"/{it.relative_to(STATIC).as_posix()}" for it in files):
        reply = browser.request("GET", path)
        assert reply.status == 200, path
        assert path.endswith((".js", ".css")) or "Content-Security-Policy" in reply.headers
        cached = browser.request("GET", path, headers={"If-None-Match": reply.headers["ETag"]})
        assert cached.status == 304
    assert json.loads(browser.request("GET", "/manifest.webmanifest").text)["start_url"] == "/"
    typed = browser.request(
        "GET", "/", headers={"Host": f"localhost:{urlsplit(relay.origin).port}"}
    )
    assert (typed.status, typed.headers["Location"]) == (302, relay.origin)


def test_under_privacy_an_error_of_the_history_names_no_path(relay, home):
    write_past(1)
    history()
    with closing(sqlite3.connect(history_file())) as store:
        store.execute("PRAGMA user_version = 999")
    browser = Client(relay.origin).paired(enrolled=False)
    assert str(home) in browser.call("history/tasks").text
    update_settings({("privacy",): True})
    until(lambda: relay.store.settings.privacy)
    assert browser.call("history/tasks").text == "The history cannot show that."
    assert "Search is off" in browser.call("history/tasks", {"search": "a"}).text
