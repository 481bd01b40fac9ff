"""What a session or an agent is doing, or how it ended, in one line."""

from typing import NamedTuple

from msgspec.structs import replace

from sidelight.content import words
from sidelight.content.text import Measure, clean, cut, cut_for, cut_phrase, drawable
from sidelight.fleet.model import MAIN, Agent, Call, Problem, Request, Session, State, ToolKind
from sidelight.fleet.order import title_of
from sidelight.frontends.board.screens.page import Context
from sidelight.frontends.board.screens.subject import LIVE, agent_state
from sidelight.frontends.board.screens.workflow import progress, workflow_name

_LONGEST = 300
_ASKS: dict[ToolKind, tuple[str, str]] = {
    "run": ("Run", "Run a command?"),
    "edit": ("Edit", "Edit a file?"),
    "read": ("Read", "Read a file?"),
    "web": ("Fetch", "Use the web?"),
}


class Doing(NamedTuple):
    """`subject` is the agent's own text, and is cut first."""

    before: str
    subject: str = ""
    after: str = ""
    kind: ToolKind = "other"

    def fitted(self, room: int, measure: Measure) -> str:
        if not self.subject:
            return cut_phrase(drawable(clean(self.before[:_LONGEST])), room, measure)
        subject = drawable(clean(self.subject[:_LONGEST]))
        left = room - measure(self.before + self.after)
        if left < 4 * measure("n"):
            return cut(self.before + subject + self.after, room, measure)
        return self.before + cut_for(self.kind)(subject, left, measure) + self.after


def session_doing(session: Session, ctx: Context) -> Doing:
    if session.stale_since is not None and session.state != State.ENDED:
        return Doing("", session.machine or "Its machine", " is offline")
    if session.state == State.NEEDS_YOU and session.requests:
        return asking(session.requests[0], ctx.privacy)
    if session.state == State.WORKING:
        return _working(session, ctx)
    if session.state in (State.FAILED, State.REFUSED) and (problem := session.problem):
        if problem.kind == "limit" and problem.resets_at and problem.resets_at > ctx.now:
            return Doing(f"Limit resets {ctx.when(problem.resets_at)}")
        return Doing(_sentence(trouble(problem, ctx)))
    if session.state == State.UNKNOWN:
        return Doing("Its files cannot be read")
    if session.state == State.IDLE and not session.turns:
        return Doing("No prompt yet")
    if session.state == State.IDLE and session.turns[-1].ending == "interrupt":
        return Doing("Interrupted")
    said = None if ctx.privacy else session.main.answer or title_of(session)
    if session.state == State.ENDED:
        return Doing("Ended · ", said) if said else Doing("Ended")
    return Doing("", said or session.state.capitalize())


def agent_doing(session: Session, agent: Agent, ctx: Context) -> str:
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


def asking(request: Request, privacy: bool) -> Doing:
    if request.kind == "plan":
        return Doing("Approve the plan?")
    if request.kind == "question":
        shown = request.questions and not privacy
        return Doing("", request.questions[0].text if shown else "Has a question")
    tool = clean(request.tool[:40]) or "a tool"
    verb, vague = _ASKS.get(request.tool_kind, (f"Allow {tool}", f"Allow {tool}?"))
    if privacy or not request.target:
        return Doing(vague)
    return Doing(verb + " ", request.target, "?", request.tool_kind)


def _working(session: Session, ctx: Context) -> Doing:
    for workflow in session.workflows.values():
        if workflow.state == "running" and workflow.phases:
            return Doing("", workflow_name(workflow, ctx), f" · {progress(session, workflow)}")
    if ctx.epaper:  # nothing that changes with each tool
        prompt = session.turns[-1].prompt if session.turns and not ctx.privacy else ""
        return Doing("", prompt or "Working")
    if session.compacting:
        return Doing("Compacting")
    subagents = [
        each for id, each in session.agents.items() if id != MAIN and each.state == "working"
    ]
    call = session.main.call
    if subagents and (call is None or call.kind == "spawn"):
        busiest = max(subagents, key=lambda each: each.call_count)
        return Doing(words.join(words.count(len(subagents), "agent"), busiest.activity))
    if call and call.target and not ctx.privacy:
        return Doing(clean(call.tool[:40]) + " ", call.target, kind=call.kind)
    return Doing(_sentence(session.main.activity or "working"))


def _sentence(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]
