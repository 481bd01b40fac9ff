"""What hooks and rollouts of one Codex session both say, and in the same shape."""

from collections import deque
from collections.abc import Iterator

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN
from sidelight.sources.codex.tools import as_hooks_say, describe
from sidelight.sources.session import ClientSession

_MOST_REMEMBERED = 50


class CodexSession(ClientSession):
    client, client_name = "codex", "Codex"

    def __init__(self, id: str, owners: dict[str, str]) -> None:
        """`owners`, which all sessions share, gives the session of each subagent."""
        super().__init__(id)
        self._owners = owners
        self.hooked = False
        self.agents: set[str] = set()
        self.spawned: set[str] = set()  # those of them that a parent's rollout names
        self.spawns: dict[str, tuple[str, str]] = {}  # caller and task, until an agent claims one
        self.ended_turns: deque[str] = deque(maxlen=_MOST_REMEMBERED)
        self.asked: deque[ev.RequestOpened] = deque(maxlen=_MOST_REMEMBERED)

    def adopt(self, agent: str) -> None:
        self.agents.add(agent)
        self._owners.setdefault(agent, self.id)

    def use(self, tool: str, given: object) -> ev.ToolUse:
        return describe(*as_hooks_say(tool, given), self.cwd)

    def call_started(
        self, at: float, agent: str, id: str, tool: str, given: object, guessed: bool = False
    ) -> Iterator[ev.Event]:
        use = self.use(tool, given)
        yield ev.CallStarted(self.key, at, id, use, agent, guessed)
        if use.kind == "ask":
            yield ev.RequestOpened(self.key, at, id, use, agent, id)
        match given:
            case {"plan": list(plan)} if tool == "update_plan" and agent == MAIN:
                steps = [each for each in plan if isinstance(each, dict)]
                tasks = tuple((str(each.get("status")), str(each.get("step"))) for each in steps)
                yield ev.TasksListed(self.key, at, tasks)

    def settle(self, agent: str, at: float, target: str | None = None) -> None:
        """Stop watching for the commands of requests that are over."""
        for ask in list(self.asked):
            if ask.agent == agent and ask.at <= at and target in (None, ask.use.target):
                self.asked.remove(ask)
