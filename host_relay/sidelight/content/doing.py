"""What a session or an agent is doing, or how it ended, in one line."""

from sidelight.content import words
from sidelight.content.order import title_of
from sidelight.content.parts import Phrase
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LIVE, agent_state
from sidelight.content.text import one_line
from sidelight.content.workflow import progress, workflow_name
from sidelight.fleet.model import MAIN, Agent, Call, Request, Session, State, ToolKind

_LONGEST = 300
_VERBS: dict[ToolKind, tuple[str, str]] = {
    "run": ("Run", "Run a command?"),
    "edit": ("Edit", "Edit a file?"),
    "read": ("Read", "Read a file?"),
    "web": ("Fetch", "Use the web?"),
}
_JOBS = {
    "shell": "a command", "monitor": "a monitor", "wakeup": "a timer",
    "schedule": "a schedule", "goal": "a goal", "prompt": "a queued prompt",
}  # fmt: skip


def session_doing(snapshot: Snapshot, session: Session) -> Phrase:
    state = session.state
    if session.stale_since is not None and state != State.ENDED:
        return _phrase("", session.machine or "Its machine", " is offline")
    if state == State.NEEDS_YOU and session.requests:
        return asking(session.requests[0])
    if state == State.WORKING:
        return _working(snapshot, session)
    if state in (State.FAILED, State.REFUSED) and (problem := session.problem):
        if problem.kind == "limit" and problem.resets_at and problem.resets_at > snapshot.now:
            return Phrase(f"Limit resets {snapshot.when(problem.resets_at)}")
        return Phrase(words.sentence(words.problem(problem)))
    if state == State.UNKNOWN:
        return Phrase("Its files cannot be read")
    if state == State.IDLE and not session.turns:
        return Phrase("No prompt yet")
    if state == State.IDLE and session.turns[-1].ending == "interrupt":
        return Phrase("Interrupted")
    said = session.main.answer or title_of(session)
    if state == State.ENDED:
        return _phrase("Ended · ", said) if said else Phrase("Ended")
    return _phrase("", session.asks or said or state.capitalize())


def agent_doing(snapshot: Snapshot, session: Session, agent: Agent) -> str:
    """In a few words, without what it works on."""
    state = agent_state(session, agent)
    if state == "unknown" and session.stale_since:
        return "no news"
    if state in ("failed", "refused") and agent.problem:
        return words.problem(agent.problem)
    if agent.id == MAIN and state != "needs_you":
        if session.compacting:
            return "compacting"
        last = agent.call or (agent.steps[-1] if agent.steps else None)
        free = agent.state != "working" or (isinstance(last, Call) and last.kind == "spawn")
        busy = sum(other.state in LIVE for other in session.agents.values() if other.id != MAIN)
        if free and busy:
            return f"waiting on {words.count(busy, 'agent')}"
        if free and state == "working" and session.jobs:
            return _waiting(snapshot, session)
    if state == "working" and not snapshot.steady:
        return agent.activity or state
    return words.state(state)


def asking(request: Request) -> Phrase:
    if request.kind == "plan":
        return Phrase("Approve the plan?")
    if request.kind == "question":
        return _phrase("", (request.questions and request.questions[0].text) or "Has a question")
    tool = one_line(request.tool, 40) or "a tool"
    verb, vague = _VERBS.get(request.tool_kind, (f"Allow {tool}", f"Allow {tool}?"))
    if not request.target:
        return Phrase(vague)
    return _phrase(verb + " ", request.target, "?", request.tool_kind)


def _working(snapshot: Snapshot, session: Session) -> Phrase:
    for workflow in session.workflows.values():
        if workflow.state == "running" and workflow.phases:
            return _phrase("", workflow_name(workflow), f" · {progress(session, workflow)}")
    busy = [agent for agent in session.agents.values() if agent.state == "working"]
    if session.jobs and not busy:
        return Phrase(words.sentence(_waiting(snapshot, session)))
    if snapshot.steady:
        return _phrase("", (session.turns and session.turns[-1].prompt) or "Working")
    if session.compacting:
        return Phrase("Compacting")
    subagents, call = [agent for agent in busy if agent.id != MAIN], session.main.call
    if subagents and (call is None or call.kind == "spawn"):
        busiest = max(subagents, key=lambda agent: agent.call_count)
        return Phrase(words.join(words.count(len(subagents), "agent"), busiest.activity))
    if call and call.target:
        return _phrase(one_line(call.tool, 40) + " ", call.target, kind=call.kind)
    return Phrase(words.sentence(session.main.activity or "working"))


def _waiting(snapshot: Snapshot, session: Session) -> str:
    jobs = session.jobs
    what = _JOBS.get(jobs[0].kind, "a job") if len(jobs) == 1 else words.count(len(jobs), "job")
    due = min((job.due_at for job in jobs if job.due_at), default=0)
    wakes = f"wakes {snapshot.when(due)}" if due > snapshot.now else ""
    return words.join(f"waiting on {what}", wakes)


def _phrase(before: str, subject: str, after: str = "", kind: ToolKind = "other") -> Phrase:
    return Phrase(before, one_line(subject, _LONGEST), after, kind)
