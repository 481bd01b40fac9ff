"""Which session and agent a screen is about, and what to call them and their states."""

from collections.abc import Callable

from msgspec.structs import replace

from sidelight.content import words
from sidelight.fleet.model import MAIN, Agent, Session, State
from sidelight.fleet.order import by_urgency, is_listed
from sidelight.frontends.board.screens.names import fitted_names
from sidelight.frontends.board.screens.page import Page, Route
from sidelight.frontends.board.screens.sheet import Sheet, Ticking

LIVE = ("needs_you", "working")
# Of several agents, the state that comes first here stands for them all.
TELLING = (*LIVE, "unknown", "failed", "refused", "stopped", "done", "idle")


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


def agent_name(agent: Agent) -> str:
    return agent_type(agent) if agent.id == MAIN else f"{agent_type(agent)} #{agent.number}"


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
    return min(agents, key=lambda each: (TELLING.index(agent_state(session, each)), each.number))


def state_of(session: Session, state: str) -> str:
    """What was running when its machine went silent may not be now."""
    return "unknown" if session.stale_since and state in LIVE else state


def agent_state(session: Session, agent: Agent) -> str:
    if agent.id == MAIN and session.state != State.NEEDS_YOU:
        return state_of(session, session.state.value)
    helped = agent.id == MAIN and agent.state != "needs_you"  # it is a subagent that asks
    return state_of(session, "working" if helped else agent.state)


def context_fill(agent: Agent) -> int | None:
    if agent.context_tokens is None or not agent.context_window:
        return None
    return min(100, round(agent.context_tokens * 100 / agent.context_window))


def used_tokens(session: Session, *agents: Agent) -> str:
    """Empty until they are known."""
    total = sum(agent.spend.tokens.total for agent in agents)
    return words.tokens(total) if session.spend and total else ""
