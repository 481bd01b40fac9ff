"""The tree and the detail, drawn from the fleet's JSON."""

import re

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.api.state import session_json, state_json
from sidelight.content.text import columns
from sidelight.fleet import events as ev
from sidelight.fleet import model as m
from sidelight.fleet.reducer import Fleet
from sidelight.frontends.terminal.detail import session_lines
from sidelight.frontends.terminal.lines import render
from sidelight.frontends.terminal.live import screen
from sidelight.frontends.terminal.phrases import when
from sidelight.frontends.terminal.tree import fleet_lines

NOW = 1_798_000_000.0


def agent(id, **facts):
    return m.Agent(**{"id": id, "number": 0, "started": NOW, "last_active": NOW, **facts})


def session(id="s1", agents=(), **facts):
    times = {"started": NOW - 90, "last_active": NOW, "since": NOW - 42}
    threads = {each.id: each for each in (agent(m.MAIN), *agents)}
    names = {"key": id, "id": id, "client": "claude", "client_name": "Claude", "project": "shop"}
    return m.Session(number=1, agents=threads, **{**names, **times, **facts})


def state(*sessions, everything=False):
    fleet = Fleet(lambda *_: None)
    fleet.sessions = {each.key: each for each in sessions}
    return state_json(fleet, NOW, everything)


def plain(lines):
    return [click.unstyle(render(line)) for line in lines]


def test_what_has_not_been_read_is_null_and_not_zero():
    (entry,) = state(session(agents=[agent("a")]))["sessions"]
    unknown = ("machine", "cwd", "branch", "title", "tokens", "cost_usd", "client_cost_usd")
    assert [entry[key] for key in unknown] == [None] * len(unknown)
    assert [entry["agents"][0][key] for key in ("tokens", "parent_id", "type")] == [None] * 3


def test_an_ended_session_leaves_after_ten_minutes_unless_all_are_asked_for():
    ended = [session(str(age), state=m.State.ENDED, since=NOW - age) for age in (599, 600)]
    assert [each["id"] for each in state(*ended)["sessions"]] == ["599"]
    assert len(state(*ended, everything=True)["sessions"]) == 2


def test_the_tree_puts_what_needs_you_first_and_agents_under_their_parents():
    ask = m.Request(id="r", agent_id="b", kind="permission", opened=NOW, tool="Bash", target="ls")
    agents = [
        agent("a", type="Plan", state="working", activity="searching", last_active=NOW - 130),
        agent("c", type="Explore", state="done", answer="Two files."),
        agent("b", type="Test", state="needs_you", parent_id="a"),
    ]
    spend = m.Spend(m.Tokens(1000, 200), 0.5, 100)
    waiting = session(
        "s2", agents, state=m.State.NEEDS_YOU, requests=[ask], spend=spend, name="Fix"
    )
    fleet = state(session(project="blog"), waiting)
    assert plain(fleet_lines(fleet, NOW)) == [
        "2 sessions  1 needs you  1 idle",
        "",
        "▲ shop  needs you 42s  Fix",
        "  s2 · Claude · 1.2k tokens · $0.50+",
        "  Bash: ls",
        "  ├ ◐ Plan  working · searching · quiet 2m",
        "  │ └ ▲ Test  needs you · Bash: ls",
        "  └ ✓ Explore  done",
        "      Two files.",
        "",
        "○ blog  idle 42s",
        "  s1 · Claude",
    ]
    assert len(fleet_lines(fleet, NOW, brief=True)) == 2 + 5
    assert click.style("▲", fg="yellow") in render(fleet_lines(fleet, NOW)[2])


@given(st.lists(st.none() | st.integers(0, 9), max_size=8))
def test_every_agent_shows_once_whatever_it_names_as_its_parent(parents):
    agents = [agent(f"a{n}", type=f"<{n}>", parent_id=f"a{p}") for n, p in enumerate(parents)]
    text = "\n".join(plain(fleet_lines(state(session(agents=agents)), NOW)))
    assert sorted(re.findall(r"<(\d)>", text)) == [str(n) for n in range(len(parents))]


def test_ids_are_long_enough_to_tell_apart():
    ids = ["01a2ae15-a397", "01a2ae15-b2fe", "3a010c2b-4608"]
    lines = plain(fleet_lines(state(*map(session, ids)), NOW, brief=True))
    assert [line.split()[-1] for line in lines[2:]] == ["01a2ae15-a", "01a2ae15-b", "3a010c2b"]


@pytest.mark.parametrize("width", [1, 7, 40, 500])
def test_an_agents_text_stays_text_and_within_the_width(width):
    text = "[red]修\x1b[2J\x1b]52;c;eA==\x07\r\n\u202e\x9b1m\x08复"
    problem = m.Problem(kind="limit", cause=text, at=NOW, request_ids=(text,), resets_at=1e30)
    call = m.Call(id="c", tool=text, kind="run", target=text, started=NOW)
    facts = dict.fromkeys(("type", "task", "model", "effort", "answer", "activity"), text)
    threads = [agent(id, state="working", steps=[call], **facts) for id in (m.MAIN, text)]
    hostile = session(
        text,
        threads,
        state=m.State.FAILED,
        problem=problem,
        turns=[m.Turn(prompt=text, started=NOW)],
        workflows={"w": m.Workflow(id="w", name=text, started=NOW)},
        **dict.fromkeys(("project", "cwd", "branch", "machine", "account"), text),
    )
    lines = [*fleet_lines(state(hostile), NOW), *session_lines(session_json(hostile, NOW), NOW)]
    assert "[red]修" in "".join(plain(lines))
    for line in lines:
        shown = re.sub(r"\x1b\[\d+m", "", render(line, width))
        assert shown.isprintable() and columns(shown) <= width


def test_a_short_window_drops_finished_agents_first_and_says_so():
    agents = [agent(f"a{n}", state="done" if n else "working") for n in range(9)]
    fleet = state(session("s1", agents), session("s2", project="blog"))
    lines = [click.unstyle(line) for line in screen(fleet, NOW, 80, 6)]
    assert lines[3:] == ["  └ ◐ agent  working", "○ blog  idle 42s  s2", "… 8 more"]


def test_a_date_of_another_year_names_it():
    assert re.fullmatch(r"\d+ Dec", when(NOW - 9 * 86400, NOW))
    assert re.fullmatch(r"\d+ Dec 2025", when(NOW - 374 * 86400, NOW))


@pytest.mark.parametrize(
    ("window", "shown"),
    [(None, "250k tokens"), (1_000_000, "25% of 1M"), (200_000, "100% of 200k")],
)
def test_context_is_a_share_only_of_a_reported_window_and_never_over_all(window, shown):
    fleet = Fleet(lambda *_: None)
    fleet.apply(ev.SessionSeen("key", NOW, "s1", "claude", "Claude"))
    fleet.apply(ev.AgentSeen("key", NOW, m.MAIN, context_window=window))
    fleet.apply(ev.ContextFilled("key", NOW, 250_000))
    lines = session_lines(session_json(fleet.sessions["key"], NOW), NOW)
    (context,) = [line[1].text for line in lines if line and line[0].text.startswith("Context")]
    assert context.endswith(shown)


def test_an_old_reading_of_a_limit_shows_its_age():
    fleet = Fleet(lambda *_: None)
    fleet.apply(ev.SessionSeen("key", NOW, "s1", "claude", "Claude"))
    fleet.apply(ev.LimitRead("key", NOW, 300, 42, None))
    shown = [render(fleet_lines(state_json(fleet, now), now)[1]) for now in (NOW, NOW + 7200)]
    assert list(map(click.unstyle, shown)) == [
        "Claude 5h  42% used",
        "Claude 5h  42% used  read 2h ago",
    ]


def test_no_sessions_is_said_only_when_it_is_true():
    empty = state()
    assert plain(fleet_lines(empty, NOW)) == ["No sessions"]
    assert plain(fleet_lines(empty | {"loading": True}, NOW)) == ["Still reading sessions…"]
    assert plain(fleet_lines(empty | {"warnings": ["Cannot read it."]}, NOW)) == ["Cannot read it."]


def test_a_question_is_shown_and_comes_first_among_the_done():
    newer = session("s1", state=m.State.DONE, unread=True, since=NOW - 5)
    asking = session("s2", state=m.State.DONE, unread=True, asks="Round each line?")
    lines = plain(fleet_lines(state(newer, asking), NOW, brief=True))
    assert lines[2] == "✓ shop  done 42s · unread  Asks: Round each line?  s2"


def test_a_limit_that_will_not_last_says_when_it_runs_out():
    limit = {"client_name": "Claude", "account": None, "window_minutes": 300, "used_percent": 80}
    limit |= {"read_at": NOW, "resets_at": NOW + 900, "runs_out_at": NOW + 600}
    line = plain(fleet_lines(state() | {"limits": [limit]}, NOW))[1]
    assert line.endswith(f"runs out about {when(NOW + 600, NOW)}  resets {when(NOW + 900, NOW)}")
