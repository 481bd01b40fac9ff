"""One agent's prompt, replies and tool calls, following the newest."""

from functools import partial

from msgspec.structs import replace

from sidelight.content import words
from sidelight.content.text import cut_for
from sidelight.fleet.model import MAIN, Agent, Call, Message, Problem, Session, Workflow
from sidelight.frontends.board.screens.call import PROBLEM
from sidelight.frontends.board.screens.doing import trouble
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Context, Page, Route
from sidelight.frontends.board.screens.sheet import Sheet, Ticking, fitted
from sidelight.frontends.board.screens.subject import (
    agent_name,
    agent_route,
    agent_state,
    agent_type,
    find_session,
    no_session,
    session_name,
    state_of,
    time_taken,
    tree,
    used_tokens,
)
from sidelight.frontends.board.screens.workflow import workflow_state
from sidelight_layouts.font import NEXT
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.list import BARE, CODE, PROSE, URGENT

Step = Call | Message | Problem | str  # a string is a remark of ours

_OUTCOMES = {
    "pending": "working", "ok": "done", "failed": "failed",
    "denied": "stopped", "interrupted": "stopped",
}  # fmt: skip


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    session = find_session(sheet, lambda each: len(each.main.steps))
    if session is None:
        return no_session(sheet)
    agent = session.agents.get(route.agent or MAIN)
    if agent is None:
        return sheet.notice("Agent gone", "It is no longer kept.")
    sheet.route = replace(sheet.route, agent=agent.id)
    steps: list[Step] = [*agent.steps, *([agent.problem] if agent.problem else [])]
    if agent.dropped_steps:
        steps.insert(0, f"{words.count(agent.dropped_steps, 'earlier step')} not kept")
    view = Listing(sheet, brief=True).view(
        steps or ["No steps seen"],
        partial(_row, sheet, session, agent),
        follow=True,
        dropped=agent.dropped_steps,
        keys=_neighbours(sheet, session, agent),
    )
    state = words.state(agent_state(session, agent))
    model = fitted(words.model(agent.model), sheet.panel.body, 200)
    tokens = used_tokens(session, agent)
    infos = (words.join(state, model, tokens), words.join(state, tokens), state)
    title = session_name(sheet, session) if agent.id == MAIN else agent_name(agent)
    return sheet.finish(view, title, *infos, change_key=(agent.id, state, agent.answer))


def _neighbours(sheet: Sheet, session: Session, agent: Agent) -> list[list[str]] | None:
    order = [each for each, _ in tree(session)]
    if len(order) == 1:
        return None
    index = [each.id for each in order].index(agent.id)
    pair = {"before": order[index - 1], "after": order[(index + 1) % len(order)]}
    return [
        [sheet.link(action, agent_route(session, other.id)), _key_label(sheet.panel, other)]
        for action, other in pair.items()
    ]


def _key_label(panel: Panel, agent: Agent) -> str:
    """Where the name must be cut, its number is what tells it apart."""
    room = (panel.area[2] - panel.gap) // 2 - panel.label.size - 2 * panel.pad
    number = "" if agent.id == MAIN else f"#{agent.number}"
    name = fitted(agent_type(agent), panel.body, room - panel.body.width(f" {number}".rstrip()))
    return f"{name} {number}".strip() if len(name) > 3 or not number else number


def _row(sheet: Sheet, session: Session, agent: Agent, step: Step) -> Row:
    ctx, route = sheet.ctx, Route("call", session.key, agent.id)
    if isinstance(step, str):
        return Row(style=PROSE | BARE, title=step)
    if isinstance(step, Problem):
        return Row(
            action=sheet.link("why", replace(route, item=PROBLEM)),
            style=PROSE,
            mark=words.state_index("refused" if step.kind == "refusal" else "failed"),
            title=trouble(step, ctx),
            right=ctx.when(step.at),
        )
    action, route = f"s{step.number}", replace(route, item=step.id)
    if isinstance(step, Message):
        is_prompt = step.role == "prompt"
        return Row(
            action=sheet.link(action, route),
            style=PROSE if is_prompt else PROSE | BARE,
            mark=NEXT if is_prompt else None,
            title=ctx.private(step.text.text.strip()) or step.role.title(),
            right=ctx.when(step.started) if is_prompt else "",
        )
    state = state_of(session, _OUTCOMES[step.outcome])
    ask = next((each for each in session.requests if each.call_id == step.id), None)
    if ask and state == "working":
        state, route = "needs_you", Route("request", session.key, item=ask.id)
    elif step.spawned and (row := _spawn(sheet, session, step.spawned, step.target)):
        route = replace(agent_route(session, step.spawned), deeper=True)
        return replace(row, action=sheet.link(action, route))
    return Row(
        action=sheet.link(action, route),
        style=CODE * (step.kind != "spawn") | URGENT * (state == "needs_you"),
        mark=words.state_index(state),
        title=step.tool,
        right=_time(sheet, session, step),
        detail=ctx.private(step.target),
        shorten=cut_for(step.kind),
    )


def _spawn(sheet: Sheet, session: Session, id: str, task: str) -> Row | None:
    """What matters is how the subagent fares, not the call that started it."""
    subject: Agent | Workflow
    if child := session.agents.get(id):
        subject, state, title = child, agent_state(session, child), agent_name(child)
    elif workflow := session.workflows.get(id):
        subject, state, title = workflow, workflow_state(session, workflow), "Workflow"
    else:
        return None
    took = time_taken(sheet, state, subject.started, subject.ended)
    return Row(
        mark=words.state_index(state), title=title, right=took, detail=sheet.ctx.private(task)
    )


def _time(sheet: Sheet, session: Session, call: Call) -> Ticking:
    if call.outcome in ("denied", "interrupted"):
        return call.outcome
    if call.ended is not None:
        return words.duration(call.ended - call.started)
    return "" if session.stale_since else sheet.since(call.started)
