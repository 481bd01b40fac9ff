"""What is unread, what raises a notice, and what the fleet says has changed."""

import msgspec
import pytest

from sidelight.fleet import events as ev
from sidelight.fleet.model import Text, Tokens
from sidelight.fleet.notices import Noticer
from sidelight.fleet.reducer import Saved
from tests.support.fleets import KEY, MAKE, fleet_after


def turn(at, ending="stop", answer=""):
    prompt = ev.Prompted(KEY, at, f"p{at}", Text("Go"), "file")
    return [prompt, ev.Finished(KEY, at + 1, ending, answer=answer)]


def play(fleet, events):
    for event in events:
        fleet.apply(event)


def told(noticer, fleet, now, **options):
    found = noticer.look(fleet.sessions, fleet.limits, now, **options)
    return [notice for notice in found if notice.is_wanted("batch-and-errors")]


def test_done_lasts_half_an_hour_and_stays_unread_with_its_question():
    fleet = fleet_after(turn(9, answer="Fixed. Commit it?"))
    session = fleet.sessions[KEY]
    fleet.tick(10 + 1799)
    assert session.state == "done"
    fleet.tick(10 + 1801)
    assert (session.state, session.unread, session.asks) == ("idle", True, "Commit it?")


def test_an_earlier_turns_words_are_not_this_turns():
    session = fleet_after([*turn(1, answer="Commit it?"), *turn(5)]).sessions[KEY]
    assert (session.asks, session.main.answer) == (None, "")


@pytest.mark.parametrize("closing", ["ab", "ba"])
def test_overlapping_waits_count_once(closing):
    fleet = fleet_after(turn(1)[:1])
    play(fleet, [ev.RequestOpened(KEY, 10, "a", MAKE), ev.RequestOpened(KEY, 20, "b", MAKE)])
    play(fleet, [ev.RequestClosed(KEY, 30, closing[0]), ev.RequestClosed(KEY, 40, closing[1])])
    play(fleet, [ev.RequestOpened(KEY, 50, "c", MAKE), ev.RequestClosed(KEY, 55, "c")])
    assert fleet.sessions[KEY].turns[0].waited == 35


@pytest.mark.parametrize("ending", ["stop", "error", "refusal"])
def test_a_session_is_unread_until_it_is_opened_or_prompted(ending):
    fleet = fleet_after(turn(1, ending))
    session = fleet.sessions[KEY]
    assert session.unread
    fleet.mark_read(KEY)
    fleet.apply(ev.Finished(KEY, 2.1, ending))  # the same ending, from a hook
    assert not session.unread
    play(fleet, turn(2.2, ending))
    assert session.unread
    fleet.apply(ev.Prompted(KEY, 20, "again", Text("Go"), "hook"))
    assert not session.unread


def test_a_dismissed_row_returns_with_news_but_not_with_its_exit():
    fleet = fleet_after(turn(1))
    session = fleet.sessions[KEY]
    fleet.dismiss(KEY)
    assert (session.dismissed, session.unread) == (True, False)
    play(fleet, turn(10))
    fleet.apply(ev.Exited(KEY, 12))
    assert not session.dismissed
    play(fleet, turn(20))
    fleet.dismiss(KEY)
    fleet.apply(ev.Exited(KEY, 30))
    assert session.dismissed


def test_marks_and_limits_survive_a_restart():
    fleet = fleet_after([*turn(1), *turn(10), ev.LimitRead(KEY, 5, 300, 40, 9000)])
    fleet.mark_read(KEY)
    fleet.mute(KEY)
    saved = msgspec.json.decode(msgspec.json.encode(fleet.saved()), type=Saved)
    again = fleet_after([])
    again.restore(saved)
    play(again, [*turn(1), *turn(10)])
    session = again.sessions[KEY]
    assert (session.unread, session.muted, again.limits) == (False, True, fleet.limits)


def test_a_muted_session_raises_no_notice_even_once_unmuted():
    fleet, noticer = fleet_after(turn(1)), Noticer(0)
    fleet.mute(KEY)
    assert told(noticer, fleet, 3) == []
    fleet.mute(KEY, False)
    assert told(noticer, fleet, 4) == []


@pytest.mark.parametrize(("ending", "count"), [("error", 1), ("refusal", 1), ("stop", 0)])
def test_only_a_subagents_trouble_is_told_by_default(ending, count):
    events = [ev.Active(KEY, 1), ev.Active(KEY, 1, "a"), ev.Finished(KEY, 2, ending, "a")]
    assert len(told(Noticer(0), fleet_after(events), 3)) == count


def test_done_waits_for_a_limits_notice():
    fleet, noticer = fleet_after([*turn(1), ev.LimitRead(KEY, 2, 300, 93, None)]), Noticer(0)
    assert [bool(notice.limit) for notice in told(noticer, fleet, 3)] == [True]
    assert (told(noticer, fleet, 8), noticer.unsettled) == ([], True)
    assert [notice.state for notice in told(noticer, fleet, 12)] == ["done"]


@pytest.mark.parametrize(("every", "times"), [(None, [2]), (60, [2, 62, 122])])
def test_a_waiting_request_is_told_again_only_if_asked(every, times):
    fleet, noticer = fleet_after([ev.RequestOpened(KEY, 1, "r", MAKE)]), Noticer(0)
    assert [at for at in range(2, 150) if told(noticer, fleet, at, remind_seconds=every)] == times
    fleet.apply(ev.RequestClosed(KEY, 150, "r"))
    assert told(noticer, fleet, 300, remind_seconds=every) == []


def test_the_fleet_names_only_what_changed():
    fleet = fleet_after([ev.Active(KEY, 1, "a"), ev.Active(KEY, 1, "b"), ev.Active("other", 1)])
    first = fleet.changes_since(0)
    assert set(first.sessions) == {KEY, "other"}
    fleet.tick(2)
    assert fleet.revision == first.revision
    fleet.apply(ev.Finished(KEY, 3, "stop", "b"))
    fleet.drop({"other"})
    fleet.apply(ev.DataSkipped("", 3, "x", "Something is not read."))
    assert fleet.changes_since(first.revision)[1:] == ({KEY: ["b"]}, ["other"], False, True)
    assert fleet.warnings == ["Something is not read."]
    fleet.apply(ev.DataSkipped("", 4, "x", None))
    assert fleet.warnings == []


def test_new_prices_keep_a_waiting_request():
    spent = ev.Spent(KEY, 2, "m", "model", Tokens(100))
    fleet = fleet_after([*turn(1)[:1], spent, ev.RequestOpened(KEY, 3, "r", MAKE)])
    fleet.reprice(lambda *_: 7.0)
    session = fleet.sessions[KEY]
    assert (session.state, session.cost_usd, session.turns[0].spend.cost_usd) == ("needs_you", 7, 7)


def test_the_clients_own_cost_stands_in_for_a_missing_price():
    seen = ev.SessionSeen(KEY, 1, KEY, "client", "Client", client_cost_usd=0.4)
    events = [seen, ev.Spent(KEY, 2, "m", "mystery", Tokens(100))]
    assert fleet_after(events, lambda *_: None).sessions[KEY].cost_usd == 0.4
    assert fleet_after(events).sessions[KEY].cost_usd == 1
