"""One session at a glance: its main agent, advisor and subagents, and its latest tool calls."""

from typing import Literal

from msgspec import Struct

from sidelight.content import family, words
from sidelight.content.doing import agent_doing
from sidelight.content.names import Name, session_names
from sidelight.content.order import title_of
from sidelight.content.parts import Elapsed, Gauge, Link, Phrase, Screen, Timed
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LIVE, agent_state, session_state
from sidelight.content.text import cut, one_line
from sidelight.content.workflow import progress, workflow_name, workflow_state
from sidelight.fleet.model import MAIN, Agent, Call, Message, Outcome, Session, State, Workflow

_EFFORTS = {"minimal": 1, "low": 1, "medium": 2, "high": 3, "xhigh": 4, "max": 5, "ultra": 5}
_STEPS_FOR_A_DOT = 3  # looked at, since replies come between calls
_CONTEXT_IS_TIGHT = 85  # percent


class Tile(Struct, kw_only=True):
    """An agent, or something that stands beside the agents."""

    kind: Literal["main", "advisor", "request", "agents", "workflow", "actions"]
    id: str  # short, and stable within the session
    state: str | None
    title: str
    count: int = 1  # of agents of one type
    doing: Phrase
    note: Timed = ""
    link: Link | None = None


class Overview(Screen):
    session: str
    name: Name
    state: str
    prompt: str  # the latest
    about: str  # its model, effort and branch
    summaries: list[Timed]  # its cost and time, in ever fewer words
    effort: int  # 1 to 5, or 0 if it is unknown
    gauges: list[Gauge]  # to-dos and context
    main: Tile
    advisor: Tile | None
    tiles: list[Tile]  # the open request, then what is running, then the rest
    transcript: str  # its path, or empty


class Dot(Struct):
    """A tool call, as no more than how it went."""

    number: int
    outcome: Outcome
    spawned: Link | None


class RecentStep(Struct):
    phrase: Phrase
    is_call: bool
    failed: bool = False


class Activity(Struct):
    dots: list[Dot]  # oldest first
    recent: list[RecentStep]  # oldest first, and never empty


def overview(snapshot: Snapshot, key: str) -> Overview:
    session = snapshot.session(key)
    main = session.main
    model = words.model(main.model) or session.client_name
    return Overview(
        session=key,
        name=session_names(snapshot)[key],
        state=session_state(session).value,
        prompt=one_line(session.turns[-1].prompt if session.turns else title_of(session), 300),
        about=words.join(model, one_line(main.effort), one_line(session.branch)),
        summaries=_summaries(session),
        effort=_EFFORTS.get((main.effort or "").lower(), 0),
        gauges=_gauges(session),
        main=_main(snapshot, session, model),
        advisor=advisor_tile(session),
        tiles=_tiles(snapshot, session),
        transcript=one_line(session.transcript, 4096),
    )


def activity(snapshot: Snapshot, key: str, dots: int = 40, lines: int = 3) -> Activity:
    """The main thread's latest steps, and the calls that its subagents are in the middle of."""
    session = snapshot.session(key)
    running = [agent.call for agent in session.agents.values() if agent.call and agent.id != MAIN]
    # Subagents get a third of the dots at most, or a workflow would leave none to the main thread.
    running = sorted(running, key=lambda call: call.started)[-(dots // 3 or 1) :]
    latest = session.main.steps[-_STEPS_FOR_A_DOT * max(dots, lines) :]
    steps = sorted([*latest, *running], key=lambda step: step.started)
    calls = [step for step in steps if isinstance(step, Call)][-dots:]
    told = [step for step in steps if isinstance(step, Call) or step.text.text][-lines:]
    nothing = "Cannot read its files" if session.state == State.UNKNOWN else "No tool calls seen"
    return Activity(
        [_dot(session, call) for call in calls],
        list(map(_recent, told)) or [RecentStep(Phrase(nothing), False)],
    )


def advisor_tile(session: Session) -> Tile | None:
    if not session.advisor_calls:
        return None
    calls = words.count(session.advisor_calls, "call")
    is_busy = session.advisor_busy and not session.stale_since
    last = Elapsed(session.advisor_at, ago=True) if session.advisor_at else ""
    return Tile(
        kind="advisor",
        id="advisor",
        state="working" if is_busy else None,
        title="Advisor",
        doing=Phrase("advising" if is_busy else calls),
        note=calls if is_busy else last,
    )


def _main(snapshot: Snapshot, session: Session, model: str) -> Tile:
    main, problem = session.main, session.problem
    doing = agent_doing(snapshot, session, main)
    note = words.join(session.client_name if main.model else "", family.used_tokens(session, main))
    if session.stale_since:
        doing += f" since {snapshot.when(session.stale_since)}"
    elif problem and problem.resets_at:
        note = f"resets {snapshot.when(problem.resets_at)}"
    is_alone = len(session.agents) == 1
    return Tile(
        kind="main",
        id="main",
        state=agent_state(session, main),
        title=model,
        doing=Phrase(doing),
        note=note,
        link=Link("agent", session.key, MAIN) if is_alone else Link("agents", session.key),
    )


def _gauges(session: Session) -> list[Gauge]:
    gauges = []
    if session.problem and session.problem.resets_at:
        return []  # the time of the reset matters more
    if total := session.todos_total:
        done = session.todos_done
        gauges.append(Gauge("To-dos", done * 100 // total, f"{done}/{total}", "done"))
    if (percent := family.context_percent(session.main)) is not None:
        tint = "needs_you" if percent >= _CONTEXT_IS_TIGHT else None
        gauges.append(Gauge("Context", percent, f"{percent}%", tint))
    return gauges


def _summaries(session: Session) -> list[Timed]:
    cost = words.session_cost(session)
    percent, held = family.context_percent(session.main), session.main.context_tokens
    context = f"{percent}%" if percent is not None else words.tokens(held) if held else ""
    extra = context and f"context {context}"
    if percent is not None and not session.todos_total:  # its gauge is then the first
        extra = cut(one_line(session.branch), 40)
    lead, tail = cost and f"{cost} · ", extra and f" · {extra}"
    if session.stale_since:
        return [cost]
    if session.state not in LIVE:
        return [Elapsed(session.since, lead, ago=True), cost]
    began = session.turns[-1].started if session.turns else session.since
    return [Elapsed(began, lead, tail), Elapsed(began, lead), cost]


def _tiles(snapshot: Snapshot, session: Session) -> list[Tile]:
    groups = family.agents_by_type(session).items()
    tiles = [_workflow(session, *numbered) for numbered in enumerate(session.workflows.values())]
    tiles += [_group(snapshot, session, name, agents) for name, agents in groups]
    tiles.sort(key=lambda tile: tile.state not in LIVE)
    return [_request(session), *tiles] if session.requests and not session.stale_since else tiles


def _request(session: Session) -> Tile:
    request, others = session.requests[0], len(session.requests) - 1
    subject = one_line(request.target or request.description)
    return Tile(
        kind="request",
        id="ask",
        state="needs_you",
        title=one_line(request.tool * (request.kind == "permission")) or request.kind.title(),
        doing=Phrase("", subject, kind=request.tool_kind) if subject else Phrase("needs you"),
        note=Elapsed(request.opened, after=f" · {others} more" if others else ""),
        link=Link("request", session.key, item=request.id),
    )


def _group(snapshot: Snapshot, session: Session, name: str, agents: list[Agent]) -> Tile:
    lead, key = family.representative(session, agents), session.key
    models = {words.model(agent.model, version=False) for agent in agents} - {""}
    model = words.count(len(models), "model") if len(models) > 1 else cut("".join(models), 22)
    return Tile(
        kind="agents",
        id=f"g{agents[0].number}",
        state=agent_state(session, lead),
        title=name,
        count=len(agents),
        doing=Phrase(agent_doing(snapshot, session, lead)),
        note=words.join(model, family.used_tokens(session, *agents)),
        link=Link("agents", key, item=name) if len(agents) > 1 else Link("agent", key, lead.id),
    )


def _workflow(session: Session, number: int, workflow: Workflow) -> Tile:
    size = sum(len(phase.agents) for phase in workflow.phases)
    return Tile(
        kind="workflow",
        id=f"w{number}",
        state=workflow_state(session, workflow),
        title=workflow_name(workflow),
        doing=Phrase(progress(session, workflow)),
        note=words.join("Workflow", words.count(size, "agent") if size else ""),
        link=Link("workflow", session.key, item=workflow.id),
    )


def _dot(session: Session, call: Call) -> Dot:
    is_lost = call.outcome == "pending" and session.stale_since
    id = call.spawned
    is_kept = id in session.agents or id in session.workflows
    spawned = family.spawned_link(session, id) if id and is_kept else None
    return Dot(call.number, "interrupted" if is_lost else call.outcome, spawned)


def _recent(step: Call | Message) -> RecentStep:
    if isinstance(step, Message):
        lead = "› " if step.role == "prompt" else ""
        return RecentStep(Phrase(lead, one_line(step.text.first_line)), False)
    lead = "" if step.outcome in ("ok", "pending") else f"{step.outcome}: "
    phrase = Phrase(f"{lead}{one_line(step.tool)} ", one_line(step.target), kind=step.kind)
    return RecentStep(phrase, True, step.outcome == "failed")
