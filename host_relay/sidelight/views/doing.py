"""What a session is doing, or how it ended, in one line."""

from typing import NamedTuple

from sidelight.fleet.model import MAIN, Request, Session, State, ToolKind
from sidelight.fleet.order import title_of
from sidelight.views import words
from sidelight.views.page import Context
from sidelight.views.text import Measure, clean, cut, cut_for, cut_phrase, drawable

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


def doing(session: Session, ctx: Context) -> Doing:
    if session.stale_since is not None:
        return Doing("", session.machine or "Its machine", " is offline")
    if session.state == State.NEEDS_YOU and session.requests:
        return asking(session.requests[0], ctx.privacy)
    if session.state == State.WORKING:
        return _working(session, ctx)
    if session.state in (State.FAILED, State.REFUSED) and (problem := session.problem):
        # An error's own words may quote a path or a prompt.
        cause = problem.kind if ctx.privacy and problem.kind == "error" else words.problem(problem)
        resets = problem.resets_at and problem.resets_at > ctx.now and when(problem.resets_at, ctx)
        if problem.kind == "limit" and resets:
            return Doing(f"Limit resets {resets}")
        return Doing(cause[:1].upper() + cause[1:])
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


def when(moment: float, ctx: Context) -> str:
    return words.when(ctx.local(moment), ctx.local(ctx.now))


def asking(request: Request, privacy: bool) -> Doing:
    if request.kind == "plan":
        return Doing("Approve the plan?")
    if request.kind == "question":
        shown = request.questions and not privacy
        return Doing("", request.questions[0].text if shown else "Has a question")
    tool = clean(request.tool[:40]) or "a tool"
    verb, private = _ASKS.get(request.tool_kind, (f"Allow {tool}", f"Allow {tool}?"))
    if privacy or not request.target:
        return Doing(private)
    return Doing(verb + " ", request.target, "?", request.tool_kind)


def _working(session: Session, ctx: Context) -> Doing:
    for workflow in session.workflows.values():
        if workflow.state == "running" and workflow.phases:
            begun = [
                any(each.state != "idle" for each in phase.agents) for phase in workflow.phases
            ]
            number = max((index for index, has in enumerate(begun, 1) if has), default=1)
            name = "Workflow" if ctx.privacy else workflow.name
            return Doing("", name, f" · phase {number} of {len(begun)}")
    if ctx.epaper:  # nothing that changes with each tool
        prompt = session.turns[-1].prompt if session.turns and not ctx.privacy else ""
        return Doing("", prompt or "Working")
    if session.compacting:
        return Doing("Compacting")
    helpers = [
        each for id, each in session.agents.items() if id != MAIN and each.state == "working"
    ]
    call = session.main.call
    if helpers and (call is None or call.kind == "spawn"):
        busiest = max(helpers, key=lambda each: each.call_count)
        return Doing(words.join(words.count(len(helpers), "agent"), busiest.activity))
    if call and call.target and not ctx.privacy:
        return Doing(clean(call.tool[:40]) + " ", call.target, kind=call.kind)
    activity = session.main.activity or "working"
    return Doing(activity[:1].upper() + activity[1:])
