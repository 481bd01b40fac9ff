"""A fleet, through the feed's lines, into a mirror and the desk's own fleet."""

import typing
from datetime import date
from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sidelight.fleet import events as ev
from sidelight.fleet import model
from sidelight.fleet.machines import Machine, distinct_limits
from sidelight.fleet.model import Limit, Spend, Text, Tokens
from sidelight.fleet.reducer import Fleet
from sidelight.fleet.steps import MOST_STEPS
from sidelight.frontends.board.manager import shows
from sidelight.live.totals import joined_week
from sidelight.remote import lines, messages, records
from sidelight.remote.changes import Changes
from sidelight.remote.clock import TIMES, corrected
from sidelight.remote.lines import BrokenFeed, LineReader, LineWriter
from sidelight.remote.messages import Beat, FromFeed, Round
from sidelight.remote.mirror import Mirror
from sidelight.settings.schema import DisplaySettings
from sidelight.usage.summary import Week
from tests.support import claude_captures
from tests.support.replay import in_order

NOW = 1_800_000_000.0


class Line:
    def __init__(self):
        self.mirror = Mirror("far")
        self.changes, self.writer, self.reader = Changes(), LineWriter(), LineReader(FromFeed)

    def carry(self, fleet):
        data = b"".join(map(self.writer.line, self.changes.since_last(fleet, [], None)))
        for message in self.reader.feed(data):
            (self.mirror.finish if isinstance(message, Round) else self.mirror.expect)(message)
        return len(data)

    def assert_equals(self, fleet):
        assert self.mirror.sessions == {
            f"far/{key}": replace(
                each,
                key=f"far/{key}",
                machine="far",
                unread=False,
                requests=[replace(ask, id=f"far/{ask.id}") for ask in each.requests],
            )
            for key, each in fleet.sessions.items()
        }
        assert self.mirror.limits == fleet.limits
        assert self.mirror.timeline == {
            replace(each, session=f"far/{each.session}") for each in fleet.timeline
        }


def fleet_of(*keys, via="hook"):
    fleet = Fleet(lambda *_: None)
    for key in keys:
        fleet.apply(ev.SessionSeen(key, NOW, key, "claude", "Claude", via))
        fleet.apply(ev.Prompted(key, NOW, "p", Text("Go"), via))
    return fleet


def machine_of(fleet):
    line = Line()
    line.carry(fleet)
    return Machine(name="far", sessions=line.mirror.sessions, timeline=line.mirror.timeline)


@pytest.mark.parametrize("name", claude_captures.NAMES)
def test_the_mirror_equals_the_fleet_all_through_a_recording(name, tmp_path):
    play, line = claude_captures.player(tmp_path), Line()
    for step in in_order(claude_captures.files(name), claude_captures.hooks(name)):
        line.carry(play.play([step]).fleet)
        line.assert_equals(play.fleet)
    assert line.mirror.sessions


def test_one_more_step_costs_little_however_long_the_session_and_old_steps_leave():
    fleet, line = fleet_of("a"), Line()
    for number in range(MOST_STEPS + 1):
        fleet.apply(ev.Said("a", NOW + number, f"m{number}", "reply", Text("word " * 100)))
    assert line.carry(fleet) > 300_000
    fleet.apply(ev.Said("a", NOW + 1000, "last", "reply", Text("Done")))
    assert line.carry(fleet) < 2500
    line.assert_equals(fleet)
    assert line.carry(fleet) == 0


def test_sessions_leave():
    fleet, line = fleet_of("a", "b"), Line()
    line.carry(fleet)
    fleet.drop({"b"})
    line.carry(fleet)
    line.assert_equals(fleet)


def test_the_format_carries_every_field_and_value_of_the_model():
    """Add a new field to remote/format.py with a default. A new value needs an older stand-in."""

    def values(hint):
        if typing.get_origin(hint) is typing.Literal:
            return set(typing.get_args(hint))
        if hint is model.State:
            return set(hint)
        return set().union(*map(values, typing.get_args(hint)))

    the_desks_own = {"unread", "dismissed", "muted", "prompts"}
    for ours, record in records.PAIRS:
        hints, carried = typing.get_type_hints(ours), typing.get_type_hints(record)
        assert hints.keys() - the_desks_own == carried.keys(), ours
        assert all(values(hints[name]) <= values(carried[name]) for name in carried), ours


def test_times_come_onto_our_clock_and_a_waiting_request_stays_the_same_one():
    fleet, line = fleet_of("a"), Line()
    fleet.apply(ev.RequestOpened("a", NOW + 5, "r", ev.ToolUse("Bash")))
    fleet.apply(ev.LimitRead("a", NOW, 300, 40.0, resets_at=NOW + 600))
    line.mirror.set_clock(3600)
    line.carry(fleet)
    (asked,) = line.mirror.sessions["far/a"].requests
    assert asked.opened == NOW + 5 - 3600
    line.mirror.set_clock(-60)
    fleet.apply(ev.Active("a", NOW + 6))
    line.carry(fleet)
    session, (limit,) = line.mirror.sessions["far/a"], line.mirror.limits
    assert session.requests[0] is asked
    assert (asked.opened, session.main.steps[0].started) == (NOW + 65, NOW + 60)
    assert (limit.read_at, limit.resets_at) == (NOW + 60, NOW + 600)
    assert min(moment.at for moment in line.mirror.timeline) == NOW + 60


def test_absurd_numbers_from_a_feed_can_still_be_worded():
    fleet, line = fleet_of("a"), Line()
    fleet.apply(ev.LimitRead("a", NOW, 300, 40.0, resets_at=1e300))
    for message in line.changes.since_last(fleet, [], None):
        if isinstance(message, messages.AgentNews):
            message.agent.context_tokens = 10**400
        (line.mirror.finish if isinstance(message, Round) else line.mirror.expect)(message)
    assert date.fromtimestamp(line.mirror.limits[0].resets_at).year == 2242
    assert line.mirror.sessions["far/a"].main.context_tokens == 2**53


def test_a_file_name_that_is_not_text_costs_one_character():
    line = Line()
    line.carry(fleet_of("a\udcff"))
    assert [each.id for each in line.mirror.sessions.values()] == ["a?"]


@pytest.mark.parametrize(
    ("typed", "shown"), [(" CAFÉ", True), ("café@far", True), ("café@near", False)]
)
def test_a_displays_filter_may_name_the_machine(typed, shown):
    (session,) = machine_of(fleet_of("a")).sessions.values()
    display = SimpleNamespace(settings=DisplaySettings(projects=[typed]))
    assert shows(display, replace(session, project="cafe\u0301")) == shown


def test_every_number_in_the_model_is_known_to_be_a_time_or_not():
    floats = {
        name
        for kind in vars(model).values()
        if isinstance(kind, msgspec.StructMeta)
        for name, hint in typing.get_type_hints(kind).items()
        if float in (hint, *typing.get_args(hint))
    }
    others = {"priced_usd", "client_cost_usd", "used_percent", "waited", "resets_at", "stale_since"}
    others.add("client_usd")
    assert floats - others == TIMES


@given(st.floats(0, 30), st.floats(0, 30), st.floats(-1e5, 1e5))
def test_a_delay_is_never_taken_for_a_change_of_clock(there, back, ahead):
    assert corrected(ahead, NOW + there + ahead, NOW + there + back, there + back) == ahead
    assert corrected(ahead, NOW + 0.01 + ahead + 90, NOW + 0.02, 0.02) == pytest.approx(
        ahead + 90, abs=0.001
    )


@given(st.lists(st.binary(max_size=20), min_size=3, max_size=3), st.integers(1, 40))
def test_rubbish_between_lines_is_skipped_however_the_bytes_arrive(rubbish, size):
    writer, reader = LineWriter(), LineReader(FromFeed)
    beats = [Beat(number, NOW, None) for number in range(2)]
    first, second = (writer.line(beat).replace(b"\n", b"\r\n") for beat in beats)
    data = rubbish[0] + first + rubbish[1] + b"\n" + second + rubbish[2]
    chunks = [data[at : at + size] for at in range(0, len(data), size)]
    assert [message for chunk in chunks for message in reader.feed(chunk)] == beats


def test_unknown_types_and_fields_are_ignored_and_banners_are_counted():
    reader = LineReader(FromFeed)
    data = b'Welcome\n{"a": 1}\n' + b"[" * 5000 + b'\n{"n":1,"type":"novelty"}\n'
    data += b'{"n":2,"type":"beat","ping":1,"now":2,"hooks":3,"more":4}\n'
    assert (list(reader.feed(data)), reader.skipped) == ([Beat(1, 2, 3)], 3)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"n":1,"tyNOISEpe"beat"}\n{"n":2,"type":"x"}\n', "A line was lost"),
        (b'{"n":1,"type":"beat"}\n', "cannot be understood"),
        (b"x" * (lines.LONGEST_LINE + 1), "over 32 MB"),
        (b"y\n" * (lines.MOST_RUBBISH + 1), "not a feed's"),
    ],
    ids=["lost", "wrong", "long", "endless"],
)
def test_what_cannot_be_trusted_ends_the_conversation(data, cause):
    with pytest.raises(BrokenFeed, match=cause):
        list(LineReader(FromFeed).feed(data))


def test_half_a_session_is_refused_and_changes_nothing():
    mirror = Mirror("far")
    *news, round = Changes().since_last(fleet_of("a"), [], None)
    mirror.expect(next(each for each in news if isinstance(each, messages.SessionNews)))
    with pytest.raises(BrokenFeed):
        mirror.finish(round)
    assert not mirror.sessions


def test_adopted_sessions_keep_numbers_of_their_own_and_join_the_timeline():
    desk = fleet_of("a")
    desk.adopt({"far": machine_of(fleet_of("b", "c"))})
    desk.apply(ev.SessionSeen("d", NOW, "d", "claude", "Claude"))
    desk.adopt({"far": machine_of(fleet_of("c"))})
    numbers = {key: each.number for key, each in desk.sessions.items()}
    assert numbers == {"a": 1, "far/c": 3, "d": 4}
    assert {moment.session for moment in desk.timeline} == {"a", "far/c"}
    desk.adopt({})
    assert set(desk.sessions) == {"a", "d"}


@pytest.mark.parametrize(
    ("here", "there", "shown"), [("file", "hook", "far/a"), ("hook", "file", "a")]
)
def test_a_session_in_a_shared_folder_shows_once_from_where_its_hooks_are(here, there, shown):
    desk = fleet_of("a", via=here)
    desk.adopt({"far": machine_of(fleet_of("a", via=there))})
    assert list(desk.sessions) == [moment.session for moment in desk.timeline] == [shown]


def account(used, read_at, week_resets=NOW + 90_000):
    common = {"client": "claude", "client_name": "Claude", "account": None, "read_at": read_at}
    return [
        Limit(**common, window_minutes=300, used_percent=used, resets_at=NOW + 3600),
        Limit(**common, window_minutes=10080, used_percent=used / 2, resets_at=week_resets),
    ]


def test_one_account_shows_its_newest_reading_and_another_is_named_for_its_machine():
    others = {"same": account(60, NOW + 1), "work": account(10, NOW, week_resets=NOW + 200_000)}
    others["also-work"] = account(8, NOW - 5, week_resets=NOW + 200_001)
    limits = distinct_limits(account(50, NOW), others)
    assert [(each.account, each.used_percent) for each in limits] == [
        (None, 60),
        (None, 30),
        ("work", 10),
        ("work", 5),
    ]


def week(first_day, model):
    day = Spend(Tokens(output=1), 1.0)
    days = {date(2026, 12, first_day + number): day for number in range(7)}
    return Week(days, {model: Spend(Tokens(output=7), 7.0)})


def test_weeks_are_added_and_an_old_one_counts_only_the_days_that_remain():
    joined = joined_week(week(10, "opus"), [week(10, "opus"), week(8, "haiku")])
    assert [spend.priced_usd for spend in joined.days.values()] == [3, 3, 3, 3, 3, 2, 2]
    assert {name: spend.priced_usd for name, spend in joined.models.items()} == {"opus": 14, "": 5}
