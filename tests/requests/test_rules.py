"""Each rule of answering, held by the relay whatever a board sends."""

import json
import sys

import pytest
from msgspec.structs import replace

from sidelight.acts import Answer
from sidelight.control import audit
from sidelight.control.checks import Refused
from sidelight.fleet import events as ev
from sidelight.fleet.requests import fingerprint
from sidelight.frontends.board.screens.relay_pages import ENROL
from sidelight.frontends.board.screens.request import ALLOW, DENY, TERMINAL
from sidelight.settings.store import settings_path
from sidelight.sources.tools import LONGEST_CONTENT
from tests.requests.bench import WAIT, open_bench

THREE_PAGES = "\n".join(f"step {number}" for number in range(20))


@pytest.fixture
def bench():
    with open_bench() as bench:
        yield bench


@pytest.fixture
def board(bench):
    return bench.board().enrol()


def verdict(hook):
    return "waiting" if not hook.done() else hook.result() and hook.result().verdict


def is_refused(bench, answer):
    """By the holds themselves, whatever a device's own checks would say."""
    try:
        bench.held_requests.answer("b1", answer)
    except Refused:
        return True
    return False


def question(text, *labels, multiple=False):
    options = [{"label": label, "description": ""} for label in labels]
    return {"question": text, "options": options, "multiSelect": multiple}


def test_while_answering_is_off_the_deck_stays_and_its_row_opens_the_request(bench):
    bench.set(approvals=False)
    board, hook = bench.board(), bench.ask("make")
    assert (board.view["shape"], verdict(hook)) == ("deck", None)
    board.act(board.view["rows"][0][0])
    assert (board.view["text"], board.actions) == (["cmake"], {"deck", "go"})


def test_turning_it_off_lets_a_waiting_hook_go(bench, board):
    hook = bench.ask("make")
    bench.set(approvals=False)
    assert (verdict(hook), ALLOW in board.actions) == (None, False)


def test_only_an_enrolled_display_can_answer(bench, board):
    stranger = bench.board("b2")
    stranger.act("back")
    hook = bench.ask("make")
    assert stranger.view["shape"] == "deck"
    stranger.act(stranger.view["rows"][0][0])
    for action in (ALLOW, DENY, ENROL):
        stranger.act(action)
        stranger.act(action, board.view["at"])
    assert (verdict(hook), stranger.enrolment) == ("waiting", None)


def test_enrolment_outlasts_a_replug_and_is_not_had_by_copying_an_id(bench, board):
    assert board.enrolment not in settings_path().read_text()
    board.unplug()
    assert ENROL in bench.board("b1").actions
    assert board.plug_in().view["shape"] == "deck"


def test_an_invitation_ignores_a_hasty_hold_and_gives_way_to_the_deck(bench):
    board = bench.board()
    board.act(ENROL, after=0)
    bench.wait(61)
    assert (board.enrolment, board.view["shape"]) == (None, "deck")


def test_an_invitation_never_hides_a_new_request_and_returns_when_that_is_opened(bench):
    board, hook = bench.board(), bench.ask("make")
    board.act(board.view["rows"][0][0])
    board.enrol().act(ALLOW)
    assert verdict(hook) == "allow"


def test_e_paper_can_still_be_enrolled_after_a_hasty_hold(bench):
    board = bench.board(glass="paper")
    board.act(ENROL, after=0)
    assert board.enrol().enrolment


def test_a_simulator_needs_the_relays_flag_and_is_never_remembered(bench):
    assert bench.board(simulated=True).view["shape"] == "deck"
    with open_bench(simulators_may_answer=True) as allowing:
        allowing.board(simulated=True).enrol()
    assert "enrolment =" not in settings_path().read_text()


@pytest.mark.parametrize(("action", "word"), [(ALLOW, "allow"), (DENY, "deny")])
def test_an_answer_is_taken_shown_and_logged(bench, board, action, word):
    hook = bench.ask("make")
    board.act(action)
    assert (verdict(hook), board.view["shape"]) == (word, "deck")
    assert board.toast == f"{word.title()} sent"
    entry = json.loads(audit.audit_path().read_text())
    assert (entry["verdict"], entry["content"], entry["taken"]) == (word, "make", True)
    assert sys.platform == "win32" or audit.audit_path().stat().st_mode & 0o077 == 0


def test_the_log_is_bounded(bench, board, monkeypatch):
    monkeypatch.setattr(audit, "LONGEST_FILE", 3000)
    for _ in range(8):
        bench.ask("x" * 9000)
        board.act(DENY)
    files = list(audit.audit_path().parent.glob("answers*.jsonl"))
    assert len(files) == 2
    assert all(file.stat().st_size < 6000 for file in files)


def test_requests_queue_and_an_answer_works_once(bench, board):
    first, second = bench.ask("make a"), bench.ask("make b", project="blog")
    card = board.view["at"]
    assert (board.view["text"], board.view["note"][2]) == (["cmake a"], "1 of 2 · ")
    board.act(ALLOW)
    board.act(ALLOW, card)
    assert (verdict(first), verdict(second)) == ("allow", "waiting")
    assert (board.view["text"], board.toast) == (["cmake b"], "Not taken: the screen changed")


def test_the_queue_can_be_leafed_through(bench, board):
    first, second = bench.ask("make a"), bench.ask("make b")
    board.act("queue")
    board.act(ALLOW)
    assert (verdict(first), verdict(second)) == ("waiting", "allow")


def test_an_answer_just_after_the_card_changes_is_ignored(bench, board):
    hook = bench.ask("make")
    board.act(ALLOW, after=0.2)
    assert (verdict(hook), board.toast) == ("waiting", "Not taken: too soon")


def test_an_answer_before_the_glass_has_the_card_is_ignored(bench):
    board = bench.board(glass="paper").enrol()
    board.paints = False
    hook = bench.ask("make")
    board.act(ALLOW, after=5)
    assert verdict(hook) == "waiting"


def test_an_answer_elsewhere_clears_every_display_within_a_second(bench, board):
    other = bench.board("b2", glass="paper").enrol()
    for answer in (lambda id: bench.tell(ev.RequestClosed, id), lambda id: board.act(DENY)):
        hook = bench.ask("make")
        card = other.view["at"]
        answer(hook.id)
        bench.wait(0.3)
        assert {board.view["shape"], other.view["shape"]} == {"deck"}
        other.act(ALLOW, card)
        assert verdict(hook) in (None, "deny")


def test_a_dialog_that_goes_takes_no_subagents_waiting_request_with_it(bench, board):
    main = bench.ask("make")
    bench.tell(ev.StatusRead, "permission")
    subagent = bench.ask("make test", holds_up=True, by="a1")
    board.act(ALLOW)
    bench.tell(ev.StatusRead, "busy")
    bench.wait(1)
    assert (verdict(main), verdict(subagent)) == ("allow", "waiting")
    board.act(ALLOW)
    assert verdict(subagent) == "allow"


def test_the_last_dialog_to_go_clears_all_that_the_terminal_showed(bench, board):
    for agent in ("a1", "a2"):
        bench.ask("make", holds_up=True, by=agent)
    bench.wait(WAIT + 1)
    waiting = bench.ask("make test", holds_up=True, by="a3")
    bench.wait(2)
    bench.tell(ev.StatusRead, "permission")
    bench.wait(2)
    bench.tell(ev.StatusRead, "busy")
    assert [ask.id for ask in bench.store.fleet.sessions["shop"].requests] == [waiting.id]


def test_a_reused_id_does_not_carry_an_answer_over(bench, board):
    bench.ask("ls", id="same")
    card, subject = board.view["at"], fingerprint(bench.store.fleet.sessions["shop"].requests[0])
    bench.tell(ev.RequestClosed, "same")
    bench.wait(0.3)
    hook = bench.ask("rm -r ~", id="same")
    board.act(ALLOW, card)
    assert is_refused(bench, Answer("shop", "same", "allow", (), subject))
    assert verdict(hook) != "allow"


def test_long_content_must_be_paged_to_its_end(bench, board):
    hook = bench.ask(THREE_PAGES)
    for _ in range(2):
        board.act(ALLOW)
        assert (verdict(hook), board.actions) == ("waiting", {"next", DENY})
        board.act("next")
    board.act(ALLOW)
    assert verdict(hook) == "allow"


def test_a_page_that_never_reached_the_glass_is_not_seen(bench, board):
    bench.ask(THREE_PAGES)
    board.paints = False
    board.act("next")
    board.paints = True
    board.act("next")
    assert board.view["main"] == ["Page 2", "next"]


def test_a_page_whose_glyphs_are_still_coming_cannot_be_allowed(bench, board):
    hook = bench.ask("echo 修复")
    bench.wait(0.7)
    (display,) = bench.manager.displays
    display.connection.inbox += [("need", [["mono13", "修复"]]), ("act", [board.view["at"], ALLOW])]
    display.wake()
    bench.wait(0.2)
    assert (verdict(hook), board.toast) == ("waiting", "Not taken: too soon")


def test_a_page_that_was_left_before_its_glyphs_came_is_unread(bench, board):
    bench.ask(THREE_PAGES)
    bench.wait(0.7)
    board.paints = False
    board.act("next")
    (display,) = bench.manager.displays
    at = board.view["at"]
    board.paints = True
    display.connection.inbox += [
        ("need", [["mono13", "修"]]),
        ("shown", [at]),
        ("act", [at, "next"]),
    ]
    display.wake()
    bench.wait(0.7)
    assert board.view["main"] == ["Page 2", "next"]


def test_a_page_that_lacked_glyphs_must_be_painted_again(bench, board):
    board.paints = False
    hook = bench.ask("echo 修复")
    first = board.view["at"]
    board.say("need", [["mono13", "修"]])
    board.say("shown", [first])
    while board.view["at"] == first:  # its glyphs are drawn in a thread
        bench.wait(0.1)
    bench.wait(0.7)
    board.act(ALLOW)
    assert (verdict(hook), board.toast) == ("waiting", "Not taken: too soon")


def test_pages_read_on_one_display_count_for_no_other(bench, board):
    other, hook = bench.board("b2").enrol(), bench.ask(THREE_PAGES)
    board.act("next")
    board.act("next")
    other.act(ALLOW)
    assert (ALLOW in board.actions, verdict(hook)) == (True, "waiting")


@pytest.mark.parametrize("privacy", [False, True])
def test_what_is_too_long_or_hidden_can_only_be_denied(bench, board, privacy):
    bench.set(privacy=privacy)
    hook = bench.ask("secret" if privacy else "x" * (LONGEST_CONTENT + 1))
    subject = fingerprint(bench.store.fleet.sessions["shop"].requests[0])
    assert ALLOW not in board.actions
    assert "secret" not in str(board.views)
    assert is_refused(bench, Answer("shop", hook.id, "allow", (), subject))
    board.act(DENY)
    assert verdict(hook) == "deny"


def test_questions_are_picked_looked_over_and_sent_by_a_hold(bench, board):
    asked = [question("Store?", "SQLite", "Redis"), question("Tests?", "a", "b", multiple=True)]
    hook = bench.ask(tool="AskUserQuestion", questions=asked)
    for action in ("o0", "o0", "done", "prev", "o1", "o0", "o0", ALLOW, "done"):
        board.act(action)  # one change of mind, then nothing picked
    assert (verdict(hook), board.view["main"][0]) == ("waiting", ["Pick any"])
    for action in ("o1", "o0", "done"):
        board.act(action)
    assert board.view["text"] == ["pStore?", "h✓ Redis", "pTests?", "h✓ a", "h✓ b"]
    board.act(ALLOW)
    assert hook.result().choices == ((1,), (0, 1))


@pytest.mark.parametrize("choices", [(), ((),), ((2,),), ((-1,),), ((0, 1),), ((0,), (0,))])
def test_choices_that_the_question_does_not_have_are_refused(bench, choices):
    hook = bench.ask(tool="AskUserQuestion", questions=[question("Store?", "a", "b")])
    subject = fingerprint(bench.store.fleet.sessions["shop"].requests[0])
    assert is_refused(bench, Answer("shop", hook.id, "allow", choices, subject))


def test_a_hidden_prompt_never_waits_for_a_display_that_cannot_answer(bench):
    assert verdict(bench.ask("make", holds_up=True)) is None
    bench.board("b2")
    assert verdict(bench.ask("make", holds_up=True)) is None
    bench.board().enrol()
    ((name, entry),) = bench.store.settings.displays.items()
    bench.set(displays={name: replace(entry, projects=["blog"])})
    assert verdict(bench.ask("make", holds_up=True)) is None


@pytest.mark.parametrize("ending", ["timeout", "button", "unplugged"])
def test_a_hidden_prompt_goes_to_the_terminal_undecided(bench, board, ending):
    hook = bench.ask("make", holds_up=True)
    assert "Use terminal" in board.view["note"][2]
    bench.wait(WAIT - 2)
    assert verdict(hook) == "waiting"
    {"timeout": lambda: bench.wait(2), "button": lambda: board.act(TERMINAL)}.get(
        ending, board.unplug
    )()
    bench.wait(0.3)
    assert verdict(hook) is None
    assert bench.store.fleet.sessions["shop"].state == "needs_you"
    assert ending == "unplugged" or board.actions == {"deck", "go"}


def test_a_prompt_that_the_terminal_shows_waits_for_a_display_to_come_back(bench, board):
    hook = bench.ask("make")
    board.unplug()
    bench.wait(10 * WAIT)
    board.plug_in().act(ALLOW)
    assert verdict(hook) == "allow"


def test_a_hook_that_has_gone_cannot_be_answered(bench, board):
    bench.ask("make").cancel()
    bench.wait(0.1)
    assert board.actions == {"deck", "go"}
