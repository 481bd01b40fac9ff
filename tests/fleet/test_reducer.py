import pickle

from hypothesis import given
from hypothesis import strategies as st

from sidelight.content.order import by_urgency, is_listed
from sidelight.fleet import events as ev
from sidelight.fleet import steps
from sidelight.fleet.model import State, Text, Tokens
from sidelight.fleet.reducer import KEPT_SECONDS
from tests.support.fleets import KEY, fleet_after

TIMES = st.integers(1, 40).map(float)
AGENTS = st.sampled_from(["", "a", "b"])
IDS = st.sampled_from("xyz")
USE = st.just(ev.ToolUse("Bash", "run", "make"))
ENDINGS = st.sampled_from(["stop", "interrupt", "error", "refusal"])
TOKENS = st.integers(0, 99).map(lambda output: Tokens(1, output))


def event(kind, *fields):
    return st.builds(kind, st.just(KEY), TIMES, *fields)


EVENTS = st.lists(
    event(ev.Prompted, IDS, st.just(Text("Go")), st.sampled_from(["hook", "file"]))
    | event(ev.Active, AGENTS)
    | event(ev.Started, AGENTS)
    | event(ev.Finished, ENDINGS, AGENTS)
    | event(ev.CallStarted, IDS, USE, AGENTS, st.booleans())
    | event(ev.CallEnded, IDS, st.sampled_from(["ok", "failed"]))
    | event(ev.Spent, IDS, st.just("model"), TOKENS, AGENTS)
    | event(ev.RequestOpened, IDS, USE, AGENTS)
    | event(ev.RequestClosed, IDS)
    | event(ev.StatusRead, st.sampled_from(["busy", "idle", "permission"]))
    | event(ev.Launched)
    | event(ev.Exited),
    max_size=25,
)


@given(EVENTS)
def test_the_state_is_the_first_that_holds(events):
    fleet = fleet_after(events)
    fleet.tick(50)
    session = fleet.sessions[KEY]
    states = {agent.state for agent in session.agents.values()}
    if session.state != State.ENDED:
        assert (session.state == State.NEEDS_YOU) == bool(session.requests)
    if session.state not in (State.NEEDS_YOU, State.WORKING):
        assert not states & {"working", "needs_you"}
    assert all(turn.ended is None or turn.ended >= turn.started for turn in session.turns)


@given(EVENTS, st.randoms())
def test_totals_depend_on_neither_order_nor_repeats(events, random):
    largest = {}
    for each in events:
        if isinstance(each, ev.Spent):
            largest[each.id] = max(largest.get(each.id, 0), each.tokens.output)
    session = fleet_after(random.sample(events * 2, 2 * len(events))).sessions[KEY]
    assert session.spend.tokens == Tokens(len(largest), sum(largest.values()))
    own = [agent.spend.tokens.total for agent in session.agents.values()]
    assert sum(own) == session.spend.tokens.total


@given(EVENTS)
def test_an_exit_ends_everything(events):
    session = fleet_after([*events, ev.Exited(KEY, 41)]).sessions[KEY]
    assert (session.state, session.requests) == (State.ENDED, [])
    assert all(agent.call is None for agent in session.agents.values())


def test_an_unknown_model_is_unpriced_and_not_free():
    spent = ev.Spent(KEY, 1, "x", "mystery", Tokens(3, 4))
    spend = fleet_after([spent], lambda *_: None).sessions[KEY].spend
    assert (spend.cost_usd, spend.unpriced_tokens) == (None, 7)


def test_the_most_urgent_comes_first_and_ended_sessions_leave():
    fleet = fleet_after(
        [
            ev.Exited("ended", 1),
            ev.Finished("done", 1, "stop"),
            ev.Active("working", 1),
            ev.Finished("refused", 1, "refusal"),
            ev.Finished("failed", 1, "error"),
            ev.RequestOpened("asks", 1, "r", ev.ToolUse("Bash")),
        ]
    )
    order = [each.id for each in by_urgency(fleet.sessions.values())]
    assert order == ["asks", "refused", "failed", "working", "done", KEY, "ended"]
    assert [is_listed(fleet.sessions["ended"], now) for now in (600, 602)] == [True, False]


def test_memory_is_bounded_within_a_session_and_over_time():
    text = Text("x" * 50_000)
    fleet = fleet_after([ev.Said(KEY, n, str(n), "reply", text) for n in range(1000)])
    agent = fleet.sessions[KEY].main
    assert (len(agent.steps), agent.dropped_steps) == (steps.MOST_STEPS, 400)
    assert sum(len(step.text.text) for step in agent.steps) < 2 * steps.TEXT_BUDGET
    assert all(len(step.text.text) + step.text.cut == 50_000 for step in agent.steps)
    assert (fleet.prune(KEPT_SECONDS + 1001), fleet.sessions) == ([KEY], {})


def test_calls_that_were_told_under_two_ids_are_forgotten_under_both():
    def size_after(calls):
        fleet = fleet_after([])
        for n in range(calls):
            use = ev.ToolUse("Bash", "run", f"make {n:05}")
            fleet.apply(ev.CallStarted(KEY, n, f"guess{n:05}", use, guessed=True))
            fleet.apply(ev.CallStarted(KEY, n, f"told{n:05}", use))
        assert fleet.sessions[KEY].main.call_count == calls
        return len(pickle.dumps(fleet._trackers[KEY].steps))

    assert size_after(3 * steps.MOST_STEPS) < 1.05 * size_after(steps.MOST_STEPS)


def test_a_call_left_without_a_result_gives_way_to_the_next_turns():
    old, new = (ev.ToolUse("Bash", "run", command) for command in ("make", "ls"))
    prompted = [ev.CallStarted(KEY, 1, "x", old), ev.Prompted(KEY, 2, "p", Text("Go"), "file")]
    assert fleet_after(prompted).sessions[KEY].main.call.target == "make"
    fleet = fleet_after([*prompted, ev.CallStarted(KEY, 3, "y", new)])
    assert fleet.sessions[KEY].main.call.target == "ls"
