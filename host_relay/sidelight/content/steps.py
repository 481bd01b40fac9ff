"""One agent's prompts, replies and tool calls, and any one of them in full."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from sidelight.content import family, words
from sidelight.content.blocks import input_blocks
from sidelight.content.names import session_names
from sidelight.content.parts import (
    EVERYTHING,
    HIDDEN,
    Block,
    BlockStyle,
    Elapsed,
    Link,
    Missing,
    Phrase,
    Screen,
    Timed,
)
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import agent_state, unless_silent
from sidelight.content.text import clean_lines, one_line
from sidelight.content.workflow import workflow_state
from sidelight.fleet.model import MAIN, Agent, Call, Message, Problem, Session, Text, Workflow

PROBLEM = "problem"  # as a step's id: why the agent stopped

_Step = Call | Message | Problem
_OUTCOMES = {
    "pending": "working", "ok": "done", "failed": "failed",
    "denied": "stopped", "interrupted": "stopped",
}  # fmt: skip


class StepRow(Struct, kw_only=True):
    # A spawn is a call that began an agent or workflow. A remark is ours.
    kind: Literal["prompt", "reply", "note", "call", "spawn", "problem", "remark"]
    title: str  # the tool, or the start of the text
    id: str = ""
    number: int = 0  # small, and stable within the session
    state: str | None = None
    target: Phrase = Phrase()
    time: Timed = ""
    link: Link | None = None  # to the step in full, its open request, or what it spawned
    blocks: list[Block] = []  # all of it, if that was asked for


class Neighbour(Struct):
    type: str
    number: int | None  # None for the main thread
    link: Link


class AgentSteps(Screen):
    session: str
    agent: str
    title: str
    state: str
    summaries: list[str]  # its state, model and tokens, in ever fewer words
    answer: str
    total: int
    dropped: int  # older steps that are no longer kept
    rows: list[StepRow]  # oldest first
    neighbours: list[Neighbour]  # the agents before and after it in the tree, if it has any


class FullStep(Screen):
    session: str
    agent: str
    id: str
    title: str
    status: str
    blocks: list[Block]


def agent_steps(
    snapshot: Snapshot, key: str, id: str = MAIN, part: slice = EVERYTHING, in_full: bool = False
) -> AgentSteps:
    session = snapshot.session(key)
    agent = session.agents.get(id)
    if agent is None:
        raise Missing("Agent gone", "It is no longer kept.")
    lost = [f"{words.count(agent.dropped_steps, 'earlier step')} not kept"] * (
        agent.dropped_steps > 0
    )
    before = lost if agent.steps or agent.problem else ["No steps seen"]
    total = len(before) + len(agent.steps) + bool(agent.problem)
    rows = []
    for place in range(-len(before), total - len(before))[part]:
        if place < 0:
            rows.append(StepRow(kind="remark", title=before[0]))
        elif step := agent.steps[place] if place < len(agent.steps) else agent.problem:
            rows.append(_row(snapshot, session, agent, step))
            rows[-1].blocks = _blocks(snapshot, session, step) if in_full else []
    state = agent_state(session, agent)
    label, tokens = words.state(state), family.used_tokens(session, agent)
    model = words.model(agent.model)
    return AgentSteps(
        session=key,
        agent=id,
        title=session_names(snapshot)[key].text if id == MAIN else family.agent_name(agent),
        state=state,
        summaries=[words.join(label, model, tokens), words.join(label, tokens), label],
        answer=one_line(agent.answer),
        total=total,
        dropped=agent.dropped_steps,
        rows=rows,
        neighbours=_neighbours(session, agent),
    )


def full_step(
    snapshot: Snapshot, key: str, agent_id: str = MAIN, id: str | None = None
) -> FullStep:
    """By default, the agent's newest call."""
    session = snapshot.session(key)
    agent = session.agents.get(agent_id)
    step = _find(agent, id) if agent else None
    if step is None:
        raise Missing("Step gone", "It is no longer kept.") if id else Missing("No tool calls yet")
    if isinstance(step, Problem):
        title, status = "Refused" if step.kind == "refusal" else "Failed", snapshot.when(step.at)
    elif isinstance(step, Message):
        title, status = step.role.title(), snapshot.when(step.started)
    else:
        title, status = one_line(step.tool), _status(session, step)
    return FullStep(
        session=key,
        agent=agent_id,
        id=PROBLEM if isinstance(step, Problem) else step.id,
        title=title,
        status=status,
        blocks=_blocks(snapshot, session, step),
    )


def newest_call(agent: Agent) -> Call | None:
    return next((step for step in reversed(agent.steps) if isinstance(step, Call)), None)


def _find(agent: Agent, id: str | None) -> _Step | None:
    if id is None:
        return newest_call(agent)
    if id == PROBLEM:
        return agent.problem
    return next((step for step in agent.steps if step.id == id), None)


def _neighbours(session: Session, agent: Agent) -> list[Neighbour]:
    order = [other for other, _ in family.in_tree_order(session)]
    index = [other.id for other in order].index(agent.id)
    pair = (order[index - 1], order[(index + 1) % len(order)]) if len(order) > 1 else ()
    return [
        Neighbour(
            family.agent_type(other),
            None if other.id == MAIN else other.number,
            Link("agent", session.key, other.id),
        )
        for other in pair
    ]


def _row(snapshot: Snapshot, session: Session, agent: Agent, step: _Step) -> StepRow:
    if isinstance(step, Problem):
        return StepRow(
            kind="problem",
            id=PROBLEM,
            state="refused" if step.kind == "refusal" else "failed",
            title=words.problem(step),
            time=snapshot.when(step.at),
            link=Link("step", session.key, agent.id, PROBLEM),
        )
    link = Link("step", session.key, agent.id, step.id)
    row = StepRow(kind="call", title="", id=step.id, number=step.number, link=link)
    if isinstance(step, Message):
        row.kind, row.title = step.role, one_line(step.text.text.strip()) or step.role.title()
        row.time = snapshot.when(step.started) if step.role == "prompt" else ""
        return row
    row.title, row.time = one_line(step.tool), _time(session, step)
    row.state = unless_silent(session, _OUTCOMES[step.outcome])
    row.target = Phrase("", one_line(step.target), kind=step.kind)
    request = next((request for request in session.requests if request.call_id == step.id), None)
    if request and row.state == "working":
        row.state, row.link = "needs_you", Link("request", session.key, item=request.id)
    elif step.spawned:
        _show_spawned(row, session, step.spawned)
    return row


def _show_spawned(row: StepRow, session: Session, id: str) -> None:
    """What matters is how the subagent fares, not the call that started it."""
    spawned: Agent | Workflow
    if agent := session.agents.get(id):
        spawned, row.state, row.title = agent, agent_state(session, agent), family.agent_name(agent)
    elif workflow := session.workflows.get(id):
        spawned, row.state, row.title = workflow, workflow_state(session, workflow), "Workflow"
    else:
        return
    row.kind, row.link = "spawn", family.spawned_link(session, id)
    row.time = family.time_taken(row.state, spawned.started, spawned.ended)


def _time(session: Session, call: Call) -> Timed:
    if call.outcome in ("denied", "interrupted"):
        return call.outcome
    if call.ended is not None:
        return words.duration(call.ended - call.started)
    return "" if session.stale_since else Elapsed(call.started)


def _status(session: Session, call: Call) -> str:
    if call.outcome == "pending":
        is_asking = any(request.call_id == call.id for request in session.requests)
        return "no news" if session.stale_since else "needs you" if is_asking else "running"
    took = "" if call.ended is None else words.duration(call.ended - call.started)
    return words.join(call.outcome, took)


def _blocks(snapshot: Snapshot, session: Session, step: _Step) -> list[Block]:
    if isinstance(step, Problem):
        return _ticket(snapshot, step)
    if isinstance(step, Message):
        return [HIDDEN] if snapshot.privacy else _text("prose", step.text)
    style: BlockStyle = "trouble" if step.outcome in ("failed", "denied") else "heading"
    ending = Block(style, "Result" if step.outcome == "ok" else _status(session, step).capitalize())
    if snapshot.privacy:
        return [HIDDEN, ending] if style == "trouble" else [HIDDEN]
    blocks = _text("code", step.input)
    if (given := blocks[0]).style == "code":
        blocks[:1] = input_blocks(given.text.split("\n"), "code", step.kind == "edit")
        # The target is the same file, without the project's own folder.
        if blocks[0].style == "field" and step.target and blocks[0].text.endswith(step.target):
            blocks[0] = Block("field", step.target)
    return blocks if step.outcome == "pending" else [*blocks, ending, *_text("code", step.result)]


def _text(style: BlockStyle, text: Text) -> list[Block]:
    cleaned = "\n".join(clean_lines(text.text)).strip("\n")
    blocks = [Block(style, cleaned) if cleaned else Block("note", "Nothing")]
    if text.cut:
        blocks.append(Block("note", f"… {words.count(text.cut, 'more character')} not kept"))
    return blocks


def _ticket(snapshot: Snapshot, problem: Problem) -> list[Block]:
    """With the facts that the vendor's support asks for."""
    is_refusal = problem.kind == "refusal"
    blocks = [Block("heading" if is_refusal else "trouble", words.problem(problem))]
    if is_refusal:
        blocks.append(Block("prose", "\n".join(clean_lines(problem.cause))))
    if problem.resets_at:
        blocks.append(Block("prose", f"Resets {snapshot.when(problem.resets_at)}"))
    moment = f"{datetime.fromtimestamp(problem.at, UTC):%Y-%m-%d %H:%M:%S} UTC"
    facts = (problem.model, moment, *problem.request_ids)
    blocks += [Block("code", one_line(fact)) for fact in facts]
    return [block for block in blocks if block.text]
