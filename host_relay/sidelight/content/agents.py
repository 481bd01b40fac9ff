"""A session's agents: the whole tree, those of one type, or those of a workflow's phase."""

from typing import NamedTuple

from msgspec import Struct

from sidelight.content import family, words
from sidelight.content.doing import agent_doing
from sidelight.content.names import session_names
from sidelight.content.parts import EVERYTHING, Link, Missing, Phrase, Screen, Timed
from sidelight.content.session import Tile, advisor_tile
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LIVE, agent_state
from sidelight.content.text import one_line
from sidelight.content.workflow import phase_row, workflow_name
from sidelight.fleet.model import MAIN, Agent, Session


class AgentRow(Struct, kw_only=True):
    state: str
    title: str  # what it was asked to do, else its name
    doing: Phrase  # or its answer
    id: str | None = None  # "" is the main thread; None is one that a workflow has yet to start
    number: int | None = None
    name: str = ""  # "Explore #3"
    type: str = ""
    depth: int = 0
    parent: str | None = None  # the id of the agent that it hangs from
    begun_by: Link | None = None  # the call of its parent that began it, or its workflow
    begun: str = ""  # "Begun 14:22", or its workflow's name
    model: str = ""
    effort: str = ""
    tools: str = ""  # "16 tools"
    tokens: str = ""
    cost: str = ""
    time: Timed = ""
    link: Link | None = None


class AgentTree(Screen):
    session: str
    title: str
    summaries: list[str]  # "5 agents · 2 live", in ever fewer words
    total: int
    rows: list[AgentRow]  # each after its parent
    advisor: Tile | None


class _Entry(NamedTuple):
    agent: Agent | None
    state: str
    label: str = ""
    depth: int = 0


def agent_tree(
    snapshot: Snapshot,
    key: str,
    item: str | None = None,
    phase: str | None = None,
    part: slice = EVERYTHING,
) -> AgentTree:
    """`item` narrows it to one type of agent or, with the index of a `phase`, to a workflow's."""
    session = snapshot.session(key)
    title, entries = _entries(snapshot, session, item, phase)
    if not entries:
        raise Missing("No such agents", "They are no longer kept.")
    total = words.count(len(entries), "agent")
    live = sum(entry.state in LIVE for entry in entries)
    return AgentTree(
        session=key,
        title=title,
        summaries=[words.join(total, f"{live} live" if live else ""), total],
        total=len(entries),
        rows=[_row(snapshot, session, entry) for entry in entries[part]],
        advisor=advisor_tile(session),
    )


def _entries(
    snapshot: Snapshot, session: Session, item: str | None, phase: str | None
) -> tuple[str, list[_Entry]]:
    if item is None:
        tree = family.in_tree_order(session)
        entries = [_Entry(agent, agent_state(session, agent), "", depth) for agent, depth in tree]
        return session_names(snapshot)[session.key].text, entries
    if phase is None:
        agents = family.agents_by_type(session).get(item, [])
        return item, [_Entry(agent, agent_state(session, agent)) for agent in agents]
    workflow = session.workflows.get(item)
    if workflow is None or phase not in map(str, range(len(workflow.phases))):
        return "", []
    row = phase_row(session, workflow, int(phase))
    return row.title, [
        _Entry(session.agents[cell.agent] if cell.agent else None, cell.state, cell.label)
        for cell in row.cells
    ]


def _row(snapshot: Snapshot, session: Session, entry: _Entry) -> AgentRow:
    agent, state, label, depth = entry
    if agent is None:
        doing = Phrase("not started" if state == "idle" else words.state(state))
        return AgentRow(state=state, title=label or "Agent", doing=doing)
    turn = session.turns[-1] if agent.id == MAIN and session.turns else None
    name = family.agent_name(agent)
    parent = agent.parent_id if agent.parent_id and agent.parent_id in session.agents else MAIN
    return AgentRow(
        state=state,
        title=one_line(turn.prompt if turn else label or agent.task) or name,
        doing=_news(snapshot, session, agent, state),
        id=agent.id,
        number=agent.number,
        name=name,
        type=family.agent_type(agent),
        depth=depth,
        parent=None if agent.id == MAIN else parent,
        begun_by=_begun_by(session, agent, parent),
        begun=_begun(snapshot, session, agent),
        model=words.model(agent.model),
        effort=one_line(agent.effort),
        tools=words.count(agent.call_count, "tool") if agent.call_count else "",
        tokens=family.used_tokens(session, agent),
        cost=words.money(agent.spend) if session.spend and agent.spend.tokens.total else "",
        time=family.time_taken(state, turn.started if turn else agent.started, agent.ended),
        link=Link("agent", session.key, agent.id),
    )


def _begun_by(session: Session, agent: Agent, parent: str) -> Link | None:
    if agent.workflow_id and agent.workflow_id in session.workflows:
        return Link("workflow", session.key, item=agent.workflow_id)
    return Link("step", session.key, parent, agent.tool_use_id) if agent.tool_use_id else None


def _begun(snapshot: Snapshot, session: Session, agent: Agent) -> str:
    if workflow := session.workflows.get(agent.workflow_id or ""):
        return workflow_name(workflow)
    return f"Begun {snapshot.when(agent.started)}" if agent.tool_use_id else ""


def _news(snapshot: Snapshot, session: Session, agent: Agent, state: str) -> Phrase:
    call = agent.call
    if call and (state == "needs_you" or (state == "working" and not snapshot.steady)):
        file_name = call.target.replace("\\", "/").rpartition("/")[2]
        target = one_line(file_name if call.kind in ("read", "edit") else call.target)
        return Phrase(
            one_line(call.tool) + " ", target, kind="run" if call.kind == "run" else "other"
        )
    if state in ("done", "idle", "ended") and agent.answer:
        return Phrase("", one_line(agent.answer))
    return Phrase(agent_doing(snapshot, session, agent))
