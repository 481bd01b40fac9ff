"""Stops, prompts and their queue, the wait for a held request, and enrolment."""

import json
from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from sidelight.acts import (
    ENROLMENT,
    Answer,
    Extras,
    Part,
    Prompt,
    SessionAction,
    Stop,
    prompt_subject,
)
from sidelight.control import enrolment
from sidelight.control.audit import audit_path
from sidelight.control.enrolment import Identity
from sidelight.control.held import LONGEST_WAIT_SECONDS, UNSEEN_SECONDS
from sidelight.control.steering import MOST_QUEUED
from sidelight.errors import UserError
from sidelight.fleet import events as ev
from sidelight.fleet.model import Question, Request, Text
from sidelight.fleet.requests import fingerprint
from sidelight.remote import records
from sidelight.sources.steering import Routes
from tests.requests.bench import WAIT, open_bench
from tests.support.commands import sidelight

PHONE = Identity(kind="browser", id="p", name="phone", secret="s", keyboard=True)


class Phone:
    def __init__(self, bench, stack, identity=PHONE):
        self.bench, self.failures = bench, []
        self.device = stack.enter_context(
            bench.gate.connect(identity, on_failure=self.failures.append)
        )

    @property
    def controls(self):
        return self.device.controls().get("shop")

    def show(self, *part):
        ticket = self.device.present(Part(*part))
        self.device.shown(ticket)
        self.bench.wait(0.6)
        return ticket

    def press(self, act):
        if isinstance(act, Prompt):
            self.show(prompt_subject(act))
        receipt = self.bench.run(self.device.press, self.show(act.subject), act)
        self.bench.wait(0.1)
        return receipt.text

    def prompt(self, text):
        return self.press(Prompt("shop", self.controls.subject, text))

    def stop(self):
        return self.press(Stop("shop", self.controls.subject))


@pytest.fixture
def bench():
    with open_bench() as bench:
        yield bench


def test_an_audit_log_that_cannot_be_written_is_named(bench):
    audit_path().mkdir(parents=True)
    board, hook = bench.board().enrol(), bench.ask("make")
    board.act("?deny")
    assert hook.result().verdict == "deny"
    assert bench.store.warnings == ["The audit log cannot be written"]


def test_a_request_seen_only_under_privacy_cannot_be_allowed_after_it(bench):
    with ExitStack() as stack:
        enrolment.enrol(PHONE.kind, PHONE.id, PHONE.name, PHONE.secret)
        bench.run(bench.enrolments.reload)
        phone = Phone(bench, stack)
        bench.set(privacy=True)
        hook = bench.ask("make")
        allow = Answer("shop", hook.id, "allow", subject=phone.device.offers()[hook.id].subject)
        ticket = phone.show(allow.subject)
        bench.set(privacy=False)
        refusal = bench.run(phone.device.press, ticket, allow).text
        assert refusal == "Not taken: not all of it was shown"
        assert phone.press(allow) == "Allow sent"


@pytest.fixture
def phone(bench):
    enrolment.enrol("browser", "p", "phone", "s")
    bench.run(bench.enrolments.reload)
    bench.begin_turn()
    with ExitStack() as stack:
        yield Phone(bench, stack)


def end_turn(bench, ending="stop"):
    bench.tell(ev.Finished, ending)
    bench.wait(1)


def logged():
    entries = map(json.loads, audit_path().read_text().splitlines())
    return [(entry["verdict"], entry["content"], entry["taken"]) for entry in entries]


def test_an_idle_session_is_prompted_at_once_and_cannot_be_stopped(bench, phone):
    end_turn(bench)
    assert (phone.controls.stop, phone.stop()) == (None, "Not taken: it cannot be stopped")
    assert (phone.prompt("Commit"), bench.client.heard) == ("Prompt sent", [("shop", "Commit")])
    assert logged() == [("stop", "", False), ("prompt", "Commit", True)]


def test_queued_prompts_go_one_a_turn_and_can_be_cancelled(bench, phone):
    assert {phone.prompt(text) for text in "abc"} == {"Queued for the turn's end"}
    cancel = SessionAction("cancel_prompt", "shop", phone.controls.queue[1].id)
    assert bench.run(bench.actions.perform, cancel).taken
    end_turn(bench)
    assert (bench.client.heard, [p.text for p in phone.controls.queue]) == ([("shop", "a")], ["c"])
    end_turn(bench)
    assert [text for _, text in bench.client.heard] == ["a", "c"]
    assert ("prompt", "b", False) in logged()


@pytest.mark.parametrize("ending", ["error", "interrupt", "refusal"])
def test_a_queued_prompt_does_not_follow_a_turn_that_did_not_finish(bench, phone, ending):
    phone.prompt("Commit")
    end_turn(bench, ending)
    assert (bench.client.heard, phone.controls.queue) == ([], ())
    assert phone.failures == ["Prompt not sent: its turn did not finish"]


def test_a_stop_empties_the_queue(bench, phone):
    phone.prompt("Commit")
    assert phone.stop() == "Stop sent"
    bench.wait(5)
    assert bench.client.heard == [("shop", None)]


@pytest.mark.parametrize("change", ["revoked", "answering off"])
def test_a_queued_prompt_needs_its_sender_to_be_trusted_still(bench, phone, change):
    phone.prompt("Commit")
    if change == "revoked":
        enrolment.revoke("browser", "p")
        bench.run(bench.enrolments.reload)
    else:
        bench.set(approvals=False)
    end_turn(bench)
    assert (bench.client.heard, logged()[-1]) == ([], ("prompt", "Commit", False))


def test_a_stop_meant_for_one_turn_does_not_reach_the_next(bench, phone):
    stop = Stop("shop", phone.controls.subject)
    end_turn(bench)
    bench.begin_turn()
    assert (phone.press(stop), bench.client.heard) == ("Not taken: the session has moved on", [])


def test_only_what_will_work_is_offered(bench, phone):
    bench.client.offers = Routes("next_tool")
    assert (phone.controls.prompt, phone.controls.prompts) == (None, ())
    assert phone.prompt("Commit") == "Not taken: it cannot be prompted"
    assert phone.stop() == "Stops at its next tool"
    bench.client.offers = Routes()
    assert phone.controls is None


def test_a_failure_is_told_and_logged(bench, phone):
    bench.client.problem = UserError("Its terminal holds a draft.")
    end_turn(bench)
    phone.prompt("Commit")
    assert phone.failures == ["Prompt failed. Its terminal holds a draft."]
    assert logged() == [("prompt", "Commit", True), ("prompt", "Commit", False)]


def test_a_client_that_takes_an_act_but_does_nothing_is_reported(bench, phone):
    bench.client.obeys = False
    phone.stop()
    bench.wait(20)
    end_turn(bench)
    phone.prompt("Commit")
    bench.wait(20)
    assert phone.failures == [
        "Not stopped. It is still working. See its terminal.",
        "Prompt failed. No turn has begun. See its terminal.",
    ]


def test_a_slash_command_need_not_begin_a_turn(bench, phone):
    bench.client.obeys = False
    end_turn(bench)
    phone.prompt("/clear")
    bench.wait(20)
    assert bench.client.heard and phone.failures == []


@pytest.mark.parametrize(
    "text", ["", " \n", "x" * 10_001, "a\x1b[201~b", "a\rb", "\udcff"], ids=len
)
def test_what_is_not_text_is_not_a_prompt(bench, phone, text):
    assert phone.prompt(text).startswith("Not taken") and not phone.controls.queue


def test_the_queue_is_bounded_and_private(bench, phone):
    receipts = [phone.prompt("secret") for _ in range(MOST_QUEUED + 1)]
    bench.set(privacy=True)
    assert receipts[-1].startswith("Not taken") and len(phone.controls.queue) == MOST_QUEUED
    assert "secret" not in repr(phone.controls)


@pytest.mark.parametrize(
    ("choices", "texts", "taken"),
    [(((),), ("Neither",), True), (((0,),), ("Both",), False), (((),), (" ",), False)],
)
def test_a_question_takes_the_users_own_words(bench, phone, choices, texts, taken):
    asked = [{"question": "Store?", "options": [{"label": "a"}, {"label": "b"}]}]
    hook = bench.ask(tool="AskUserQuestion", questions=asked, extras=Extras(texts=True))
    subject = phone.device.offers()[hook.id].subject
    phone.press(Answer("shop", hook.id, "allow", choices, subject, texts))
    assert hook.done() == taken


def test_an_agent_waits_only_for_the_request_that_is_in_front(bench, phone):
    shown = bench.ask("make a")
    first, second = (bench.ask("make", holds_up=True, by=agent) for agent in ("a1", "a2"))
    offers = phone.device.offers()
    assert list(offers) == [first.id, second.id, shown.id]
    phone.show(offers[first.id].subject)
    bench.wait(UNSEEN_SECONDS)
    assert [hook.done() for hook in (shown, first, second)] == [False, False, True]


def test_paging_extends_the_wait_but_looking_again_does_not(bench, phone):
    hook = bench.ask("make", holds_up=True)
    subject = phone.device.offers()[hook.id].subject
    for page in (0, 1, 2):
        phone.show(subject, page, 3)
        bench.wait(WAIT - 3)
    assert not hook.done()
    phone.show(subject, 1, 3)
    bench.wait(3)
    assert hook.result() is None


@pytest.mark.slow
def test_no_paging_holds_an_agent_for_ever(bench, phone):
    bench.set(approval_wait_seconds=600)
    hook = bench.ask("make", holds_up=True)
    subject = phone.device.offers()[hook.id].subject
    for page in range(4):
        phone.show(subject, page, 99)
        bench.wait(LONGEST_WAIT_SECONDS / 4)
    assert hook.result() is None


def test_away_waits_longer_for_an_enrolled_device_that_is_not_connected(bench):
    assert bench.run(bench.actions.set_away, True).taken
    assert bench.ask("make", holds_up=True).done()
    enrolment.enrol("browser", "p", "phone", "s")
    bench.run(bench.enrolments.reload)
    hook = bench.ask("make", holds_up=True)
    bench.wait(299)
    assert not hook.done()
    bench.wait(2)
    assert hook.result() is None


def test_going_to_the_terminal_lets_its_prompt_appear(bench, phone):
    hook = bench.ask("make", holds_up=True)
    bench.run(bench.actions.perform, SessionAction("go", "shop"))
    bench.wait(0.1)
    assert hook.result() is None


def test_only_a_physical_device_enrols_itself_and_a_damaged_file_enrols_none(bench):
    deck = Identity(kind="streamdeck", id="d", name="deck", enrols_itself=True)
    with ExitStack() as stack:
        browser, keys = Phone(bench, stack), Phone(bench, stack, deck)
        assert bench.run(browser.device.enrol, browser.show(ENROLMENT)) is None
        assert bench.run(keys.device.enrol, keys.show("another screen")) is None
        secret = bench.run(keys.device.enrol, keys.show(ENROLMENT))
        assert secret not in enrolment.devices_path().read_text()
        again = Phone(bench, stack, replace(deck, secret=secret))
        borrowed = Phone(bench, stack, replace(PHONE, id="d", secret=secret))
        assert [p.device.can_answer for p in (keys, again, borrowed)] == [True, True, False]
        enrolment.devices_path().write_text("{")
        bench.run(bench.enrolments.reload)
        assert (keys.device.can_answer, bench.store.warnings) == (
            False,
            ["devices.json has an error"],
        )


def test_turning_answering_on_says_why_nothing_can_answer():
    assert "no device is enrolled" in sidelight("config", "set", "approvals", "true").stderr
    enrolment.enrol("browser", "p", "phone", "s")
    assert sidelight("config", "set", "approvals", "true").stderr == ""


@pytest.mark.parametrize("of", [fingerprint, records.fingerprint])
@pytest.mark.parametrize(
    "change",
    [
        {"id": "b"},
        {"tool": "Write"},
        {"content": Text("make", cut=1)},
        {"questions": (Question("?", ()),)},
        {"cwd": "/"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_the_fingerprint_covers_all_that_an_allow_would(of, change):
    asked = Request(
        id="a", agent_id="", kind="permission", opened=0, content=Text("make"), cwd="/a"
    )
    assert of(asked) != of(replace(asked, **change))
