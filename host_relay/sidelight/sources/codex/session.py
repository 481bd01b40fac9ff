"""What hooks and rollouts of one Codex session both say, and in the same shape."""

from collections import deque
from collections.abc import Iterator

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Ending, Job, Problem
from sidelight.sources.codex.tools import as_hooks_say, describe
from sidelight.sources.session import ClientSession

_MOST_REMEMBERED = 50
_NEXT_TURN_SECONDS = 2.0
_ASKS_IN_PASSING = "request_user_input_async"


class CodexSession(ClientSession):
    client, client_name = "codex", "Codex"

    def __init__(self, id: str, owners: dict[str, str]) -> None:
        """`owners`, which all sessions share, gives the session of each subagent."""
        super().__init__(id)
        self._owners = owners
        self.hooked = False
        self.rewound_at = float("-inf")
        self.originator: str | None = None  # the program that its user types into
        self.agents: set[str] = set()
        self.unread: set[str] = set()  # those that a parent's rollout has just named
        self.running: set[str] = set()  # agents in mid-turn
        self.reviewed: dict[str, bool] = {}  # by agent: a model answers its permission requests
        self.spawns: dict[str, tuple[str, str]] = {}  # caller and task, until an agent claims one
        self.ended_turns: deque[str] = deque(maxlen=_MOST_REMEMBERED)
        self.asked: deque[ev.RequestOpened] = deque(maxlen=_MOST_REMEMBERED)
        # Commands that wanted to leave the sandbox, and so may be waiting for the user.
        self.escalated: deque[ev.RequestOpened] = deque(maxlen=_MOST_REMEMBERED)
        self._plan: ev.RequestOpened | None = None
        self._in_passing: dict[str, ev.RequestOpened] = {}  # questions that hold nothing up

    @property
    def waits_for_user(self) -> bool:
        return bool(self.asked or self._plan)

    def adopt(self, agent: str) -> None:
        self.agents.add(agent)
        self._owners.setdefault(agent, self.id)

    def is_reviewed(self, agent: str) -> bool:
        return self.reviewed.get(agent, self.reviewed.get(MAIN, False))

    def use(self, tool: str, given: object) -> ev.ToolUse:
        return describe(*as_hooks_say(tool, given), self.cwd)

    def call_started(
        self, at: float, agent: str, id: str, tool: str, given: object, guessed: bool = False
    ) -> Iterator[ev.Event]:
        use = self.use(tool, given)
        yield ev.CallStarted(self.key, at, id, use, agent, guessed)
        if tool == _ASKS_IN_PASSING:  # the call returns at once, so it must not close this
            question = ev.RequestOpened(self.key, at, id, use, agent, f"{id}/answer")
            yield self._in_passing.setdefault(id, question)
        elif use.kind == "ask" or (tool == "request_permissions" and not self.is_reviewed(agent)):
            self.asked.append(ev.RequestOpened(self.key, at, id, use, agent, id))
            yield self.asked[-1]
        match given:
            case {"plan": list(plan)} if tool == "update_plan" and agent == MAIN:
                steps = [step for step in plan if isinstance(step, dict)]
                todos = tuple((str(step.get("status")), str(step.get("step"))) for step in steps)
                yield ev.TodosListed(self.key, at, todos)

    def user_spoke(self, at: float) -> Iterator[ev.Event]:
        """Any message answers what was asked in passing."""
        for question in list(self._in_passing.values()):
            if question.at < at:
                yield ev.RequestClosed(self.key, at, self._in_passing.pop(question.id).id)

    def propose_plan(self, at: float, id: str, text: str) -> Iterator[ev.Event]:
        """Codex asks whether to implement it once the turn is over."""
        yield from self.close_plan(at + 0.001)
        use = self.use("plan", {"plan": text})
        self._plan = ev.RequestOpened(self.key, at, f"plan {id}@{at}", use, outlasts_turn=True)
        yield self._plan

    def accept_plan(self, at: float) -> Iterator[ev.Event]:
        """Codex leaves plan mode a moment before the turn that implements it."""
        if self._plan:
            yield ev.JobStarted(self.key, at, Job("plan", "prompt"), at + _NEXT_TURN_SECONDS)
        yield from self.close_plan(at)

    def close_plan(self, at: float) -> Iterator[ev.Event]:
        if self._plan and self._plan.at < at:
            yield ev.RequestClosed(self.key, at, self._plan.id)
            self._plan = None

    def finish(
        self, at: float, agent: str, ending: Ending, reply: str, problem: Problem | None = None
    ) -> ev.Finished:
        self.running.discard(agent)
        self.settle(agent, at)
        # A question that is still unanswered becomes the one that the reply ends with.
        questions = [request for request in self._in_passing.values() if request.agent == agent]
        if questions and ending == "stop":
            reply = f"{reply.rstrip()}\n\n{questions[-1].use.target}".lstrip()
        return ev.Finished(self.key, at, ending, agent, problem, reply)

    def settle(self, agent: str, at: float, target: str | None = None) -> None:
        """Forget the requests that are over."""
        for requests in (self.asked, self.escalated):
            for request in list(requests):
                is_it = request.agent == agent and target in (None, request.use.target)
                if is_it and request.at <= at:
                    requests.remove(request)
