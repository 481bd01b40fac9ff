"""Facts that come twice, late or in any order give the same states."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.fleet import events as ev
from sidelight.fleet.model import Job, Text
from sidelight.fleet.notices import Noticer
from tests.support.fleets import KEY, MAKE, fleet_after

AGENTS = st.sampled_from(["", "a"])
ENDINGS = st.sampled_from(["stop", "interrupt", "error", "refusal"])


@st.composite
def histories(draw):
    """Each fact has a time of its own, and each call or request is begun once."""
    facts = []
    for at in map(float, range(1, draw(st.integers(1, 14)) + 1)):
        id, agent = str(at), draw(AGENTS)
        some_id = str(float(draw(st.integers(1, int(at)))))
        job = draw(st.sampled_from("xy"))
        choices = [
            ev.Prompted(KEY, at, id, Text(id), "file"),
            ev.Active(KEY, at, agent),
            ev.Started(KEY, at, "a"),
            ev.Finished(KEY, at, draw(ENDINGS), agent),
            ev.CallStarted(KEY, at, id, ev.ToolUse("Bash", "run", id), agent),
            ev.RequestOpened(KEY, at, id, MAKE, agent, draw(st.sampled_from([None, some_id]))),
            ev.CallEnded(KEY, at, some_id, "ok"),
            ev.RequestClosed(KEY, at, some_id),
            ev.StatusRead(KEY, at, draw(st.sampled_from(["alive", "busy", "idle"]))),
            ev.Launched(KEY, at),
            ev.Exited(KEY, at, draw(st.booleans()), exact=True),
            ev.JobStarted(KEY, at, Job(job, "monitor")),
            ev.JobEnded(KEY, at, job),
            ev.JobsListed(KEY, at, ("monitor",), ()),
            ev.StatusRead(KEY, at, draw(st.sampled_from(["permission", "question"]))),
        ]
        facts.append(draw(st.sampled_from(choices)))
    return facts


def states_after(facts):
    fleet = fleet_after(facts)
    fleet.tick(30)
    session = fleet.sessions[KEY]
    return (
        session.state,
        {id: agent.state for id, agent in session.agents.items()},
        [(request.kind, request.agent_id) for request in session.requests],
        sorted(job.id for job in session.jobs),
    )


@given(histories(), st.data())
def test_states_depend_on_neither_order_nor_repeats(facts, data):
    assert states_after(data.draw(st.permutations(facts * 2))) == states_after(facts)


def test_a_request_that_was_closed_before_it_is_reported_stays_closed():
    facts = [ev.RequestClosed(KEY, 2, "r"), ev.RequestOpened(KEY, 3, "r", MAKE)]
    assert states_after(facts)[0] == "working"


def test_an_old_status_does_not_beat_a_newer_one():
    assert states_after([ev.StatusRead(KEY, 5, "idle"), ev.StatusRead(KEY, 4, "busy")])[0] == "idle"


def hook(fleet, event):
    fleet.apply(ev.SessionSeen(KEY, event.at, KEY, "client", "Client", "hook"))
    fleet.apply(event)


@pytest.mark.parametrize("step", [0.5, 3, 3600])
@pytest.mark.parametrize("ticks_first", [True, False])
def test_a_clock_that_is_set_back_changes_no_state_and_loses_no_notice(step, ticks_first):
    fleet, now = fleet_after([]), 10_000
    session, noticer = fleet.sessions[KEY], Noticer(now - 1)
    fleet.tick(now)
    hook(fleet, ev.Prompted(KEY, now, "p1", Text("Go"), "hook"))
    now -= step
    if ticks_first:
        fleet.tick(now)
    assert noticer.look(fleet.sessions, [], now) == []
    hook(fleet, ev.Finished(KEY, now + 0.1, "stop"))
    assert (session.state, session.since) == ("done", now + 0.1)
    fleet.tick(now + 1)
    assert [notice.state for notice in noticer.look(fleet.sessions, [], now + 1)] == ["done"]
    hook(fleet, ev.Prompted(KEY, now + 1.1, "p2", Text("Again"), "hook"))
    assert (session.state, [turn.prompt for turn in session.turns]) == ("working", ["Go", "Again"])
