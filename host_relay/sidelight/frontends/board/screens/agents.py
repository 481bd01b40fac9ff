"""A session's agents: the whole tree, those of one type, or those of a workflow's phase."""

from functools import partial
from typing import NamedTuple

from sidelight.content import words
from sidelight.content.text import Cut, cut, cut_command, cut_phrase
from sidelight.fleet.model import MAIN, Agent, Session
from sidelight.frontends.board.screens.doing import agent_doing
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Context, Page, Route
from sidelight.frontends.board.screens.sheet import Sheet, Ticking, fitted
from sidelight.frontends.board.screens.subject import (
    LIVE,
    agent_name,
    agent_route,
    agent_state,
    agent_type,
    agents_by_type,
    find_session,
    no_session,
    session_name,
    time_taken,
    tree,
    used_tokens,
)
from sidelight.frontends.board.screens.workflow import cell_states, phase_name
from sidelight_layouts.shapes.list import URGENT


class Entry(NamedTuple):
    agent: Agent | None  # None for one that a workflow has yet to start
    state: str
    label: str = ""
    depth: int = 0


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    session = find_session(sheet, _spawned_by_hand)
    if session is None:
        return no_session(sheet)
    title, entries = _entries(sheet, session)
    if not entries:
        return sheet.notice("No such agents", "They are no longer kept.")
    listing = Listing(sheet)
    view = listing.view(entries, partial(_row, sheet, session, listing))
    total = words.count(len(entries), "agent")
    live = sum(entry.state in LIVE for entry in entries)
    infos = (words.join(total, f"{live} live" if live else ""), total)
    return sheet.finish(view, title, *infos, change_key=[entry.state for entry in entries])


def _spawned_by_hand(session: Session) -> int:
    return sum(not agent.workflow_id for agent in session.agents.values())


def _entries(sheet: Sheet, session: Session) -> tuple[str, list[Entry]]:
    route, ctx = sheet.route, sheet.ctx
    if route.item is None:
        whole = [
            Entry(each, agent_state(session, each), "", depth) for each, depth in tree(session)
        ]
        return session_name(sheet, session), whole
    if route.filter is None:
        agents = agents_by_type(session).get(route.item, [])
        return route.item, [Entry(agent, agent_state(session, agent)) for agent in agents]
    workflow, index = session.workflows.get(route.item), int(route.filter)
    if workflow is None or index >= len(workflow.phases):
        return "", []
    phase = workflow.phases[index]
    return phase_name(workflow, index, ctx), [
        Entry(session.agents.get(cell.agent_id) if cell.agent_id else None, state, cell.label)
        for cell, state in zip(phase.agents, cell_states(session, workflow, phase), strict=True)
    ]


def _row(sheet: Sheet, session: Session, listing: Listing, entry: Entry) -> Row:
    agent, state, label, depth = entry
    ctx, mark, lines = sheet.ctx, words.state_index(state), listing.lines
    if agent is None:
        note = "not started" if state == "idle" else words.state(state)
        title = ctx.private(label) or "Agent"
        return Row(mark=mark, title=title, detail=note if lines == 2 else "")
    is_main = agent.id == MAIN
    task = session.turns[-1].prompt if is_main and session.turns else label or agent.task
    tools = words.count(agent.call_count, "tool") if agent.call_count and listing.ems > 20 else ""
    kind = agent_type(agent) if listing.ems > 26 and sheet.route.item is None else ""
    news, shorten = _news(session, agent, state, ctx)
    return Row(
        action=sheet.link(f"a{agent.number}", agent_route(session, agent.id)),
        style=URGENT * (state == "needs_you"),
        depth=depth,
        mark=mark,
        title=ctx.private(task) or agent_name(agent),
        right=_time(sheet, session, agent, state),
        detail=news if lines == 2 else "",
        shorten=shorten,
        aside=words.join(fitted(kind, sheet.panel.body, 200), tools, used_tokens(session, agent)),
    )


def _time(sheet: Sheet, session: Session, agent: Agent, state: str) -> Ticking:
    began = session.turns[-1].started if agent.id == MAIN and session.turns else agent.started
    return time_taken(sheet, state, began, agent.ended)


def _news(session: Session, agent: Agent, state: str, ctx: Context) -> tuple[str, Cut]:
    call = agent.call
    if call and (state == "needs_you" or (state == "working" and not ctx.epaper)):
        name = call.target.replace("\\", "/").rpartition("/")[2]
        target = name if call.kind in ("read", "edit") else call.target
        return f"{call.tool} {ctx.private(target)}", cut_command if call.kind == "run" else cut
    answer = ctx.private(agent.answer) if state in ("done", "idle", "ended") else ""
    return (answer, cut) if answer else (agent_doing(session, agent, ctx), cut_phrase)
