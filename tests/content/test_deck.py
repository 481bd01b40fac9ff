"""The deck's order and headline, its notices, and finding a session."""

import pytest

from sidelight.content.deck import deck, deck_page
from sidelight.content.find import find_sessions
from sidelight.content.notices import toast
from sidelight.fleet import events as ev
from sidelight.fleet.model import Job, State
from sidelight.fleet.notices import Notice
from sidelight_sim.scenes import NOW
from sidelight_sim.scenes.stage import MINUTE, Stage
from tests.support.content import snapshot


@pytest.fixture
def stage():
    return Stage()


def working(stage, project, minutes=20, **facts):
    main = stage.session(project, minutes * MINUTE, **facts)
    main.prompt(f"Work on {project}")
    return main


def names(rows):
    return [row.name.text for row in rows]


def test_unread_comes_first_newest_first_and_a_question_before_them(stage):
    read, broken = working(stage, "read", 1), working(stage, "seen-failure", 2)
    read.finish("Done.")
    broken.fail("error", "Overloaded")
    working(stage, "older", 9).finish("Done.")
    working(stage, "newer", 5).finish("Done.")
    working(stage, "question", 15).finish("## Summary\nIt rounds once. Should I round each line?")
    working(stage, "busy")
    working(stage, "failure").fail("error", "Overloaded")
    stage.session("new", 1)
    for main in (read, broken):
        stage.fleet.mark_read(main.session.key)
    rows = deck(snapshot(stage)).rows
    assert " ".join(names(rows)) == "failure busy question newer older read seen-failure new"
    assert names(row for row in rows if row.recedes) == ["read", "seen-failure"]
    assert rows[2].doing.text == "Should I round each line?"


def test_a_failure_leaves_the_headline_once_it_is_read_and_the_deck_once_dismissed(stage):
    main = working(stage, "api")
    main.fail("error", "Overloaded")
    assert deck(snapshot(stage)).headline.text == "1 failed"
    stage.fleet.mark_read(main.session.key)
    assert deck(snapshot(stage)).headline.text == "All quiet"
    stage.fleet.dismiss(main.session.key)
    assert deck(snapshot(stage)).empty.title == "All clear"
    assert names(deck(snapshot(stage), "ended").rows) == ["api"]


def test_news_is_kept_on_the_first_page(stage):
    mains = [working(stage, f"app{number}") for number in range(6)]
    mains[4].finish("Done.")
    mains[5].ask("Bash", command="ls")
    rows = deck(snapshot(stage)).rows
    assert names(deck_page(snapshot(stage), None, 0, 4))[:3] == ["app5", "app4", "app0"]
    assert names(rows)[-1] == "app4"


def test_the_client_is_shown_only_when_clients_are_mixed(stage):
    working(stage, "a")
    assert [row.client for row in deck(snapshot(stage)).rows] == [""]
    working(stage, "b", client="codex")
    assert [row.client for row in deck(snapshot(stage)).rows] == ["Claude", "Codex"]


def test_no_sessions_is_said_only_when_it_is_true(stage):
    cases = ({}, {"loading": True}, {"unreadable": ["OpenCode's database cannot be read."]})
    decks = [deck(snapshot(stage, **case)) for case in cases]
    assert [it.empty.title for it in decks] == [
        "No sessions",
        "Reading sessions…",
        "Cannot read sessions",
    ]
    working(stage, "api")
    assert [deck(snapshot(stage, **case)).warning for case in cases] == [
        "", "Still reading sessions…", "OpenCode's database cannot be read.",
    ]  # fmt: skip


def test_a_session_that_will_be_woken_says_by_what(stage):
    main = working(stage, "api")
    main.tell(ev.JobStarted, Job("j", "wakeup", "Check the deploy", NOW + 8 * MINUTE), NOW + 999)
    main.finish("I will look again.")
    assert deck(snapshot(stage)).rows[0].doing.text == "Waiting on a timer · wakes 14:40"


def test_a_toast_names_a_session_as_its_row_does(stage):
    cart, login = (working(stage, "shop", branch=branch) for branch in ("cart", "login"))
    login.finish("Done.")
    cart.ask("Bash", command="ls")
    fleet = snapshot(stage)
    done = Notice(State.DONE, login.session)
    reminder = Notice(State.NEEDS_YOU, cart.session, reminder=True)
    assert toast(fleet, [done]).text.startswith("shop · login done")
    assert toast(fleet, [done, reminder]).text == "shop · cart still needs you · 1 more"


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("SHOP ", "cart login"),
        ("cart", "cart"),
        ("shop · login", "login"),
        ("~/trees/Cafe\u0301/", "login"),
        ("trees\\café", "login"),
        ("rounding", "cart"),
        ("blog@gpu", "main"),
        ("old", "old"),
        ("nothing", ""),
        ("/", ""),
    ],
)
def test_a_session_is_found_by_project_branch_folder_or_title(stage, wanted, found):
    working(stage, "shop", branch="cart", title="Fix the rounding")
    working(stage, "shop", branch="login", cwd="/home/dev/trees/café", title="Not the cart")
    working(stage, "shop", branch="old").tell(ev.Exited)
    working(stage, "blog").session.machine = "gpu"
    sessions = find_sessions(snapshot(stage).sessions.values(), wanted)
    assert [session.branch for session in sessions] == found.split()
