"""Whether one agent is running, from reports that arrive in any order."""

from typing import TypeVar

from msgspec.structs import replace

from sidelight.fleet.events import Fact, Finished
from sidelight.fleet.model import MAIN, Agent, AgentState, Call, Ending, Message, Request
from sidelight.fleet.replies import closing_question, first_sentence

NEVER = float("-inf")
F = TypeVar("F", bound=Fact)

# When two reports tell of one ending, the later in this list knows more.
ENDINGS: tuple[Ending, ...] = (
    "next_prompt", "exit", "recovered", "stop", "interrupt", "error", "refusal",
)  # fmt: skip
OUTCOMES: dict[Ending, AgentState] = {"stop": "done", "error": "failed", "refusal": "refused"}
_MOST_ENDINGS = 32  # reports since its last activity
_DOING = {
    "read": ("reading", "files"),
    "search": ("searching", "searches"),
    "edit": ("editing", "edits"),
    "run": ("running", "commands"),
    "web": ("browsing", "pages"),
    "spawn": ("delegating", "agents"),
    "ask": ("asking", "questions"),
    "plan": ("planning", "plans"),
    "other": ("using tools", "calls"),
}


class Thread:
    """The main thread or a subagent. It runs while its last activity has no ending after it."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.end: Finished | None = None  # the best report of how it ended; None while it runs
        self.last_ended_at = NEVER  # of any report, even from an earlier turn
        self.pending: dict[str, Call] = {}
        self.moved_on_at = NEVER  # its newest prompt, or the start of its newest call with a result
        self.context_at = NEVER
        self.spoke_at = NEVER  # of a reply that may have been its last
        self.asks: str | None = None
        self._acted_at = self._launched_at = NEVER
        self._has_finished = False
        self._endings: list[Finished] = []
        self._reply = NEVER, ""  # the newest, with its time
        self._summarised = ""  # the reply that `asks` and the agent's answer come from

    @property
    def active_at(self) -> float:
        """A launch is often reported late, so it counts only until the agent first finishes."""
        return self._acted_at if self._has_finished else max(self._acted_at, self._launched_at)

    @property
    def ended_at(self) -> float:
        return self.end.at if self.end else self.last_ended_at

    @property
    def running(self) -> bool:
        return self.end is None and self.active_at > NEVER

    def act(self, at: float) -> None:
        self._acted_at = max(self._acted_at, at)
        self._note_activity(at)

    def launch(self, at: float) -> None:
        self._launched_at = max(self._launched_at, at)
        if not self._has_finished:
            self._note_activity(at)

    def reply(self, text: str, at: float) -> None:
        if text:
            self._reply = max(self._reply, (at, text))

    def finish(self, event: Finished) -> None:
        for call in list(self.pending.values()):
            if call.started <= event.at:
                call.outcome = "interrupted"
                call.ended = event.at if event.at > call.started else None  # nobody saw when
                del self.pending[call.id]
        self.reply(event.answer, event.at)
        self.last_ended_at = max(self.last_ended_at, event.at)
        self._has_finished |= event.ending != "exit"
        if event not in self._endings:
            self._endings = [*self._endings[-_MOST_ENDINGS:], event]
        self._choose_ending()

    def last_sentence(self) -> str:
        self._summarise()
        return self.agent.answer

    def shift(self, seconds: float) -> None:
        """Move all its times, after the clock was set."""
        self._acted_at += seconds
        self._launched_at += seconds
        self.last_ended_at += seconds
        self.moved_on_at += seconds
        self.context_at += seconds
        self.spoke_at += seconds
        self._reply = self._reply[0] + seconds, self._reply[1]
        self._endings = [shifted(ending, seconds) for ending in self._endings]
        self._choose_ending()
        self.agent.started += seconds
        self.agent.last_active += seconds
        for step in self.agent.steps:
            step.started += seconds
            if isinstance(step, Call) and step.ended is not None:
                step.ended += seconds

    def refresh(self, request: Request | None) -> None:
        """Bring its agent up to date. `request` is the oldest that it waits on."""
        agent, end = self.agent, self.end
        agent.ended = end.at if end else None
        agent.problem = end.problem if end else None
        agent.call = (request and self.pending.get(request.call_id or "")) or self._running_call()
        agent.activity = self._activity() if self.running else ""
        if not self.running:
            self._summarise()
        if request or self.running:
            agent.state = "needs_you" if request else "working"
        else:
            unfinished: AgentState = "idle" if agent.id == MAIN or not end else "stopped"
            agent.state = OUTCOMES.get(end.ending, unfinished) if end else unfinished

    def _note_activity(self, at: float) -> None:
        self.agent.started = min(self.agent.started, at)
        self.agent.last_active = max(self.agent.last_active, at)
        if self.end:
            self._choose_ending()

    def _choose_ending(self) -> None:
        self._endings = [ending for ending in self._endings if ending.at >= self._acted_at]
        since = (ending for ending in self._endings if ending.at >= self.active_at)
        self.end = max(since, key=lambda ending: (_detail(ending), -ending.at), default=None)

    def _running_call(self) -> Call | None:
        """Calls run in order, so those behind the first are queued, and may never be allowed."""
        calls = self.pending.values()
        in_line = (call for call in calls if call.started >= self.moved_on_at)
        return next(in_line, None) or next(reversed(calls), None)

    def _summarise(self) -> None:
        at, reply = self._reply
        last = self.agent.steps[-1] if self.agent.steps else None
        if isinstance(last, Message) and last.role == "prompt" and last.started > at:
            reply = ""  # it belongs to an earlier turn
        if reply != self._summarised:
            self._summarised = reply
            self.agent.answer, self.asks = first_sentence(reply), closing_question(reply)
        if isinstance(last, Call) and last.started > at:
            self.asks = None  # it went on without an answer

    def _activity(self) -> str:
        steps = self.agent.steps
        last = self.agent.call or (steps[-1] if steps else None)
        if not isinstance(last, Call):
            return "thinking"
        count = 0
        for step in reversed(steps):
            if isinstance(step, Call):
                if step.kind == last.kind:
                    count += 1
                elif count:
                    break
            elif step.role == "prompt":
                break
        verb, things = _DOING[last.kind]
        return f"{verb} · {count} {things}" if count > 1 else verb


def knows_more(new: Finished, old: Finished) -> bool:
    """Of two reports of one ending."""
    return _detail(new) > _detail(old)


def shifted(event: F, seconds: float) -> F:
    return replace(event, at=event.at + seconds)


def _detail(event: Finished) -> tuple[int, int]:
    """Only a file gives a problem's request ids."""
    return ENDINGS.index(event.ending), len(event.problem.request_ids) if event.problem else -1
