"""The feed's own form of the fleet. Machines upgrade apart, so this is a public format.

A field may be added, with a default. None may be removed or change its name on the wire, and no
Literal may gain a value, since an older reader would refuse it. Each class and attribute is named
after the one in the fleet that it carries, where its meaning is given.
"""

from datetime import date
from typing import Literal

from msgspec import Struct, field

Outcome = Literal["pending", "ok", "failed", "denied", "interrupted"]
Ending = Literal["stop", "interrupt", "error", "refusal", "next_prompt", "exit", "recovered"]
ToolKind = Literal["read", "search", "edit", "run", "web", "spawn", "ask", "plan", "other"]
State = Literal["needs_you", "failed", "refused", "working", "done", "idle", "unknown", "ended"]
AgentState = Literal["needs_you", "working", "done", "failed", "refused", "stopped", "idle"]


class Tokens(Struct, frozen=True):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0


class Spend(Struct, frozen=True):
    tokens: Tokens = Tokens()
    priced_usd: float = 0.0
    unpriced_tokens: int = 0


class Text(Struct, frozen=True):
    text: str = ""
    cut: int = 0


class Call(Struct, kw_only=True, tag=True):
    id: str
    number: int = 0
    tool: str
    kind: ToolKind
    target: str
    started: float
    ended: float | None = None
    outcome: Outcome = "pending"
    input: Text = Text()
    result: Text = Text()
    spawned: str | None = None


class Message(Struct, kw_only=True, tag=True):
    id: str
    number: int = 0
    role: Literal["prompt", "reply", "note"]
    text: Text
    started: float


class Problem(Struct, frozen=True, kw_only=True):
    kind: Literal["error", "limit", "refusal"]
    cause: str
    at: float
    category: str | None = None
    model: str | None = None
    request_ids: tuple[str, ...] = ()
    resets_at: float | None = None


class Agent(Struct, kw_only=True):
    id: str
    number: int
    started: float
    last_active: float
    state: AgentState = "idle"
    parent_id: str | None = None
    tool_use_id: str | None = None
    workflow_id: str | None = None
    type: str | None = None
    task: str | None = None
    model: str | None = None
    effort: str | None = None
    background: bool = False
    ended: float | None = None
    activity: str = ""
    call: Call | None = None
    call_count: int = 0
    steps: list[Call | Message] = field(default_factory=list)
    dropped_steps: int = 0
    answer: str = ""
    spend: Spend = Spend()
    context_tokens: int | None = None
    context_window: int | None = None
    problem: Problem | None = None


class Question(Struct, frozen=True):
    text: str
    options: tuple[tuple[str, str], ...]
    multiple: bool = False


class Request(Struct, kw_only=True):
    id: str
    agent_id: str
    kind: Literal["permission", "question", "plan"]
    opened: float
    tool: str = ""
    tool_kind: ToolKind = "other"
    target: str = ""
    description: str = ""
    content: Text = Text()
    questions: tuple[Question, ...] = ()
    call_id: str | None = None
    cwd: str | None = None


class Turn(Struct, kw_only=True):
    id: str = ""
    prompt: str
    started: float
    ended: float | None = None
    ending: Ending | None = None
    spend: Spend = Spend()
    waited: float = 0.0


class WorkflowAgent(Struct, kw_only=True):
    label: str
    state: AgentState
    agent_id: str | None = None


class Phase(Struct, kw_only=True):
    title: str
    agents: list[WorkflowAgent] = field(default_factory=list)


class Workflow(Struct, kw_only=True):
    id: str
    name: str
    started: float
    state: Literal["running", "stalled", "abandoned", "completed", "failed", "stopped"] = "running"
    ended: float | None = None
    phases: list[Phase] = field(default_factory=list)


class Job(Struct, frozen=True):
    id: str
    kind: Literal["shell", "monitor", "wakeup", "schedule", "goal", "prompt", "teammate", "other"]
    description: str = ""
    due_at: float | None = None


class Session(Struct, kw_only=True):
    key: str
    number: int
    id: str
    client: str
    client_name: str
    started: float
    last_active: float
    since: float
    agents: dict[str, Agent]
    state: State = "idle"
    account: str | None = None
    machine: str | None = None
    stale_since: float | None = None
    project: str | None = None
    cwd: str | None = None
    branch: str | None = None
    name: str | None = None
    title: str | None = None
    spend: Spend | None = None
    client_cost_usd: float | None = None
    problem: Problem | None = None
    requests: list[Request] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    workflows: dict[str, Workflow] = field(default_factory=dict)
    todos_done: int = field(default=0, name="tasks_done")
    todos_total: int = field(default=0, name="tasks_total")
    todo: str | None = field(default=None, name="task")
    advisor_calls: int = 0
    advisor_at: float | None = None
    advisor_busy: bool = False
    compactions: int = 0
    compacting: bool = False
    forked_from: str | None = None
    hooks_seen: bool = False
    files_seen: bool = False
    # Added since the first release:
    asks: str | None = None
    transcript: str | None = None
    pid: int | None = None
    exited_at: float | None = None
    jobs: list[Job] = field(default_factory=list)


class Limit(Struct, frozen=True, kw_only=True):
    client: str
    client_name: str
    account: str | None
    window_minutes: int
    used_percent: float
    resets_at: float | None
    read_at: float
    runs_out_at: float | None = None  # added since the first release


class Moment(Struct, frozen=True, kw_only=True):
    at: float
    session: str
    kind: Literal[
        "prompt", "request", "done", "failed", "refused", "stopped",
        "spawned", "workflow", "compacted", "ended",
    ]  # fmt: skip
    text: str = ""
    agent_id: str = ""


class Week(Struct, frozen=True):
    days: dict[date, Spend]
    models: dict[str, Spend]


class Grant(Struct, frozen=True):
    kind: Literal["rule", "mode"]
    text: str
    scope: Literal["session", "process", "project"] = "session"


class Extras(Struct, frozen=True):
    grants: tuple[Grant, ...] = ()
    reason: bool = False
    stop: bool = False
    texts: bool = False


class QueuedPrompt(Struct, frozen=True):
    id: str
    text: str


class Controls(Struct, frozen=True):
    subject: str
    stop: Literal["now", "next_tool"] | None = None
    prompt: Literal["now", "queued"] | None = None
    stopping: bool = False
    queue: tuple[QueuedPrompt, ...] = ()
