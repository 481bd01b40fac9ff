"""A session's agents: what they are called, and how they are related."""

from sidelight.content import words
from sidelight.content.parts import Elapsed, Link, Timed
from sidelight.content.states import LIVE, PRECEDENCE, agent_state
from sidelight.content.text import one_line
from sidelight.fleet.model import MAIN, Agent, Session


def agent_type(agent: Agent) -> str:
    return "Main" if agent.id == MAIN else one_line(agent.type) or "Subagent"


def agent_name(agent: Agent) -> str:
    return agent_type(agent) if agent.id == MAIN else f"{agent_type(agent)} #{agent.number}"


def spawned_link(session: Session, id: str) -> Link:
    """To an agent, or to a workflow."""
    if id in session.workflows:
        return Link("workflow", session.key, item=id)
    return Link("agent", session.key, id)


def in_tree_order(session: Session) -> list[tuple[Agent, int]]:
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


def representative(session: Session, agents: list[Agent]) -> Agent:
    """The one whose state stands for them all."""
    return min(agents, key=lambda one: (PRECEDENCE.index(agent_state(session, one)), one.number))


def time_taken(state: str, began: float, ended: float | None) -> Timed:
    if state in LIVE:
        return Elapsed(began)
    return words.duration(ended - began) if ended and ended > began else ""


def context_percent(agent: Agent) -> int | None:
    if agent.context_tokens is None or not agent.context_window:
        return None
    return min(100, round(agent.context_tokens * 100 / agent.context_window))


def used_tokens(session: Session, *agents: Agent) -> str:
    """Empty until they are known."""
    total = sum(agent.spend.tokens.total for agent in agents)
    return words.tokens(total) if session.spend and total else ""
