"""Made-up clients. They write what the real ones write, so the relay cannot tell."""

import json
import uuid
from datetime import UTC, datetime
from random import Random
from typing import Any, NamedTuple

MAIN = ""


class Cue(NamedTuple):
    at: float
    client: str
    data: bytes
    file: str | None = None  # to append to, below the client's directory; None for a hook


class Actor:
    client = ""

    def __init__(self, project: str, model: str, at: float) -> None:
        self.at = at
        self.random = Random(f"{project} {at}")
        self.id = self.new_id()
        self.cwd = f"/home/you/{project}"
        self.model = model
        self.cues: list[Cue] = []

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128)))

    def wait(self, seconds: float) -> None:
        self.at += seconds

    def cue(self, body: dict[str, Any], file: str | None = None) -> None:
        self.at += 0.01
        self.cues.append(Cue(self.at, self.client, json.dumps(body).encode() + b"\n", file))

    def hook(self, event: str | None, **fields: Any) -> None:
        self.cue({"hook_event_name": event, "session_id": self.id, "cwd": self.cwd, **fields})

    @property
    def timestamp(self) -> str:
        return datetime.fromtimestamp(self.at, UTC).isoformat()


class Claude(Actor):
    client = "claude"
    _context = 30_000

    def prompt(self, text: str) -> None:
        id = self.new_id()
        self.hook("UserPromptSubmit", prompt=text, prompt_id=id)
        self._line("user", MAIN, promptId=id, message={"content": text})
        self.hook(None, context_window={"context_window_size": 200_000})
        self._context = 30_000
        self.wait(2)

    def limits(self, five_hours: int, seven_days: int) -> None:
        hour = self.at // 3600 * 3600
        windows = {
            "five_hour": {"used_percentage": five_hours, "resets_at": hour + 2 * 3600},
            "seven_day": {"used_percentage": seven_days, "resets_at": hour + 70 * 3600},
        }
        self.hook(None, rate_limits=windows)

    def start(self, tool: str, agent: str = MAIN, **given: Any) -> str:
        id = self.new_id()
        self._respond({"type": "tool_use", "id": id, "name": tool, "input": given}, agent)
        return id

    def end(self, call: str, text: str, agent: str = MAIN, ok: bool = True, **more: Any) -> None:
        block = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": not ok}
        self._line("user", agent, message={"content": [block]}, toolUseResult=more)

    def use(
        self, tool: str, seconds: float, result: str = "", agent: str = MAIN, **given: Any
    ) -> None:
        call = self.start(tool, agent, **given)
        self.wait(seconds)
        self.end(call, result, agent, ok="FAILED" not in result)

    def ask(self, tool: str, seconds: float, result: str, **given: Any) -> None:
        """The user takes this long to say yes in the terminal."""
        call = self.start(tool, MAIN, **given)
        self.hook("PreToolUse", tool_name=tool, tool_input=given, tool_use_id=call)
        self.hook("PermissionRequest", tool_name=tool, tool_input=given)
        self.wait(seconds)
        self.end(call, result)

    def spawn(self, kind: str, task: str, workflow: str | None = None) -> str:
        agent, meta = self.new_id()[:8], {"agentType": kind, "description": task}
        if workflow:
            agent = f"workflows/{workflow}/agent-{agent}"
        else:
            call = self.start("Agent", subagent_type=kind, description=task, prompt=task)
            self.end(call, "Launched.", status="async_launched", agentId=agent)
            agent = f"agent-{agent}"
        self.cue(meta, f"{self._folder}/subagents/{agent}.meta.json")
        self._line("user", agent, message={"content": task})
        return agent

    def journal(self, workflow: str, type: str, agent: str, **fields: str) -> None:
        id = agent.rpartition("-")[2]
        file = f"{self._folder}/subagents/workflows/{workflow}/journal.jsonl"
        self.cue({"type": type, "key": id, "agentId": id, **fields}, file)

    def notify(self, task: str) -> None:
        text = f"<task-notification><task-id>{task}</task-id><status>completed</status>"
        self._line("user", MAIN, message={"content": text})

    def consult_advisor(self, seconds: float) -> None:
        id = self.new_id()
        self._respond({"type": "server_tool_use", "id": id, "name": "advisor"}, MAIN)
        self.wait(seconds)
        self._respond({"type": "advisor_tool_result", "tool_use_id": id}, MAIN)

    def finish(self, text: str, agent: str = MAIN) -> None:
        self._respond({"type": "text", "text": text}, agent, "end_turn")

    def fail(self, cause: str) -> None:
        message = {"model": "<synthetic>", "content": [{"type": "text", "text": cause}]}
        self._line("assistant", MAIN, message=message, isApiErrorMessage=True)

    def _respond(self, block: dict[str, Any], agent: str, stop: str = "tool_use") -> None:
        fresh = self.random.randint(1500, 6000)
        self._context = min(self._context + fresh, 170_000)
        usage = {
            "input_tokens": 6,
            "output_tokens": self.random.randint(150, 900),
            "cache_read_input_tokens": self._context,
            "cache_creation_input_tokens": fresh,
        }
        model = "claude-sonnet-5-6" if agent else self.model
        message = {"id": self.new_id(), "model": model, "content": [block], "stop_reason": stop}
        self._line("assistant", agent, message={**message, "usage": usage}, effort="high")

    def _line(self, type: str, agent: str, **fields: Any) -> None:
        file = f"{self._folder}/subagents/{agent}.jsonl" if agent else f"{self._folder}.jsonl"
        common = {"uuid": self.new_id(), "sessionId": self.id, "cwd": self.cwd, "gitBranch": "main"}
        self.cue({"type": type, "timestamp": self.timestamp, **common, **fields}, file)

    @property
    def _folder(self) -> str:
        return f"projects/{self.cwd.replace('/', '-')}/{self.id}"


class Codex(Actor):
    client = "codex"
    source: object = "cli"  # a subagent's names its parent
    _turn = ""

    def prompt(self, text: str) -> None:
        if not self._turn:
            self._line("session_meta", id=self.id, cwd=self.cwd, source=self.source)
        self._turn = self.new_id()
        self.hook("UserPromptSubmit", prompt=text, turn_id=self._turn)
        self._line("event_msg", type="task_started", turn_id=self._turn)
        self._line("turn_context", turn_id=self._turn, model=self.model, effort="medium")
        self._item(0, type="UserMessage", content=[{"type": "text", "text": text}])
        self.wait(2)

    def run(self, command: str, seconds: float, output: str = "") -> None:
        id, given = self.new_id(), {"command": command}
        self.hook("PreToolUse", tool_name="Bash", tool_input=given, tool_use_id=id)
        self.wait(seconds)
        result = {"status": "completed", "exit_code": 0, "aggregated_output": output}
        self._item(seconds, type="CommandExecution", id=id, command=["sh", "-c", command], **result)
        usage = {"input_tokens": 42_000, "cached_input_tokens": 36_000, "output_tokens": 700}
        response = {"response_id": self.new_id(), "model": self.model, "usage": usage}
        self._line("token_usage_record", thread_id=self.id, turn_id=self._turn, **response)

    def finish(self, text: str) -> None:
        self._item(0, type="AgentMessage", content=[{"type": "Text", "text": text}])
        window = {"used_percent": 12, "window_minutes": 300, "resets_at": int(self.at) + 14_000}
        self._line("event_msg", type="token_count", rate_limits={"primary": window})
        self._line("event_msg", type="task_complete", turn_id=self._turn, last_agent_message=text)

    def _item(self, seconds: float, **item: Any) -> None:
        self._line(
            "event_msg",
            type="item_completed",
            turn_id=self._turn,
            item={"id": self.new_id(), **item},
            started_at_ms=int((self.at - seconds) * 1000),
            completed_at_ms=int(self.at * 1000),
        )

    def _line(self, kind: str, **payload: Any) -> None:
        file = f"sessions/demo/rollout-2026-01-01T00-00-00-{self.id}.jsonl"
        self.cue({"timestamp": self.timestamp, "type": kind, "payload": payload}, file)
