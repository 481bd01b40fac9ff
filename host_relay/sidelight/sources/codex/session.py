"""What hooks and rollouts of one Codex session both say, and in the same shape."""

import shlex
from collections import deque
from collections.abc import Iterator
from typing import Any

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN
from sidelight.sources.codex.tools import describe
from sidelight.sources.session import ClientSession

# Hooks and rollouts name some tools differently, and a request finds its call by name.
_NAMES = {
    "exec_command": "Bash",
    "shell": "Bash",
    "shell_command": "Bash",
    "request_user_input": "question",
}
_SHELL_FLAGS = ("-c", "-lc", "-Command", "/c")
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
        tool = _NAMES.get(tool, tool).removeprefix("collaboration")
        if not isinstance(given, dict):
            given = {"command" if tool == "apply_patch" else "input": given} if given else {}
        if tool == "Bash" and isinstance(words := given.get("command"), list):
            given = given | {"command": command_line(words)}
        if "task_name" in given or tool in ("send_message", "followup_task"):
            given = {name: value for name, value in given.items() if name != "message"}  # encrypted
        return describe(tool, given, self.cwd)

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


def command_line(command: list[Any] | str) -> str:
    """Without the shell that Codex wraps it in."""
    if isinstance(command, str):
        return command
    words = [str(word) for word in command]
    return words[-1] if len(words) >= 3 and words[-2] in _SHELL_FLAGS else shlex.join(words)
