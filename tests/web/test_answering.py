"""Only an enrolled browser's own, fresh, signed press decides anything."""

import json

import pytest

from sidelight.control.audit import audit_path
from sidelight.settings.store import load_settings, update_settings
from tests.support import answering, web
from tests.support.answering import asking
from tests.support.histories import sidelight
from tests.support.relay import until
from tests.support.web_client import Client

pytestmark = [pytest.mark.slow, pytest.mark.needs(*answering.NEEDS)]


def taken():
    lines = audit_path().read_text().splitlines() if audit_path().exists() else []
    return [entry["verdict"] for entry in map(json.loads, lines) if entry["taken"]]


@pytest.mark.parametrize("way", ["here", "private-root"])
def test_a_press_is_taken_only_as_its_own_page_sent_it_and_only_once(relay, open_to_phones, way):
    origin = relay.origin if way == "here" else open_to_phones(way)
    phone, other = Client(origin).paired(), Client(origin).paired()
    with phone.tab() as tab:
        until(lambda: tab.status["can_answer"])
        with asking("make") as hook:
            press = tab.answer()
            denial = json.dumps(press | {"act": press["act"] | {"verdict": "deny"}}).encode()
            refused = {
                "unpaired": Client(origin).call("press", press),
                "a stolen token": Client(origin, phone.token).call("press", press),
                "another's ticket": other.call("press", press),
                "unsigned": phone.call("press", press, Signature=None),
                "a broken signature": phone.call("press", press, Signature="é="),
                "signed deny": phone.call("press", press, **phone.headers("/api/press", denial)),
                "another site": phone.call("press", press, Origin="https://example.test"),
                "a dev server": phone.call("press", press, Origin="http://127.0.0.1:3000"),
                "a sandboxed frame": phone.call("press", press, Origin="null"),
                "no origin": phone.call("press", press, Origin=None),
                "a rebound name": phone.call("press", press, Host="example.test"),
            }  # fmt: skip
            assert [why for why, it in refused.items() if it.status not in (401, 403, 410)] == []
            assert taken() == []
            recorded = phone.headers("/api/press", json.dumps(press).encode())
            assert phone.call("press", press, **recorded).json["taken"]
            assert hook.verdict() == "allow"
        until(lambda: not tab.view["offer"])
        with asking("make") as again:
            fresh = tab.answer("deny")
            assert not phone.call("press", press, **recorded).json["taken"]
            assert phone.call("press", fresh).json["taken"]
            assert again.verdict() == "deny"
    assert taken() == ["allow", "deny"]


def test_a_browser_that_is_not_enrolled_reads_a_request_but_cannot_answer(relay):
    code = web.sign_in_link().partition("=")[2]
    signed_in, only_paired = Client(relay.origin), Client(relay.origin).paired(enrolled=False)
    offering_a_key = {"code": code, "key": signed_in.public_key}
    signed_in.token = signed_in.call("sign-in", offering_a_key).json["token"]
    enrolled = Client(relay.origin).paired()
    with enrolled.tab() as own:
        until(lambda: own.status["can_answer"])
        with asking("make"):
            act = own.answer()["act"]
            for client in signed_in, only_paired, Client(relay.origin, enrolled.token):
                with client.tab() as tab:
                    assert "make" in str(tab.view["screen"]["blocks"])
                    assert (tab.status["can_answer"], tab.view["offer"]) == (False, None)
                    press = {"stream": tab.id, "ticket": tab.show(act["subject"]), "act": act}
                    away = {"stream": tab.id, "serial": 1, "away": True}
                    for reply in client.call("press", press), client.call("away", away):
                        assert reply.status == 403 or not reply.json["taken"]
    assert (taken(), load_settings().away) == ([], False)


def test_plain_http_only_watches_even_with_an_enrolled_key(relay, open_to_phones):
    phone, here = Client(open_to_phones("off")).paired(), Client(relay.origin).paired()
    with phone.tab() as tab, here.tab() as own:
        until(lambda: own.status["can_answer"])
        with asking("make"):
            press = own.answer() | {"stream": tab.id}
            until(lambda: tab.status["requests"])
            assert (tab.view["offer"], tab.view["choices"]) == (None, [])
            acts = {
                "shown": {"stream": tab.id, "parts": []},
                "press": press,
                "away": {"stream": tab.id, "serial": 1, "away": True},
                "action": {"type": "action", "kind": "mute", "session": press["act"]["session"]},
                "history/mark": {"id": "last", "mark": "bad"},
            }
            for name, body in acts.items():
                reply = phone.call(name, body, **{"X-Forwarded-Proto": "https"})
                assert (reply.status, reply.text) == (403, "Plain http only watches."), name
    assert taken() == []
    # A token that was overheard opens nothing else, and nor does a better one open this.
    assert Client(relay.origin, phone.token).call("me").status == 401
    assert Client(phone.origin, here.token).call("me").status == 401
    assert Client(open_to_phones("private-root"), phone.token).call("me").status == 401


def test_a_forgotten_browser_is_cut_off_with_its_finger_on_the_button(relay):
    phone = Client(relay.origin).paired()
    with phone.tab() as tab:
        until(lambda: tab.status["can_answer"])
        with asking("make"):
            press = tab.answer()
            sidelight("web", "forget", phone.id)
            assert phone.call("press", press).status == 401
            relay.hook("UserPromptSubmit", session_id="s2", cwd="/home/dev/later", prompt="Go")
            until(lambda: not tab.reading.is_alive())
    assert tab.events[-1] == {"revoked": True}
    assert "later" not in str(tab.events)
    assert taken() == []


def test_an_allow_needs_all_of_the_request_to_have_been_in_sight(relay):
    phone = Client(relay.origin).paired()
    update_settings({("privacy",): True})
    with phone.tab() as tab:
        until(lambda: tab.status["can_answer"] and tab.status["privacy"])
        with asking("make") as hook:
            assert not phone.call("press", tab.answer()).json["taken"]
            update_settings({("privacy",): False})
            until(lambda: tab.view["offer"]["can_allow"])
            # Having seen all of the words "It is hidden" counts for nothing.
            first_half = phone.call("press", tab.answer(index=0, count=2)).json
            assert first_half["text"] == "Not taken: not all of it was shown"
            press, subject = tab.answer(index=0, count=2), tab.offered()["subject"]
            tab.watch({"screen": "deck"})
            elsewhere = phone.call("press", press | {"ticket": tab.show(subject)}).json
            assert elsewhere["text"] == "Not taken: it is not on the screen"
            tab.watch({"screen": "request"})
            assert phone.call("press", tab.answer(index=1, count=2)).json["taken"]
            assert hook.verdict() == "allow"


def test_away_makes_an_agent_wait_for_a_phone_in_a_pocket(relay):
    phone = Client(relay.origin).paired()
    subagent = {"agent_id": "a1", "agent_type": "Explore"}
    with phone.tab() as tab:
        until(lambda: tab.status["can_answer"])
    with asking("make", **subagent) as hook:
        assert hook.verdict() is None
    with phone.tab() as tab:
        back, away = ({"stream": tab.id, "serial": n, "away": n == 2} for n in (1, 2))
        assert phone.call("away", back).json["taken"]
        assert phone.call("away", away).json["taken"]
        assert not phone.call("away", back).json["taken"]  # replayed
        until(lambda: tab.status["away"])
    with asking("make test", **subagent) as hook:
        until(lambda: "make test" in str(relay.store.fleet.sessions))
        with phone.tab() as tab:
            assert phone.call("away", back).status == 410  # replayed to a later stream
            tab.watch(tab.status["requests"][0])
            assert phone.call("press", tab.answer()).json["taken"]
        assert hook.verdict() == "allow"
