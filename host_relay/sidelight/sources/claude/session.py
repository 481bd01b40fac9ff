"""What hooks and transcripts of one Claude session both say, and in the same shape."""

import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Ending, Text
from sidelight.sources.claude.tools import describe
from sidelight.sources.session import ClientSession, remember

_NOTICE = re.compile(r"<task-id>([\w-]+)</task-id>.{0,2000}?<status>(\w+)</status>", re.DOTALL)
_AGENT_ENDINGS: dict[str, Ending] = {"completed": "stop", "failed": "error"}
WORKFLOW_OUTCOMES: dict[str, Literal["completed", "failed", "stopped"]] = {
    "completed": "completed",
    "failed": "failed",
    "killed": "stopped",
}
_MOST_OPEN_CALLS = 500
_SPAWNERS = ("Agent", "Task")
_REMEMBERED = (*_SPAWNERS, "TaskCreate", "TaskUpdate", "TodoWrite")


class ClaudeSession(ClientSession):
    client, client_name = "claude", "Claude"

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.transcript: Path | None = None
        self.announced = False  # until then, the fleet ignores its events
        self.hooked = False
        self.unprompted = False  # since it started
        self.warm_ups: set[str] = set()  # agents that old clients run by themselves at start
        self.wrote_exit_record = False  # and nothing since
        self.answered_at = 0.0  # of its newest response
        self.limits: object = None  # None until it is known what its status line last said
        self._calls: dict[str, tuple[str, dict[str, Any], str]] = {}  # tool, input, caller
        self._agent_of_call: dict[str, str] = {}
        self._unjoined: dict[str, str] = {}  # agent by prompt, in layouts that name no call
        self._workflow_of_task: dict[str, str] = {}

    def seen(
        self, at: float, via: ev.Via | None, cwd: str | None = None, **facts: Any
    ) -> ev.SessionSeen:
        self.announced = True
        return super().seen(at, via, cwd, **facts)

    def call_started(
        self, at: float, agent: str, id: str, tool: str, given: dict[str, Any]
    ) -> Iterator[ev.Event]:
        yield ev.CallStarted(self.key, at, id, describe(tool, given, self.cwd), agent)
        if tool in _REMEMBERED:
            remember(self._calls, id, (tool, given, agent), _MOST_OPEN_CALLS)
        if tool in _SPAWNERS:
            known = self._agent_of_call.get(id) or self._unjoined.pop(
                str(given.get("prompt")), None
            )
            if known:
                yield self._join(at, known, id)

    def call_ended(self, at: float, id: str, result: Any, ok: bool) -> Iterator[ev.Event]:
        """What a tool's structured result tells beyond its outcome."""
        result = result if isinstance(result, dict) else {}
        tool, given, caller = self._calls.get(id, ("", {}, MAIN))
        run, task = _string(result, "runId"), _string(result, "taskId")
        if run and task:
            self._workflow_of_task[task] = run
            script = PureWindowsPath(_string(result, "scriptPath") or "").stem
            name = _string(result, "workflowName") or script.removesuffix(f"-{run}")
            yield ev.WorkflowSeen(self.key, at, run, name, id)
        elif tool in _SPAWNERS and (
            agent := _string(result, "agentId") or self._agent_of_call.get(id)
        ):
            background = result.get("status") == "async_launched"
            yield self._join(at, agent, id, background)
            if background:
                yield ev.AgentSeen(self.key, at, agent, model=_string(result, "resolvedModel"))
                yield ev.Started(self.key, at, agent)
            else:
                yield ev.Finished(self.key, at, "stop" if ok else "recovered", agent)
        elif stopped := _string(result, "task_id") if "task_type" in result else None:
            yield from self._task_ended(at, stopped, "killed")
        elif ok and caller == MAIN:
            yield from self._task_list(at, tool, given, result)

    def join(self, agent: str, tool_use_id: str) -> None:
        self._agent_of_call[tool_use_id] = agent

    def agent_prompted(self, at: float, agent: str, prompt: str) -> Iterator[ev.Event]:
        if agent in self._agent_of_call.values():
            return
        for id, (tool, given, _) in self._calls.items():
            if (
                tool in _SPAWNERS
                and given.get("prompt") == prompt
                and id not in self._agent_of_call
            ):
                yield self._join(at, agent, id)
                return
        self._unjoined[prompt] = agent

    def notified(self, at: float, text: str) -> Iterator[ev.Event]:
        """A <task-notification> says that background work has ended."""
        for task, status in _NOTICE.findall(text):
            yield from self._task_ended(at, task, status)

    def _task_ended(self, at: float, task: str, status: str) -> Iterator[ev.Event]:
        if run := self._workflow_of_task.get(task):
            yield ev.WorkflowSeen(
                self.key, at, run, outcome=WORKFLOW_OUTCOMES.get(status, "failed")
            )
        else:
            yield ev.Finished(self.key, at, _AGENT_ENDINGS.get(status, "interrupt"), task)

    def _join(self, at: float, agent: str, id: str, background: bool | None = None) -> ev.AgentSeen:
        _, given, caller = self._calls[id]
        self._agent_of_call[id] = agent
        kind, task = _string(given, "subagent_type"), _string(given, "description")
        return ev.AgentSeen(self.key, at, agent, kind, task, caller, id, background=background)

    def _task_list(
        self, at: float, tool: str, given: dict[str, Any], result: dict[str, Any]
    ) -> Iterator[ev.Event]:
        title = _string(given, "activeForm") or _string(given, "subject")
        if tool == "TaskCreate" and isinstance(result.get("task"), dict):
            yield ev.TaskChanged(self.key, at, str(result["task"].get("id")), title=title)
        elif tool == "TaskUpdate":
            yield ev.TaskChanged(
                self.key, at, str(given.get("taskId")), _string(given, "status"), title
            )
        elif tool == "TodoWrite" and isinstance(given.get("todos"), list):
            todos = [each for each in given["todos"] if isinstance(each, dict)]
            tasks = [
                (str(t.get("status")), str(t.get("activeForm") or t.get("content"))) for t in todos
            ]
            yield ev.TasksListed(self.key, at, tuple(tasks))


def is_notification(prompt: Text) -> bool:
    return prompt.text.lstrip().startswith("<task-notification>")


def _string(record: dict[str, Any], name: str) -> str | None:
    value = record.get(name)
    return value if isinstance(value, str) else None
