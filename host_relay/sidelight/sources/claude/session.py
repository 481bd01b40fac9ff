"""What hooks and transcripts of one Claude session both say, and in the same shape."""

import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from sidelight.fleet import events as ev
from sidelight.fleet.model import MAIN, Ending
from sidelight.sources.claude.jobs import Jobs
from sidelight.sources.claude.prompts import Prompt
from sidelight.sources.claude.side_calls import SideCalls
from sidelight.sources.claude.tools import describe
from sidelight.sources.records import string_at
from sidelight.sources.session import ClientSession, remember

_NOTIFICATION = re.compile(r"<(?:task|bash|agent)-notification>")
_TASK_ID = re.compile(r"<(?:task|shell|agent)-id>([\w-]+)</")
_STATUS = re.compile(r"<status>(\w+)</status>")
_QUOTED = re.compile(r"<(?:event|result)>")  # what follows is a command's or an agent's own text
_AGENT_ENDINGS: dict[str, Ending] = {"completed": "stop", "failed": "error"}
WORKFLOW_OUTCOMES: dict[str, Literal["completed", "failed", "stopped"]] = {
    "completed": "completed",
    "failed": "failed",
    "killed": "stopped",
}
_MOST_OPEN_CALLS = 500
_SPAWNERS = ("Agent", "Task")
# Tools whose result is understood only with their input.
_REMEMBERED = (
    *_SPAWNERS, "TaskCreate", "TaskUpdate", "TodoWrite", "Monitor", "CronCreate", "CronDelete",
    "ScheduleWakeup",
)  # fmt: skip
_SHELLS = ("Bash", "PowerShell")


class ClaudeSession(ClientSession):
    client, client_name = "claude", "Claude"

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.transcript: Path | None = None
        self.announced = False  # until then, the fleet ignores its events
        self.hooked_at = 0.0
        self.has_turns = False
        self.form: str | None = None  # the request for an MCP server's latest form
        self.jobs = Jobs(self.key)
        self.unprompted = False  # since it started
        self.warm_ups: set[str] = set()  # agents that old clients run by themselves at start
        self.wrote_exit_record = False  # and nothing since
        self.answered_at = 0.0  # of its newest response
        self.limits: object = None  # None until it is known what its status line last said
        self._calls: dict[str, tuple[str, dict[str, Any], str]] = {}  # tool, input, caller
        self._agent_of_call: dict[str, str] = {}
        self._shell_calls: dict[str, dict[str, Any]] = {}  # any may go to the background
        self._joined: set[str] = set()  # the agents whose call is known
        self._unjoined: dict[str, str] = {}  # agent by prompt, in layouts that name no call
        self._workflow_of_task: dict[str, str] = {}

    @property
    def hooked(self) -> bool:
        return self.hooked_at > 0

    def seen(
        self, at: float, via: ev.Via | None, cwd: str | None = None, **facts: Any
    ) -> ev.SessionSeen:
        self.announced = True
        if self.transcript:
            facts["transcript"] = str(self.transcript)
        return super().seen(at, via, cwd, **facts)

    def call_started(
        self, at: float, agent: str, id: str, tool: str, given: dict[str, Any]
    ) -> Iterator[ev.Event]:
        yield ev.CallStarted(self.key, at, id, describe(tool, given, self.cwd), agent)
        if tool in _REMEMBERED:
            remember(self._calls, id, (tool, given, agent), _MOST_OPEN_CALLS)
        elif tool in _SHELLS:
            remember(self._shell_calls, id, given)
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
        run, task = string_at(result, "runId"), string_at(result, "taskId")
        if ok:
            yield from self.jobs.call_ended(at, tool, self._shell_calls.get(id, given), result)
        if run and task:
            self._workflow_of_task[task] = run
            self.jobs.follow_otherwise(task)
            script = PureWindowsPath(string_at(result, "scriptPath") or "").stem
            name = string_at(result, "workflowName") or script.removesuffix(f"-{run}")
            yield ev.WorkflowSeen(self.key, at, run, name, id)
        elif result.get("tmux_session_name") not in (None, "in-process"):
            yield self.jobs.teammate_started(at, str(result.get("name")))
        elif tool in _SPAWNERS and (
            agent := string_at(result, "agentId") or self._agent_of_call.get(id)
        ):
            background = result.get("status") in ("async_launched", "teammate_spawned")
            yield self._join(at, agent, id, background)
            if background:
                yield ev.AgentSeen(self.key, at, agent, model=string_at(result, "resolvedModel"))
                yield ev.Started(self.key, at, agent)
            else:
                yield ev.Finished(self.key, at, "stop" if ok else "recovered", agent)
        elif stopped := string_at(result, "task_id" if "task_type" in result else "shell_id"):
            yield from self._task_ended(at, stopped, "killed")
        elif "retrieval_status" in result and isinstance(read := result.get("task"), dict):
            # Once its output has been fetched, no notification follows.
            yield from self._task_ended(at, str(read.get("task_id")), str(read.get("status")))
        elif ok and caller == MAIN:
            yield from self._todos(at, tool, given, result)

    def side_call(self, calls: SideCalls, line: bytes) -> list[ev.Event]:
        """From a line of its record of compaction calls."""
        if not (call := calls.read(line)):
            return []
        (id, model, tokens, billing), at, _ = call
        return [ev.Spent(self.key, at, id, model, tokens, MAIN, billing)]

    def join(self, agent: str, tool_use_id: str) -> None:
        self._agent_of_call[tool_use_id] = agent
        self._joined.add(agent)

    def agent_prompted(self, at: float, agent: str, prompt: str) -> Iterator[ev.Event]:
        if agent in self._joined:
            return
        for id, (tool, given, _) in self._calls.items():
            if (
                tool in _SPAWNERS
                and given.get("prompt") == prompt
                and id not in self._agent_of_call
            ):
                yield self._join(at, agent, id)
                return
        remember(self._unjoined, prompt, agent, _MOST_OPEN_CALLS)

    def notified(self, at: float, text: str) -> Iterator[ev.Event]:
        """A <task-notification> says that background work has ended."""
        for notification in _NOTIFICATION.split(text)[1:]:
            head = _QUOTED.split(notification, maxsplit=1)[0]
            if status := _STATUS.search(head) or _STATUS.search(
                notification.rpartition("</event>")[2]
            ):
                for task in _TASK_ID.findall(head):
                    yield from self._task_ended(at, task, status[1])

    def woken(self, at: float, prompt: Prompt, raw: str, agent: str) -> Iterator[ev.Event]:
        """By background work or another agent, which goes on with the user's last turn."""
        if prompt.kind == "notification":
            yield from self.notified(at, prompt.text)
        else:
            yield from self.jobs.heard_from_agents(at, raw)
        yield ev.Active(self.key, at, agent)

    def is_woken_by(self, prompt: Prompt) -> bool:
        """A teammate's own session takes its first prompt from its lead."""
        return prompt.kind == "notification" or (prompt.kind == "from_agent" and self.has_turns)

    def prompted(self, event: ev.Prompted) -> Iterator[ev.Event]:
        self.has_turns = True
        yield event
        yield from self.jobs.prompted(event.at)

    def finished(self, event: ev.Finished) -> Iterator[ev.Event]:
        """What will carry on is told first, so that the session is never done in between."""
        if event.agent == MAIN:
            goes_on = event.ending == "stop"
            yield from (
                self.jobs.turn_ended(event.at) if goes_on else self.jobs.interrupted(event.at)
            )
        yield event

    def _task_ended(self, at: float, task: str, status: str) -> Iterator[ev.Event]:
        if status in ("running", "pending"):
            return
        yield ev.JobEnded(self.key, at, task)
        if run := self._workflow_of_task.get(task):
            yield ev.WorkflowSeen(
                self.key, at, run, outcome=WORKFLOW_OUTCOMES.get(status, "failed")
            )
        else:
            yield ev.Finished(self.key, at, _AGENT_ENDINGS.get(status, "interrupt"), task)

    def _join(self, at: float, agent: str, id: str, background: bool | None = None) -> ev.AgentSeen:
        _, given, caller = self._calls[id]
        self.join(agent, id)
        kind, task = string_at(given, "subagent_type"), string_at(given, "description")
        return ev.AgentSeen(self.key, at, agent, kind, task, caller, id, background=background)

    def _todos(
        self, at: float, tool: str, given: dict[str, Any], result: dict[str, Any]
    ) -> Iterator[ev.Event]:
        title = string_at(given, "activeForm") or string_at(given, "subject")
        if tool == "TaskCreate" and isinstance(result.get("task"), dict):
            yield ev.TodoChanged(self.key, at, str(result["task"].get("id")), title=title)
        elif tool == "TaskUpdate":
            yield ev.TodoChanged(
                self.key, at, str(given.get("taskId")), string_at(given, "status"), title
            )
        elif tool == "TodoWrite" and isinstance(given.get("todos"), list):
            todos = [todo for todo in given["todos"] if isinstance(todo, dict)]
            listed = [
                (str(t.get("status")), str(t.get("activeForm") or t.get("content"))) for t in todos
            ]
            yield ev.TodosListed(self.key, at, tuple(listed))
