"""Steering from a board's screens, through the real gate."""

import pytest

from sidelight.acts import Extras, Grant
from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Problem
from sidelight.frontends.board.screens.actions import prompt_pages
from sidelight.frontends.board.screens.request import ALLOW
from sidelight.sources.steering import Routes
from sidelight_layouts.theme import FAILED
from tests.requests.bench import open_bench
from tests.support.drawing import GLASSES, panel_named, texts
from tests.support.glass import strings_in

RULE = Grant("rule", "Bash(make test:*)")
EXTRAS = Extras((RULE,), reason=True, stop=True)


@pytest.fixture
def bench():
    with open_bench() as bench:
        yield bench


@pytest.fixture
def board(bench):
    return bench.board().enrol()


def said(board):
    return " | ".join(strings_in(board.view))


def choose(board, start):
    """The row of a list whose title starts so, on whichever page it is."""
    for _ in range(4):
        if found := [row[0] for row in board.view["rows"] if row[4].startswith(start)]:
            return board.act(found[0])
        board.act("next")
    raise AssertionError(said(board))


def open_actions(board):
    board.act(board.view["rows"][0])
    board.act(board.view["menu"])


def test_always_allow_shows_the_exact_rule_and_grants_it(bench, board):
    hook = bench.ask("make test", extras=EXTRAS)
    board.act("menu")
    choose(board, "Always allow")
    assert "cBash(make test:*)" in board.view["text"] and "in this session" in said(board)
    board.act(ALLOW)
    assert (hook.result().verdict, hook.result().grant) == ("allow", RULE)


def test_a_rule_cannot_be_granted_before_the_request_has_been_read(bench, board):
    hook = bench.ask("make test\n" * 12, extras=EXTRAS)
    board.act("menu")
    choose(board, "Always allow")
    assert ALLOW not in board.actions and "first" in board.view["main"][0]
    board.act(ALLOW)
    assert not hook.done()


def test_a_plan_is_approved_with_a_mode(bench, board):
    mode = Grant("mode", "Accept edits")
    hook = bench.ask(tool="ExitPlanMode", plan="# Carts\n- Add a table", extras=Extras((mode,)))
    assert board.view["text"][:2] == ["hCarts", "p• Add a table"]
    board.act("menu")
    choose(board, "Approve: Accept edits")
    board.act(ALLOW)
    assert hook.result().grant == mode


@pytest.mark.parametrize(("kind", "label"), [("mode", "Approve: One"), ("rule", "Always allow")])
def test_each_line_of_a_grant_gets_its_own(bench, board, kind, label):
    bench.ask("mkdir one", extras=Extras((Grant(kind, "One\nTwo\r"),)))
    board.act("menu")
    assert "‹LF›" not in said(board)
    choose(board, label)
    assert [row.rstrip("¶") for row in board.view["text"][1:]] == ["cOne", "cTwo‹CR›"]


def test_deny_and_stop(bench, board):
    hook = bench.ask("rm -r /", extras=EXTRAS)
    board.act("menu")
    choose(board, "Deny and stop")
    assert (hook.result().verdict, hook.result().stop) == ("deny", True)


def test_only_what_the_client_takes_is_offered_and_privacy_hides_rules(bench, board):
    bench.ask("make test")
    board.act("menu")
    assert [row[4] for row in board.view["rows"]] == ["Go to terminal", "Open its session"]
    board.act("back")
    board.act("?deny")
    bench.set(privacy=True)
    bench.ask("make test", extras=EXTRAS, project="blog")
    board.act("menu")
    assert "Deny and stop" in said(board) and "make test" not in said(board)


def test_a_long_request_opens_with_a_summary_which_is_not_a_page_read(bench, board):
    content = "".join(f"line {number}\n" for number in range(80))
    hook = bench.ask(tool="Write", file_path="/srv/app.py", content=content)
    assert {"c/srv/app.py", "hGo to terminal"} <= set(strings_in(board.view))
    assert "80 lines added" in said(board) and ALLOW not in board.actions
    shown = []
    while ALLOW not in board.actions:
        board.act("next")
        shown.append(board.view["text"])
    assert len(shown) <= 12
    assert [row[2:] for page in shown for row in page if row[0] == "+"] == content.splitlines()
    board.act(ALLOW)
    assert hook.result().verdict == "allow"


def test_a_request_that_holds_its_agent_up_comes_to_the_front_and_the_count_stays(bench, board):
    bench.ask("ls")
    bench.wait(11)
    bench.ask("make", holds_up=True, project="blog")
    assert board.view["title"] == "blog" and "2 of 2" in said(board)


def test_a_request_does_not_hide_another_sessions_failure(bench, board):
    bench.begin_turn("blog")
    bench.ask("ls")
    problem = Problem(kind="error", cause="Overloaded", at=0)
    bench.tell(ev.Finished, "error", MAIN, problem, project="blog")
    bench.wait(0.2)
    assert board.view["tool"] == ["Bash", "blog failed", FAILED]


def test_stop_asks_first_and_says_when_it_must_wait_for_a_tool(bench, board):
    bench.begin_turn()
    bench.client.offers = Routes("next_tool", prompt=True)
    bench.wait(0.2)
    open_actions(board)
    choose(board, "Stop")
    assert "next tool" in said(board) and not bench.client.heard
    board.act("?stop")
    assert bench.client.heard == [("shop", None)]


def test_a_saved_prompt_is_queued_shown_and_can_be_cancelled(bench, board):
    bench.set(prompts=["Commit"])
    bench.begin_turn()
    bench.wait(0.2)
    open_actions(board)
    choose(board, "“Commit”")
    board.act("!send")
    choose(board, "Queued: “Commit”")
    assert "Queued" not in said(board)
    bench.tell(ev.Finished, "stop")
    bench.wait(5)
    assert not bench.client.heard
    choose(board, "“Commit”")
    board.act("!send")
    assert bench.client.heard == [("shop", "Commit")]


def test_a_long_saved_prompt_is_shown_whole_before_it_can_be_sent(bench, board):
    text = "Commit " + " ".join(f"sidelight{number}" for number in range(90))
    bench.set(prompts=[text])
    bench.begin_turn()
    bench.tell(ev.Finished, "stop")
    bench.wait(5)
    open_actions(board)
    board.act("p0")
    rows = list(board.view["lines"])
    while "!send" not in board.actions:
        board.act("next")
        rows += board.view["lines"]
    assert " ".join(rows).split() == f"“{text}”".split()
    board.act("!send")
    assert bench.client.heard == [("shop", text)]


def test_opening_reads_and_dismissing_clears_the_deck_with_no_enrolment(bench):
    bench.set(approvals=False)
    board = bench.board()
    bench.begin_turn()
    bench.wait(1)
    bench.tell(ev.Finished, "stop")
    bench.wait(0.2)
    session = bench.store.fleet.sessions["shop"]
    assert session.unread and board.view["long"] == board.view["rows"]
    open_actions(board)
    assert not session.unread and "Stop" not in said(board)
    choose(board, "Mute")
    choose(board, "Dismiss")
    assert session.muted and board.view["empty"][1] == "All clear"


@pytest.mark.parametrize("glass", GLASSES)
def test_every_row_of_a_prompts_page_is_drawn(glass):
    panel, title = panel_named(glass), "Queue for a-project-with-a-long-name?"
    for rows in prompt_pages(panel, title, "Commit " + "sidelight and more " * 12):
        view = {"shape": "notice", "title": title, "lines": rows, "back": 1}
        drawn = texts(view | {"button": ["Hold to queue", "!send"]}, panel)
        assert [row for row in rows if row not in drawn] == []
