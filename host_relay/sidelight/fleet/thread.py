"""Whether one agent is running, from reports that arrive in any order."""

from sidelight.fleet.events import Finished
from sidelight.fleet.model import MAIN, Agent, AgentState, Call, Ending, Message
from sidelight.fleet.replies import closing_question, first_sentence

NEVER = float("-inf")

# When two reports tell of one ending, the later in this list knows more.
ENDINGS: tuple[Ending, ...] = (
    "next_prompt", "recovered", "exit", "stop", "interrupt", "error", "refusal",
)  # fmt: skip
OUTCOMES: dict[Ending, AgentState] = {"stop": "done", "error": "failed", "refusal": "refused"}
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
    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.active_at = NEVER
        self.end: Finished | None = None
        self.pending: dict[str, Call] = {}
        self.context_at = NEVER
        self.spoke_at = NEVER  # of a reply that may have been its last
        self.asks: str | None = None
        self._reply = NEVER, ""  # the newest, with its time
        self._summarised = ""  # the reply that `asks` and the agent's answer come from

    @property
    def ended_at(self) -> float:
        return self.end.at if self.end else NEVER

    @property
    def running(self) -> bool:
        return self.active_at > self.ended_at

    def act(self, at: float) -> None:
        self.active_at = max(self.active_at, at)
        self.agent.started = min(self.agent.started, at)
        self.agent.last_active = max(self.agent.last_active, at)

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
        if event.at < self.active_at:
            return
        if self.running or self.end is None or knows_more(event, self.end):
            self.end = event
        self.agent.last_active = max(self.agent.last_active, self.ended_at)

    def refresh(self, waiting: bool) -> None:
        agent, end = self.agent, None if self.running else self.end
        agent.ended = end.at if end else None
        agent.problem = end.problem if end else None
        agent.call = next(reversed(self.pending.values()), None)
        agent.activity = self._activity() if self.running else ""
        if not self.running:
            self._summarise()
        if waiting or self.running:
            agent.state = "needs_you" if waiting else "working"
        else:
            unfinished: AgentState = "idle" if agent.id == MAIN or not end else "stopped"
            agent.state = OUTCOMES.get(end.ending, unfinished) if end else unfinished

    def _summarise(self) -> None:
        at, reply = self._reply
        last = self.agent.steps[-1] if self.agent.steps else None
        if isinstance(last, Message) and last.role == "prompt" and last.started > at:
            reply = ""  # it belongs to an earlier turn
        if reply != self._summarised:
            self._summarised = reply
            self.agent.answer, self.asks = first_sentence(reply), closing_question(reply)

    def _activity(self) -> str:
        steps = self.agent.steps
        last = self.agent.call or (steps[-1] if steps else None)
        if not isinstance(last, Call):
            return "thinking"
        count = 0
        for step in reversed(steps):
            if isinstance(step, Call):
                if step.kind != last.kind:
                    break
                count += 1
            elif step.role == "prompt":
                break
        verb, things = _DOING[last.kind]
        return f"{verb} · {count} {things}" if count > 1 else verb


def knows_more(new: Finished, old: Finished) -> bool:
    """Of two reports of one ending. Only a file gives a problem's request ids."""

    def detail(event: Finished) -> tuple[int, int]:
        return ENDINGS.index(event.ending), len(event.problem.request_ids) if event.problem else -1

    return detail(new) > detail(old)
