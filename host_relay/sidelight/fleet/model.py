"""What is known about every session. Times are Unix seconds; None means unknown."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct, field

MAIN = ""  # the id of a session's main thread

Outcome = Literal["pending", "ok", "failed", "denied", "interrupted"]
Ending = Literal["stop", "interrupt", "error", "refusal", "next_prompt", "exit", "recovered"]
ToolKind = Literal["read", "search", "edit", "run", "web", "spawn", "ask", "plan", "other"]
AgentState = Literal["needs_you", "working", "done", "failed", "refused", "stopped", "idle"]
MomentKind = Literal[
    "prompt", "request", "done", "failed", "refused", "stopped",
    "spawned", "workflow", "compacted", "ended",
]  # fmt: skip
JobKind = Literal["shell", "monitor", "wakeup", "schedule", "goal", "prompt", "teammate", "other"]


class State(StrEnum):
    """A session's state, most urgent first."""

    NEEDS_YOU = "needs_you"
    FAILED = "failed"
    REFUSED = "refused"
    WORKING = "working"
    DONE = "done"
    IDLE = "idle"
    UNKNOWN = "unknown"
    ENDED = "ended"


class Tokens(Struct, frozen=True):
    """Disjoint kinds, with reasoning inside output."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # the part of cache_write that is kept for an hour and costs more

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def plus(self, other: "Tokens", times: int = 1) -> "Tokens":
        return Tokens(
            self.input + times * other.input,
            self.output + times * other.output,
            self.cache_read + times * other.cache_read,
            self.cache_write + times * other.cache_write,
            self.cache_write_1h + times * other.cache_write_1h,
        )


class Billing(Struct, frozen=True, omit_defaults=True):
    """What a response's price depends on, besides its model and tokens."""

    provider: str = ""  # as the client names it
    tier: str = ""  # such as fast, priority or flex
    regional: bool = False  # kept within one country, at a surcharge
    web_searches: int = 0
    context: int = 0  # the size that sets its rates, where its tokens sum several steps
    side_tokens: Tokens | None = None  # charged for, but no part of the conversation
    client_usd: float | None = None  # the client's own figure, used if we have no price
    is_session_total: bool = False  # not a response: that figure for a whole session


class Spend(Struct, frozen=True):
    """Tokens with their list price, which is a lower bound while some are unpriced."""

    tokens: Tokens = Tokens()
    priced_usd: float = 0.0
    unpriced_tokens: int = 0

    @classmethod
    def of(cls, tokens: Tokens, cost: float | None) -> "Spend":
        return cls(tokens, cost or 0.0, tokens.total if cost is None else 0)

    @property
    def cost_usd(self) -> float | None:
        nothing_priced = 0 < self.unpriced_tokens == self.tokens.total
        return None if nothing_priced else self.priced_usd

    def plus(self, other: "Spend", times: int = 1) -> "Spend":
        return Spend(
            self.tokens.plus(other.tokens, times),
            self.priced_usd + times * other.priced_usd,
            self.unpriced_tokens + times * other.unpriced_tokens,
        )


class Text(Struct, frozen=True):
    """An agent's text, kept up to a limit."""

    text: str = ""
    cut: int = 0  # characters left out after it

    def clipped(self, limit: int) -> "Text":
        extra = len(self.text) - limit
        return Text(self.text[:limit], self.cut + extra) if extra > 0 else self

    @property
    def first_line(self) -> str:
        return self.text.lstrip()[:300].partition("\n")[0].strip()


class Call(Struct, kw_only=True, tag=True):
    id: str
    number: int = 0  # small, and stable within the session
    tool: str
    kind: ToolKind
    target: str  # the file, command, pattern or address, on one line
    started: float
    ended: float | None = None
    outcome: Outcome = "pending"
    input: Text = Text()  # readable; an edit's lines start with "@" (the file), "+", "-" or " "
    result: Text = Text()
    spawned: str | None = None  # the id of the agent or workflow it started


class Message(Struct, kw_only=True, tag=True):
    id: str
    number: int = 0
    role: Literal["prompt", "reply", "note"]  # a note is an event such as compaction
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
    number: int  # small, and stable within the session
    started: float
    last_active: float
    state: AgentState = "idle"
    parent_id: str | None = None  # None for the main thread and its direct children
    tool_use_id: str | None = None
    workflow_id: str | None = None
    type: str | None = None
    task: str | None = None  # what it was asked to do
    model: str | None = None
    effort: str | None = None
    background: bool = False
    ended: float | None = None
    activity: str = ""  # such as "reading · 16 files"; holds no path or command
    call: Call | None = None  # the one that it is running or waiting on
    call_count: int = 0
    steps: list[Call | Message] = field(default_factory=list)  # in time order
    dropped_steps: int = 0  # older ones that are no longer kept
    answer: str = ""  # the first sentence of its last reply
    spend: Spend = Spend()  # its own responses only
    context_tokens: int | None = None
    context_window: int | None = None  # only if the client reported it
    problem: Problem | None = None


class Question(Struct, frozen=True):
    text: str
    options: tuple[tuple[str, str], ...]  # label and description
    multiple: bool = False


class Request(Struct, kw_only=True):
    """A prompt that waits on the user."""

    id: str
    agent_id: str
    kind: Literal["permission", "question", "plan"]
    opened: float
    tool: str = ""
    tool_kind: ToolKind = "other"
    target: str = ""
    description: str = ""
    content: Text = Text()  # everything that an "allow" would let happen
    questions: tuple[Question, ...] = ()
    call_id: str | None = None
    cwd: str | None = None  # where it would run, if the client says


class Turn(Struct, kw_only=True):
    id: str = ""
    prompt: str
    started: float
    ended: float | None = None
    ending: Ending | None = None
    spend: Spend = Spend()  # its subagents included
    waited: float = 0.0  # seconds spent on requests that have since closed


class WorkflowAgent(Struct, kw_only=True):
    label: str
    state: AgentState  # "idle" if it never started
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
    """Work that will wake its session: a monitor, a timer, a queued prompt and the like."""

    id: str
    kind: JobKind
    description: str = ""  # the agent's text
    due_at: float | None = None  # when it will next wake the session, if that is known


class Session(Struct, kw_only=True):
    key: str  # unique across clients and machines
    number: int  # small, rising in the order sessions were first seen
    id: str  # the client's own
    client: str
    client_name: str  # for people: "Claude", "Codex", "OpenCode"
    started: float
    last_active: float
    since: float  # when it entered its state
    agents: dict[str, Agent]  # MAIN first
    state: State = State.IDLE
    account: str | None = None
    machine: str | None = None  # None is this one
    stale_since: float | None = None  # when its machine stopped reporting
    project: str | None = None
    cwd: str | None = None
    branch: str | None = None
    name: str | None = None  # given by the user
    title: str | None = None  # given by the client
    spend: Spend | None = None  # subagents included; None until its files have been read
    client_cost_usd: float | None = None
    problem: Problem | None = None  # why it is failed or refused
    requests: list[Request] = field(default_factory=list)  # oldest first
    turns: list[Turn] = field(default_factory=list)
    workflows: dict[str, Workflow] = field(default_factory=dict)
    todos_done: int = 0
    todos_total: int = 0
    todo: str | None = None  # the one in progress
    advisor_calls: int = 0
    advisor_at: float | None = None
    advisor_busy: bool = False
    compactions: int = 0
    compacting: bool = False
    forked_from: str | None = None
    hooks_seen: bool = False
    files_seen: bool = False
    asks: str | None = None  # the question that its last reply ends with
    transcript: str | None = None  # a path on its machine
    pid: int | None = None  # of its client, while that runs
    exited_at: float | None = None  # also set while it is `failed` because it was killed
    jobs: list[Job] = field(default_factory=list)  # it is `working` while it has any
    unread: bool = False  # it has finished or failed, and the user has not looked since
    dismissed: bool = False
    muted: bool = False

    @property
    def main(self) -> Agent:
        return self.agents[MAIN]

    @property
    def cost_usd(self) -> float | None:
        """At list prices, or the client's own figure where a model has none."""
        spend = self.spend
        if self.client_cost_usd and (spend is None or spend.unpriced_tokens):
            return max(self.client_cost_usd, spend.priced_usd if spend else 0)
        return spend.cost_usd if spend else None


class Limit(Struct, frozen=True, kw_only=True):
    client: str
    client_name: str
    account: str | None
    window_minutes: int
    used_percent: float
    resets_at: float | None
    read_at: float
    runs_out_at: float | None = None  # at the present pace; None if it will last, or is unknown


class Moment(Struct, frozen=True, kw_only=True):
    """One line of the timeline."""

    at: float
    session: str
    kind: MomentKind
    text: str = ""
    agent_id: str = MAIN
