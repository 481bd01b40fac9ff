"""Minutes, hours and days on the real firmware: e-paper's refreshes, and an LCD's sleep."""

import os
import time
from datetime import timedelta
from itertools import pairwise

import pytest
from msgspec.structs import replace
from PIL import ImageChops

from sidelight.fleet import events as ev
from sidelight.fleet.model import State
from sidelight.frontends.board.pacing import PaperPacing
from sidelight.frontends.board.screens import build
from sidelight.frontends.board.screens.page import Route
from sidelight.live.once import start_of_interest
from sidelight.sources.clients import open_sources
from sidelight.usage.report import read_week
from sidelight.usage.summary import Week
from sidelight_sim.demo import append, write_the_past
from sidelight_sim.demo.script import script
from sidelight_sim.scenes import NOW
from sidelight_sim.scenes.stage import DAY, HOUR, MINUTE, Stage
from tests.support.drawing import laid_out, panel_named
from tests.support.fast_clock import fast_board
from tests.support.glass import PAPER, context
from tests.support.simulated import has_color

AMBER = (0xFF, 0xB2, 0x24)


class Desk:
    """A board that shows a stage's fleet, with one session at work."""

    def __init__(self, board):
        self.board, self.stage = board, Stage()
        board.store.fleet, board.store.loading = self.stage.fleet, False
        board.store.set_week(self.stage.scene().week)
        self.main = self.session("api")
        board.plug_in()
        board.run(10)

    def session(self, project):
        main = self.stage.session(project, -self.board.now)
        main.prompt("Fix it")
        return main

    def act(self, deed, then, stride=0.1):
        """Return the refreshes that start in the `then` seconds after it."""
        board, before = self.board, len(self.refreshes)
        self.main.at = time.time()
        deed()
        board.store.changed()
        board.run(then, stride)
        return self.refreshes[before:]

    def wait(self, seconds, stride=0.5):
        return self.act(lambda: None, seconds, stride)

    @property
    def refreshes(self):
        return self.board.circuit.refreshes


@pytest.fixture
def paper(monkeypatch):
    with fast_board(monkeypatch, "heltec-e290") as board:
        yield Desk(board)


@pytest.fixture
def lcd(monkeypatch):
    with fast_board(monkeypatch, "cyd") as board:
        yield Desk(board)


def light(board):
    return board.circuit.brightness if board.picture().getbbox() else 0


def test_paper_starts_with_one_full_refresh(paper):
    assert [refresh.full for refresh in paper.refreshes] == [True]


@pytest.mark.slow
def test_a_request_shows_on_paper_at_once_and_so_does_its_end(paper):
    for _ in range(2):
        asked = paper.board.now
        (refresh,) = paper.act(lambda: paper.main.ask("Bash", command="make"), 5)
        assert refresh.at - asked < 1 and paper.board.view["n"][0] == 1
        call = paper.main.session.requests[0].call_id
        assert len(paper.act(lambda call=call: paper.main.tell(ev.CallEnded, call, "ok"), 5)) == 1
        assert paper.board.view["n"][0] == 0


@pytest.mark.slow
def test_other_changes_are_merged_into_one_refresh(paper):
    for project in ("web", "docs", "etl"):
        assert paper.act(lambda project=project: paper.session(project), 10) == []
    assert len(paper.wait(5 * MINUTE)) == 1
    assert len(paper.board.view["rows"]) == 4


@pytest.mark.slow
def test_tools_and_timers_never_refresh_paper(paper):
    for number in range(20):
        assert paper.act(lambda number=number: paper.main.read(f"{number}.py"), 60, 0.5) == []


@pytest.mark.slow
def test_every_sixth_refresh_is_full_and_clears_the_ghosts(paper):
    def ghosts():
        board = paper.board
        return ImageChops.difference(board.picture(ghosts=True), board.picture()).getbbox()

    seen = []
    for number in range(12):
        deed = paper.main.finish if number % 2 == 0 else lambda: paper.main.prompt("More")
        (refresh,) = paper.act(deed, 80, 0.5)
        seen.append((refresh.full, bool(ghosts())))
    assert seen == ([(False, True)] * 5 + [(True, False)]) * 2


@pytest.mark.parametrize("goodbye", [False, True])
def test_a_lost_relay_is_painted_once_and_then_daily(paper, goodbye):
    board, before = paper.board, paper.board.picture()
    if goodbye:
        board.loop.create_task(board.manager.say_goodbye())
        board.run(0.2)
    board.lose_relay()
    assert len(paper.wait(15)) == 1
    assert ImageChops.difference(before, board.picture()).getbbox()[3] <= panel_named("tag").head
    offline = board.picture()
    assert [refresh.full for refresh in paper.wait(2 * DAY + HOUR, stride=60)] == [True, True]
    assert board.picture() == offline
    board.plug_in()
    assert len(paper.wait(15)) == 1


def test_an_unchanged_fleet_is_sent_to_paper_once_a_day():
    pacing, sent = PaperPacing(), []
    base = context("design", PAPER, frozen=False, limits=[])
    page = build(Route(), base)
    for seconds in range(0, 4 * DAY, 30):
        # The week's totals are read a little after each midnight.
        shift = base.local(NOW + seconds - 40).date() - base.local(NOW).date()
        week = Week({day + shift: spend for day, spend in base.week.days.items()}, {})
        if pacing.is_due(page, replace(base, now=NOW + seconds, week=week), False, seconds):
            sent.append(seconds)
    assert [timedelta(seconds=b - a) for a, b in pairwise(sent[1:])] == [timedelta(days=1)] * 3


def test_a_limit_that_has_reset_leaves_the_paper():
    pacing, ctx = PaperPacing(), context("design", PAPER)
    page = build(Route(), ctx)
    due = [
        pacing.is_due(page, replace(ctx, now=NOW + minutes * MINUTE), False, minutes * MINUTE)
        for minutes in (0, 80, 90)
    ]
    assert due == [True, False, True]


def play_the_demo(board, seconds, each_second=lambda: None):
    """Through the real sources, as the relay's watcher and listener would pass it on."""
    store, cues = board.store, write_the_past(script(time.time()))

    sources = open_sources(store.settings)

    def take(batches):
        for events in batches:
            store.apply(events)

    for source in sources.values():
        take(source.scan(time.time(), start_of_interest(time.time())))
    store.loading, cue, end = False, next(cues), board.now + seconds
    board.plug_in()
    for second in range(seconds):
        while cue.at <= time.time():
            source = sources[cue.client]
            if cue.file:
                path = append(cue, cue.file)
                os.utime(path, (cue.at, cue.at))
                take(source.changed(path, time.time()))
            else:
                take([source.hook(cue.data, time.time())])
            cue = next(cues)
        for source in sources.values() if second % 5 == 0 else ():
            take(source.poll(time.time()))
        if second % 120 == 0:
            store.set_week(read_week(store.settings, time.time(), None))
        store.tick()
        each_second()
        board.run(end - seconds + second + 1 - board.now, stride=0.5)
    assert not any(part.diagnostics.faults for part in (store, *sources.values()))


@pytest.mark.slow
def test_an_hour_of_the_demo_refreshes_paper_at_most_60_times_besides_requests(monkeypatch):
    with fast_board(monkeypatch, "heltec-e290") as board:
        asked, states = {}, set()

        def watch():
            for session in board.store.fleet.sessions.values():
                states.add(session.state)
                for ask in session.requests:
                    asked.setdefault(ask.id, board.now)

        play_the_demo(board, HOUR, watch)
        starts = [refresh.at for refresh in board.circuit.refreshes]
    assert states >= {"needs_you", "working", "done", "failed"} and len(asked) > 20
    # One that comes in the middle of a refresh waits for its end.
    assert all(any(0 <= start - at < 5 for start in starts) for at in asked.values())
    assert 20 < len(starts) - len(asked) <= 60


def test_an_lcd_stays_bright_while_something_is_live(lcd):
    bright = light(lcd.board)
    lcd.wait(3 * MINUTE)
    assert light(lcd.board) == bright > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("news", ["prompt", "request", "touch"])
def test_an_lcd_dims_then_sleeps_and_wakes(lcd, news):
    board, main, bright = lcd.board, lcd.main, light(lcd.board)
    lcd.act(main.finish, 110, 0.5)
    assert light(board) == bright
    lcd.wait(20)
    assert 0 < light(board) < bright
    lcd.wait(18 * MINUTE)
    assert light(board) == 0
    if news == "touch":
        board.tap((160, 100))
        assert board.view["shape"] == "deck"  # it was blind, so it chose nothing
    else:
        lcd.act(lambda: main.prompt("More") if news == "prompt" else main.ask("Bash"), 0.5)
    assert light(board) == bright


def test_a_tap_shows_before_the_relay_answers(lcd):
    board, before = lcd.board, lcd.board.picture()
    board.cable.to_relay = None
    board.circuit.touch((160, 100))
    board.run(0.08)
    assert board.picture().getpixel((300, 100)) != before.getpixel((300, 100))


def test_a_notice_waits_for_the_receipt_of_an_answer(lcd):
    (display,) = lcd.board.manager.displays
    display.toast(State.DONE, "Allow sent", seconds=2)
    display.notify(State.DONE, "api done")
    shown = []
    for seconds in (1.5, 2, 2, 3):
        lcd.wait(seconds, 0.1)
        shown.append(lcd.board.view.get("toast", [None])[-1])
    assert shown == ["Allow sent", "api done", "api done", None]


def test_a_screenshot_waits_for_a_notice_to_leave_the_header(lcd):
    (display,) = lcd.board.manager.displays
    display.notify(State.DONE, "api done")
    lcd.wait(2, 0.1)
    assert not display.settled
    lcd.wait(4, 0.1)
    assert display.settled


def test_rows_do_not_move_under_a_finger(lcd):
    board, others = lcd.board, []
    lcd.act(lambda: others.extend(lcd.session(name) for name in ("web", "docs")), 1)
    x, y, _, _, _ = laid_out(board.view, panel_named("cyd"))[1][0]
    board.circuit.touch((x + 100, y + 20))
    board.run(0.1)
    lcd.act(lambda: others[1].ask("Bash", command="rm x"), 0.4)  # short of a long press
    assert board.view["rows"][0] == "3" and not has_color(board.picture(), AMBER, within=50)
    board.circuit.touch(None)
    board.run(1)
    assert (board.view["shape"], board.view["title"]) == ("flow", "api")
