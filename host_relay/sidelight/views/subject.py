"""Which session and agent a screen is about, and what to call them and their doings."""

from collections.abc import Callable

from msgspec.structs import replace

from sidelight.fleet.model import MAIN, Agent, Call, Problem, Session, State
from sidelight.fleet.order import by_urgency, is_listed
from sidelight.views import words
from sidelight.views.names import fitted_names
from sidelight.views.page import Context, Page, Route
from sidelight.views.sheet import Sheet, Ticking

LIVE = ("needs_you", "working")
_TELLING = (*LIVE, "failed", "refused", "unknown", "stopped", "done", "idle")


def find_session(sheet: Sheet, interest: Callable[[Session], float]) -> Session | None:
    """The one asked for, or else the most urgent of those with most to show."""
    sessions, key = sheet.ctx.sessions, sheet.route.session
    if key is not None:
        return sessions.get(key)
    listed = [each for each in sessions.values() if is_listed(each, sheet.ctx.now)]
    session = max(by_urgency(listed or sessions.values()), key=interest, default=None)
    if session:
        sheet.route = replace(sheet.route, session=session.key)
    return session


def no_session(sheet: Sheet) -> Page:
    if sheet.ctx.loading:
        return sheet.notice("Reading sessions")
    if sheet.route.session is None:
        return sheet.notice("No sessions", "Start an agent, and it shows here.")
    return sheet.notice("Session gone", "It is no longer kept.")


def session_name(sheet: Sheet, session: Session, room: int = 0) -> str:
    """As on the deck, so that sessions of one project can be told apart. By default, as a title."""
    panel, ctx = sheet.panel, sheet.ctx
    font = panel.label if room else panel.strong
    fleet = [each for each in ctx.sessions.values() if each is session or is_listed(each, ctx.now)]
    return fitted_names([session], fleet, room or sheet.title_room, font.width, ctx.privacy)[0]


def time_taken(sheet: Sheet, state: str, began: float, ended: float | None) -> Ticking:
    if state in LIVE:
        return sheet.since(began)
    return words.duration(ended - began) if ended and ended > began else ""


def agent_type(agent: Agent) -> str:
    return "Main" if agent.id == MAIN else agent.type or "Subagent"


def agent_route(session: Session, id: str) -> Route:
    """To an agent, or to a workflow."""
    if id in session.workflows:
        return Route("workflow", session.key, item=id)
    return Route("agent", session.key, id)


def tree(session: Session) -> list[tuple[Agent, int]]:
    """Every agent with its depth, each under its parent in the order they began."""
    children: dict[str, list[Agent]] = {}
    for agent in session.agents.values():
        if agent.id != MAIN:
            parent = agent.parent_id if agent.parent_id in session.agents else MAIN
            children.setdefault(parent or MAIN, []).append(agent)
    ordered, stack = [], [(session.main, 0)]
    while stack or children:
        # Files that name each other as parents leave agents that the main thread never reaches.
        stack = stack or [(agent, 1) for agent in children.popitem()[1]]
        agent, depth = stack.pop()
        ordered.append((agent, depth))
        stack += [(child, depth + 1) for child in reversed(children.pop(agent.id, []))]
    return ordered


def agents_by_type(session: Session) -> dict[str, list[Agent]]:
    """The subagents that belong to no workflow."""
    groups: dict[str, list[Agent]] = {}
    for agent in session.agents.values():
        if agent.id != MAIN and agent.workflow_id not in session.workflows:
            groups.setdefault(agent_type(agent), []).append(agent)
    return groups


def most_telling(session: Session, agents: list[Agent]) -> Agent:
    """The one whose state stands for them all."""
    return min(agents, key=lambda each: (_TELLING.index(agent_state(session, each)), each.number))


def state_of(session: Session, state: str) -> str:
    """What was running when its machine went silent may not be now."""
    return "unknown" if session.stale_since and state in LIVE else state


def agent_state(session: Session, agent: Agent) -> str:
    if agent.id == MAIN and session.state != State.NEEDS_YOU:
        return state_of(session, session.state.value)
    helped = agent.id == MAIN and agent.state != "needs_you"  # it is a subagent that asks
    return state_of(session, "working" if helped else agent.state)


def doing(session: Session, agent: Agent, ctx: Context) -> str:
    """In a few words that hold no prompt, command or path."""
    state = agent_state(session, agent)
    if state == "unknown" and session.stale_since:
        return "no news"
    if state in ("failed", "refused") and agent.problem:
        return trouble(agent.problem, ctx)
    if agent.id == MAIN and state != "needs_you":
        if session.compacting:
            return "compacting"
        last = agent.call or (agent.steps[-1] if agent.steps else None)
        free = agent.state != "working" or (isinstance(last, Call) and last.kind == "spawn")
        busy = sum(each.state in LIVE for each in session.agents.values() if each is not agent)
        if free and busy:
            return f"waiting on {words.count(busy, 'agent')}"
    if state == "working" and not ctx.epaper:
        return agent.activity or state
    return words.state(state)


def trouble(problem: Problem, ctx: Context) -> str:
    """A client's own words for an error may quote anything, so privacy hides them."""
    return words.problem(replace(problem, cause="") if ctx.privacy else problem)


def private(text: str | None, ctx: Context) -> str:
    return "" if ctx.privacy else text or ""


def context_fill(agent: Agent) -> int | None:
    if agent.context_tokens is None or not agent.context_window:
        return None
    return min(100, round(agent.context_tokens * 100 / agent.context_window))


def used_tokens(session: Session, *agents: Agent) -> str:
    """Empty until they are known."""
    total = sum(agent.spend.tokens.total for agent in agents)
    return words.tokens(total) if session.spend and total else ""
