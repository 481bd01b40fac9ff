"""An allow takes a hold, on an enrolled deck, after all of the request has been shown."""

import random

import pytest

from sidelight.acts import Extras, Grant
from sidelight.control import enrolment
from sidelight.control.audit import audit_path
from sidelight.fleet import events as ev
from sidelight.frontends.streamdeck.connection import Invitation
from sidelight.frontends.streamdeck.protocol import KIND
from tests.streamdeck.app import CLASSIC, MINI, NEO, PLUS, XL

LONG = "\n".join(f"step {number} of the build" for number in range(30)) + "\nrm -rf ~"
RULE = Grant("rule", "Bash(make test:*)")


def opened(bench, command="make test", type=CLASSIC, enrolled=True, **options):
    deck = bench.deck(type, enrolled)
    hook = bench.ask(command, **options)
    deck.hold("shop", after=1)
    return deck, hook


@pytest.mark.parametrize("type", [MINI, CLASSIC, XL, PLUS, NEO])
def test_allow_comes_only_with_the_last_page(bench, type):
    deck, hook = opened(bench, LONG, type)
    rows, last = deck.page(), deck.keys[-1]
    while "More" in deck.text(last):
        assert deck.find("allow") is None and deck.find("Deny") is not None
        deck.hold(last)  # where Allow will be
        rows += deck.page()
        assert not hook.done()
    assert rows[0].replace(" ·", "") == "shop Bash" and rows[1:] == LONG.split("\n")
    deck.hold("Hold to allow")
    assert hook.result().verdict == "allow"
    assert deck.text(last) == "Allow sent" and f"My {deck.model.name}" in audit_path().read_text()


@pytest.mark.parametrize("seconds", [0.1, 0.9, 9])
def test_a_tap_or_something_left_on_the_key_allows_nothing(bench, seconds):
    deck, hook = opened(bench)
    deck.press("Hold to allow", seconds)
    assert not hook.done()
    deck.hold("Hold to allow")
    assert hook.result().verdict == "allow"


def test_a_hold_says_when_to_let_go_and_acts_only_then(bench):
    deck, hook = opened(bench)
    bench.wait(1)
    deck.down(14)
    bench.wait(1.3)
    assert deck.text(14) == "Let go" and not hook.done()
    deck.up(14)
    assert hook.result().verdict == "allow"


def test_a_relay_that_stalls_does_not_take_a_tap_for_a_hold(bench):
    deck, hook = opened(bench)
    bench.wait(1)
    began = bench.now
    deck.down(14)
    bench.wait(1.5)
    deck.say(deck.about("keyUp", 14) | {"at": began + 0.1})
    assert not hook.done()


def test_a_hand_on_several_keys_allows_nothing(bench):
    deck, hook = opened(bench)
    bench.wait(1)
    for key in (8, 9, 14):
        deck.down(key)
    bench.wait(1.2)
    for key in (14, 9, 8):
        deck.up(key)
    assert not hook.done()


def test_the_press_that_opens_a_request_cannot_answer_it(bench):
    deck = bench.deck(MINI)
    for project in "abcd":
        bench.begin_turn(project)
    bench.wait(1)
    hook = bench.ask("make")
    bench.wait(1)
    assert deck.find("shop") == 4
    deck.press(4, 3)
    assert deck.text(4) == "Deny" and not hook.done()


def test_a_hold_that_starts_as_allow_appears_is_not_taken(bench):
    deck, hook = opened(bench, LONG)
    while deck.find("More") is not None:
        deck.press("More")
    deck.hold("Hold to allow", after=0.1)
    assert not hook.done()


def test_a_page_that_the_app_has_not_read_was_not_shown(bench):
    deck = bench.deck()
    hook = bench.ask("make")
    bench.wait(1)
    deck.down(0)
    bench.wait(0.45)
    deck.reads = False
    bench.wait(0.5)
    deck.up(0)
    deck.hold(14)
    assert deck.find("allow") is None and not hook.done()
    deck.reads = True
    deck.say(deck.unread_mark)
    deck.hold("Hold to allow", after=1)
    assert hook.result().verdict == "allow"


def test_a_spun_dial_turns_one_page_and_no_way_leads_round_to_the_end(bench):
    deck, _ = opened(bench, LONG, PLUS)
    deck.turn(-5)
    assert deck.page()[0] == "shop · Bash"
    deck.turn(40)
    for _ in range(10):
        deck.turn(1, after=0)
    assert deck.page()[0] == "step 3 of the build"
    for _ in range(6):
        deck.turn(1, "d2")
    assert deck.page()[-1] == "rm -rf ~" and deck.find("Hold to allow") is not None


def test_a_request_that_is_replaced_during_the_hold_is_not_allowed(bench):
    deck, first = opened(bench)
    bench.wait(1)
    deck.down(14)
    bench.tell(ev.RequestClosed, first.id)
    bench.wait(0.5)
    second = bench.ask("rm -rf ~")
    bench.wait(1)
    assert "make test" in deck.page()
    deck.up(14)
    assert first.result() is None and not second.done()


def test_keys_that_leave_the_view_end_a_hold(bench):
    deck, hook = opened(bench)
    bench.wait(1)
    deck.down(14)
    deck.say(deck.about("willDisappear", 0))
    bench.wait(1.2)
    deck.up(14)
    assert not hook.done()


def test_what_cannot_be_shown_whole_offers_deny_and_the_terminal(bench):
    deck, hook = opened(bench, "echo\n" * 500, MINI)
    assert [deck.text(key) for key in (4, 5)] == ["Deny", "Go to terminal too long"]
    deck.press("Deny")
    assert hook.result().verdict == "deny"


def test_three_keys_have_no_room_for_a_request(bench):
    deck = bench.deck(only=[0, 1, 2])
    bench.ask("ls")
    deck.hold(0, after=1)
    assert [deck.text(key) for key in (1, 2)] == ["Deny", "Go to terminal no room"]


def test_privacy_hides_a_request_and_that_does_not_count_as_reading_it(bench):
    bench.set(privacy=True)
    deck, hook = opened(bench, LONG)
    assert "build" not in str(deck.page()) and deck.find("Go to terminal private") is not None
    keypad = deck.connection.keypads[deck.id]
    (offer,) = bench.run(keypad.device.offers).values()
    bench.set(privacy=False)
    assert not keypad.device.has_seen(offer.subject)
    deck.read_on()
    deck.hold("Hold to allow")
    assert hook.result().verdict == "allow"


def test_a_deck_that_is_not_enrolled_can_read_but_not_answer(bench):
    deck, hook = opened(bench, enrolled=False)
    assert "make test" in deck.page() and deck.text(14) == "Go to terminal view only"
    assert deck.find("Deny") is None and deck.find("allow") is None
    assert not hook.done()


def test_forgetting_a_deck_stops_a_hold_that_has_begun(bench):
    deck, hook = opened(bench)
    bench.wait(1)
    deck.down(14)
    enrolment.revoke(KIND, deck.id)
    bench.run(bench.enrolments.reload)
    bench.wait(1.2)
    deck.up(14)
    assert not hook.done() and "may not answer" in audit_path().read_text()


def test_an_invitation_gives_a_deck_its_secret_but_enrols_nothing(bench):
    deck = bench.deck(enrolled=False)
    invitation = bench.run(Invitation, "s" * 32)
    bench.run(deck.connection.invite, invitation)
    deck.press("Hold to enrol", after=1)
    assert not invitation.taken_by.done()
    deck.hold("Hold to enrol")
    assert deck.settings["secrets"] == {deck.id: "s" * 32}
    assert not invitation.taken_by.result().device.can_answer
    assert enrolment.enrolled_devices() == []


def test_a_declined_invitation_leaves_the_deck_as_it_was(bench):
    deck = bench.deck()
    invitation = bench.run(Invitation, "s" * 32)
    bench.run(deck.connection.invite, invitation)
    deck.press("No", after=1)
    assert invitation.taken_by.result() is None and deck.text(0) == "No sessions"
    assert deck.settings["secrets"] == {deck.id: "kept"}


def test_a_receipt_never_covers_a_request_s_text(bench):
    deck = bench.deck()
    bench.begin_turn("blog")
    bench.wait(1)
    bench.ask("make test")
    deck.press("blog", after=1)
    assert "not known" in deck.text(0)
    deck.press("shop", 0.7, after=0)
    assert deck.page() == ["shop Bash", "make test"]


def test_always_allow_needs_both_the_request_and_the_rule_read(bench):
    deck, hook = opened(bench, LONG, extras=Extras((RULE,)))
    deck.press("Options")
    deck.press("Always allow")
    assert RULE.text in deck.page() and deck.find("Hold") is None
    deck.press("Read the request first")
    deck.read_on()
    deck.press("Options")
    deck.press("Always allow")
    deck.hold("Hold to always allow")
    assert hook.result().grant == RULE


def test_a_mini_reaches_the_options_by_holding_back(bench):
    deck, hook = opened(bench, type=MINI, extras=Extras(reason=True))
    deck.hold("Back")
    deck.press("Try another")
    assert (hook.result().verdict, hook.result().reason) == ("deny", "Try another way")


def test_questions_are_read_picked_and_sent_with_a_hold(bench):
    options = [{"label": "Red", "description": "Warm"}, {"label": "Blue"}, {"label": "Grey"}]
    questions = [
        {"question": "Which colour?", "options": options},
        {"question": "And the trim?", "options": options, "multiSelect": True},
    ]
    deck, hook = opened(bench, None, tool="AskUserQuestion", questions=questions)
    assert {"Which colour?", "1. Red", "Warm", "And the trim?"} <= set(deck.read_on())
    for words in ("Answer", "2. Blue", "1. Red", "2. Blue", "3. Grey", "2. Blue", "Done"):
        deck.press(words)
    assert deck.page() == ["Which colour?", "✓ Blue", "And the trim?", "✓ Red", "✓ Grey"]
    deck.hold("Hold to send")
    assert hook.result().choices == ((1,), (0, 2))


def test_an_agent_waits_for_a_deck_only_while_its_key_is_in_view(bench):
    deck = bench.deck()
    hook = bench.ask("make", holds_up=True)
    bench.wait(10)
    assert not hook.done()
    deck.say(*(deck.about("willDisappear", key) for key in deck.keys))
    bench.wait(0.3)
    assert hook.result() is None


def test_stop_and_a_saved_prompt_each_take_a_hold(bench):
    deck = bench.deck()
    bench.begin_turn()
    deck.hold("shop", after=1)
    deck.press("Hold to stop")
    assert bench.client.heard == []
    deck.hold("Hold to stop")
    deck.press("Commit", after=3)
    deck.hold("Go on")
    bench.wait(3)
    assert bench.client.heard == [("shop", None), ("shop", "Go on")]


def test_a_prompt_too_long_for_its_key_is_read_first(bench):
    text = "Run the tests, " * 30 + "and then push"
    bench.set(prompts=[text])
    deck = bench.deck()
    bench.begin_turn()
    bench.tell(ev.Finished, "stop")
    deck.hold("shop", after=1)
    deck.hold("Run the")
    assert bench.client.heard == []
    assert "".join(deck.read_on()[1:]) == text
    deck.hold("Hold to send")
    bench.wait(3)
    assert bench.client.heard == [("shop", text)]


@pytest.mark.slow
def test_whatever_is_placed_and_pressed_nothing_unread_is_allowed(bench):
    chance, allowed = random.Random(18), 0
    for round in range(20):
        deck = bench.deck(chance.choice([MINI, CLASSIC, PLUS]))
        words = [f"w{number}" for number in range(chance.choice([1, 6, 14]))]
        hook = bench.ask("\n".join(words), project=f"p{round}", extras=Extras((RULE,), reason=True))
        placed, read = deck.keys + deck.dials, set()
        for _ in range(50):
            key, roll = chance.choice(placed), chance.random()
            read |= {line for it in placed for line in deck.lines(it)}
            if hook.done():
                break
            if roll < 0.06 and len(placed) > 1:
                placed.remove(key)
                deck.say(deck.about("willDisappear", key))
            elif roll < 0.1:
                bench.set(privacy=not bench.store.settings.privacy)
            elif key in deck.dials:
                deck.turn(chance.choice([-2, 1, 9]), key)
            else:
                likely = [it for it in placed if it in deck.keys and deck.text(it) != "Deny"]
                key = chance.choice([key, *likely[:1], *likely[-1:], *likely[-1:]])
                deck.press(key, chance.choice([0.1, 1.2, 1.2]), chance.choice([0, 0.6, 0.6]))
            bench.wait(0.11)
        if hook.done() and (answer := hook.result()) and answer.verdict == "allow":
            assert set(words) <= read
            allowed += 1
        assert not deck.task.done()
        deck.task.cancel()
        bench.tell(ev.RequestClosed, hook.id, project=f"p{round}")
        bench.store.fleet.dismiss(f"p{round}", True)
        bench.set(privacy=False)
    assert allowed >= 5
