"""A workflow: its phases, with a cell for each agent."""

from msgspec import Struct

from sidelight.content import words
from sidelight.content.parts import Elapsed, Link, Missing, Screen, Timed
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LIVE, PRECEDENCE, unless_silent
from sidelight.content.text import one_line
from sidelight.fleet.model import Session, Workflow

_STATES = {
    "running": "working", "completed": "done", "failed": "failed",
    "stopped": "stopped", "stalled": "unknown", "abandoned": "stopped",
}  # fmt: skip


class Cell(Struct):
    state: str
    label: str
    agent: str | None  # its id; None until it starts


class PhaseRow(Struct, kw_only=True):
    title: str
    state: str
    done: str  # "3/4"
    failed: str  # "1 failed", or empty
    cells: list[Cell]
    link: Link | None


class WorkflowPhases(Screen):
    session: str
    id: str
    title: str
    state: str
    status: str  # "phase 2 of 3"
    timed_status: Timed  # with how long it has taken
    phases: list[PhaseRow]
    current: int  # the index of the phase to show first


def workflow_phases(snapshot: Snapshot, key: str, id: str | None = None) -> WorkflowPhases:
    """By default, the session's newest workflow."""
    session = snapshot.session(key)
    newest = max(session.workflows.values(), key=lambda one: one.started, default=None)
    workflow = session.workflows.get(id) if id else newest
    if workflow is None:
        raise Missing("No workflow", "This session has none to show.")
    if not workflow.phases:
        raise Missing(f"Workflow {workflow.state}", "It has told of no agents.")
    state, status = workflow_state(session, workflow), progress(session, workflow)
    timed: Timed = Elapsed(workflow.started, f"{status} · ") if state == "working" else status
    if workflow.ended is not None:
        timed = words.join(status, words.duration(workflow.ended - workflow.started))
    return WorkflowPhases(
        session=key,
        id=workflow.id,
        title=workflow_name(workflow),
        state=state,
        status=status,
        timed_status=timed,
        phases=[phase_row(session, workflow, index) for index in range(len(workflow.phases))],
        current=max(0, _reached(workflow) - 1) if workflow.ended is None else 0,
    )


def phase_row(session: Session, workflow: Workflow, index: int) -> PhaseRow:
    phase = workflow.phases[index]
    # An agent cannot outlive its workflow, though nothing may have told of its end.
    is_over = workflow.state not in ("running", "stalled")
    cells = [
        Cell(
            "stopped" if is_over and agent.state in LIVE else unless_silent(session, agent.state),
            one_line(agent.label),
            agent.agent_id if agent.agent_id and agent.agent_id in session.agents else None,
        )
        for agent in phase.agents
    ]
    states = [cell.state for cell in cells]
    failed = states.count("failed") + states.count("refused")
    return PhaseRow(
        title=one_line(phase.title) or f"Phase {index + 1}",
        state=min(states, key=PRECEDENCE.index, default="idle"),
        done=f"{states.count('done')}/{len(states)}" if states else "",
        failed=f"{failed} failed" if failed else "",
        cells=cells,
        link=Link("agents", session.key, item=workflow.id, filter=str(index)) if cells else None,
    )


def workflow_name(workflow: Workflow) -> str:
    return one_line(workflow.name) or "Workflow"


def workflow_state(session: Session, workflow: Workflow) -> str:
    return unless_silent(session, _STATES[workflow.state])


def progress(session: Session, workflow: Workflow) -> str:
    if workflow_state(session, workflow) != "working":
        return "no news" if workflow.state == "running" else workflow.state
    reached, known = _reached(workflow), len(workflow.phases)
    if not reached:
        return "starting"
    # A client may tell of a phase only once it begins, so the last one known need not be the last.
    return f"phase {reached} of {known}" if reached < known else f"phase {reached}"


def _reached(workflow: Workflow) -> int:
    """The number, from 1, of the last phase that has begun."""
    begun = [any(agent.state != "idle" for agent in phase.agents) for phase in workflow.phases]
    return max((number for number, has in enumerate(begun, 1) if has), default=0)
