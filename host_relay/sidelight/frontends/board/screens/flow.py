"""One session: its main agent, advisor and subagents, and its latest tool calls."""

from typing import Any, NamedTuple

from sidelight.content import words
from sidelight.content.text import Cut, cut_for, cut_phrase
from sidelight.fleet.model import MAIN, Agent, Session, State, Workflow
from sidelight.frontends.board.screens import strip
from sidelight.frontends.board.screens.doing import agent_doing
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Context, Page, Route, View
from sidelight.frontends.board.screens.sheet import Sheet, Ticking, fitted
from sidelight.frontends.board.screens.subject import (
    LIVE,
    agent_route,
    agent_state,
    agents_by_type,
    context_fill,
    find_session,
    most_telling,
    no_session,
    session_name,
    used_tokens,
)
from sidelight.frontends.board.screens.workflow import progress, workflow_name, workflow_state
from sidelight_layouts.plans.flow import Box, Plan
from sidelight_layouts.shapes.list import BARE, PROSE, URGENT
from sidelight_layouts.theme import DONE, NEEDS_YOU, TEXT

_EFFORTS = {"minimal": 1, "low": 1, "medium": 2, "high": 3, "xhigh": 4, "max": 5, "ultra": 5}
_CONTEXT_IS_TIGHT = 85  # percent


class Card(NamedTuple):
    action: str | None
    state: str | None
    title: str
    doing: str
    foot: Ticking = ""
    urgent: bool = False
    shorten: Cut = cut_phrase  # what it is doing


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    session = find_session(sheet, lambda each: min(3, len(agents_by_type(each))))
    if session is None:
        return no_session(sheet)
    main, advisor, cards = _main(sheet, session), _advisor(sheet, session), _cards(sheet, session)
    change_key = (
        [(card.action, card.state, card.title) for card in (main, *cards)],
        session.tasks_done,
    )
    if advisor and not Plan(sheet.panel, len(cards)).advisor:
        cards.append(advisor)
        advisor = None
    plan = Plan(sheet.panel, len(cards))
    if plan.fits:
        view = _diagram(sheet, session, plan, main, advisor, cards)
    else:
        view = _as_list(sheet, session, [main, *cards, *([advisor] if advisor else [])])
    return sheet.finish(
        view, session_name(sheet, session), *_infos(sheet, session), change_key=change_key
    )


def _diagram(
    sheet: Sheet, session: Session, plan: Plan, main: Card, advisor: Card | None, cards: list[Card]
) -> View:
    panel = sheet.panel

    def packed(card: Card, box: Box) -> list[Any]:
        room = box[2] - 2 * panel.pad
        name, times, count = card.title.rpartition(" ×")
        if not count.isdigit() or not times:
            name, times, count = card.title, "", ""
        title = fitted(name, plan.font, room - plan.font.width(times + count)) + times + count
        mark = panel.body.size + panel.pad * 3 // 4 if card.action else 0
        text = fitted(card.doing, panel.body, room - mark, card.shorten)
        foot = card.foot
        if isinstance(foot, str):
            foot = fitted(foot, panel.small, room, cut_phrase)
        state = words.state_index(card.state) if card.state else None
        return [card.action, state, title, text, foot, int(card.urgent), box]

    size = min(plan.per_page, 8)
    start = sheet.turn_to(-(-len(cards) // size)) * size
    shown = cards[start : start + size]
    view: View = {
        "shape": "flow",
        "style": plan.style,
        "main": packed(main, plan.main_box(advisor is not None)),
        "effort": _EFFORTS.get((session.main.effort or "").lower(), 0),
        "bars": _bars(session),
        "cards": [packed(card, plan.card_box(at, len(shown))) for at, card in enumerate(shown)],
    }
    view |= strip.calls(sheet, session, plan)
    return view | {"advisor": packed(advisor, plan.advisor_box)} if advisor else view


def _as_list(sheet: Sheet, session: Session, cards: list[Card]) -> View:
    def row(card: Card) -> Row:
        return Row(
            action=card.action,
            style=URGENT * card.urgent,
            mark=words.state_index(card.state or "idle"),
            title=card.title,
            detail=card.doing,
            shorten=card.shorten,
        )

    rows = [row(card) for card in sorted(cards, key=lambda card: not card.urgent)]
    if bars := _bars(session):
        rows.append(Row(style=BARE | PROSE, title=words.join(*(bar[0] for bar in bars))))
    return Listing(sheet).view(rows, lambda each: each)


def _main(sheet: Sheet, session: Session) -> Card:
    main, alone = session.main, len(session.agents) == 1
    route = agent_route(session, MAIN) if alone else Route("agents", session.key)
    text, problem = agent_doing(session, main, sheet.ctx), session.problem
    foot = words.join(session.client_name if main.model else "", used_tokens(session, main))
    if session.stale_since:
        text += f" since {sheet.ctx.when(session.stale_since)}"
    elif problem and problem.resets_at:
        foot = f"resets {sheet.ctx.when(problem.resets_at)}"
    title = words.model(main.model) or session.client_name
    return Card(sheet.link("main", route), agent_state(session, main), title, text, foot)


def _bars(session: Session) -> list[list[Any]]:
    bars: list[list[Any]] = []
    if session.problem and session.problem.resets_at:
        return bars  # their place goes to the time of the reset
    if total := session.tasks_total:
        bars.append(
            [f"Tasks {session.tasks_done}/{total}", session.tasks_done * 100 // total, DONE]
        )
    if (fill := context_fill(session.main)) is not None:
        bars.append([f"Context {fill}%", fill, NEEDS_YOU if fill >= _CONTEXT_IS_TIGHT else TEXT])
    return bars


def _infos(sheet: Sheet, session: Session) -> list[Ticking]:
    cost = words.money(session.spend) if session.spend else ""
    fill, held = context_fill(session.main), session.main.context_tokens
    context = f"{fill}%" if fill is not None else words.tokens(held) if held else ""
    extra = context and f"context {context}"
    if fill is not None and not session.tasks_total:  # its bar is then the first
        extra = fitted(session.branch or "", sheet.panel.body, 300)
    lead, tail = cost and f"{cost} · ", extra and f" · {extra}"
    if session.stale_since:
        return [cost]
    if session.state not in (State.WORKING, State.NEEDS_YOU):
        return [sheet.ago(session.since, lead), cost]
    began = session.turns[-1].started if session.turns else session.since
    return [sheet.since(began, lead, tail), sheet.since(began, lead), cost]


def _advisor(sheet: Sheet, session: Session) -> Card | None:
    if not session.advisor_calls:
        return None
    calls = words.count(session.advisor_calls, "call")
    if session.advisor_busy and not session.stale_since:
        return Card(None, "working", "Advisor", "advising", calls)
    last = sheet.ago(session.advisor_at) if session.advisor_at else ""
    return Card(None, None, "Advisor", calls, last)


def _cards(sheet: Sheet, session: Session) -> list[Card]:
    """The open request, then what is running, then the rest."""
    cards = [_workflow(sheet, session, each) for each in session.workflows.values()]
    cards += [_group(sheet, session, *each) for each in agents_by_type(session).items()]
    cards.sort(key=lambda card: card.state not in LIVE)
    if session.requests and not session.stale_since:
        ask, others = session.requests[0], len(session.requests) - 1
        action = sheet.link("ask", Route("request", session.key, item=ask.id))
        title = {"question": "Question", "plan": "Plan"}.get(ask.kind, ask.tool or "Permission")
        text = sheet.ctx.private(ask.target or ask.description) or "needs you"
        waited = sheet.since(ask.opened, after=f" · {others} more" if others else "")
        shorten = cut_for(ask.tool_kind)
        cards.insert(0, Card(action, "needs_you", title, text, waited, True, shorten))
    return cards


def _group(sheet: Sheet, session: Session, name: str, agents: list[Agent]) -> Card:
    lead = most_telling(session, agents)
    route = agent_route(session, lead.id)
    title = name
    if len(agents) > 1:
        route, title = Route("agents", session.key, item=name), f"{name} ×{len(agents)}"
    models = {words.model(each.model, version=False) for each in agents} - {""}
    model = words.count(len(models), "model") if len(models) > 1 else "".join(models)
    foot = words.join(fitted(model, sheet.panel.small, 150), used_tokens(session, *agents))
    action = sheet.link(f"g{agents[0].number}", route)
    text = agent_doing(session, lead, sheet.ctx)
    return Card(action, agent_state(session, lead), title, text, foot)


def _workflow(sheet: Sheet, session: Session, workflow: Workflow) -> Card:
    number = list(session.workflows).index(workflow.id)
    action = sheet.link(f"w{number}", agent_route(session, workflow.id))
    size = sum(len(phase.agents) for phase in workflow.phases)
    foot = words.join("Workflow", words.count(size, "agent") if size else "")
    name, state = workflow_name(workflow, sheet.ctx), workflow_state(session, workflow)
    return Card(action, state, name, progress(session, workflow), foot)
