"""What sources tell the fleet.

Hooks and files tell of the same things, late, twice or not at all. So each event is a fact with a
time and, where it matters, an id: applying it again or out of order does no harm.
"""

from typing import Literal

from msgspec import Struct

from sidelight.fleet.model import (
    MAIN,
    AgentState,
    Billing,
    Ending,
    Job,
    JobKind,
    Outcome,
    Phase,
    Problem,
    Question,
    Text,
    Tokens,
    ToolKind,
)

Via = Literal["hook", "file"]


class Fact(Struct, frozen=True):
    session: str  # its key
    at: float


class SessionSeen(Fact, frozen=True):
    """Must precede a session's other events. None leaves what is known."""

    id: str
    client: str
    client_name: str
    via: Via | None = None
    account: str | None = None
    machine: str | None = None
    cwd: str | None = None
    project: str | None = None
    branch: str | None = None
    name: str | None = None
    title: str | None = None
    client_cost_usd: float | None = None
    transcript: str | None = None
    pid: int | None = None  # of the client's process on this machine


class Launched(Fact, frozen=True):
    """Its process is running."""


class Exited(Fact, frozen=True):
    """Its process has ended."""

    killed: bool = False  # its process vanished without a word; in mid-turn, that is a failure
    exact: bool = False  # if not, it is taken to be no earlier than the last activity known


class StatusRead(Fact, frozen=True):
    """What a process that is known to be alive says of itself."""

    status: Literal["alive", "busy", "idle", "permission", "question"]
    about: str = ""  # what a dialog asks, in words, if it is not about a tool call


class FilesRead(Fact, frozen=True):
    """All its files have been read to the end, so its totals are known."""

    understood: bool = True


class Inherited(Fact, frozen=True):
    """Everything up to now was copied from another session."""

    origin: str | None


class AgentSeen(Fact, frozen=True):
    agent: str
    type: str | None = None
    task: str | None = None
    parent: str | None = None
    tool_use_id: str | None = None
    workflow: str | None = None
    background: bool | None = None
    model: str | None = None
    effort: str | None = None
    context_window: int | None = None


class Prompted(Fact, frozen=True):
    """The user began a turn."""

    id: str
    text: Text
    via: Via


class Started(Fact, frozen=True):
    """A subagent was launched, which is news only if nothing else is known of it."""

    agent: str


class Active(Fact, frozen=True):
    agent: str = MAIN


class Finished(Fact, frozen=True):
    """An agent's turn ended."""

    ending: Ending
    agent: str = MAIN
    problem: Problem | None = None
    answer: str = ""  # its whole last reply, unless a `Said` tells it
    declined: bool = False  # by the user's "no" to its open request


class MayHaveFinished(Fact, frozen=True):
    """It spoke and called no tool, in a file that does not say whether more follows."""

    agent: str = MAIN


class Said(Fact, frozen=True):
    id: str
    role: Literal["prompt", "reply", "note"]
    text: Text
    agent: str = MAIN


class ToolUse(Struct, frozen=True):
    tool: str
    kind: ToolKind = "other"
    target: str = ""
    content: Text = Text()
    description: str = ""
    questions: tuple[Question, ...] = ()


class CallStarted(Fact, frozen=True):
    id: str
    use: ToolUse
    agent: str = MAIN
    guessed: bool = False  # the client may yet tell of the same call under another id


class CallEnded(Fact, frozen=True):
    id: str
    outcome: Outcome
    result: Text = Text()
    sure: bool = True  # if not, it never overrides another report


class Spent(Fact, frozen=True):
    """One model response. Of several reports, the one with most output counts."""

    id: str
    model: str
    tokens: Tokens
    agent: str = MAIN
    billing: Billing | None = None


class ContextFilled(Fact, frozen=True):
    tokens: int
    agent: str = MAIN


class RequestOpened(Fact, frozen=True):
    id: str
    use: ToolUse
    agent: str = MAIN
    call_id: str | None = None
    cwd: str | None = None  # where it would run, if the client says
    outlasts_turn: bool = False  # it is asked once the turn is over, as about a plan


class RequestHeld(Fact, frozen=True):
    """Its hook holds up the agent, hiding the client's own prompt; or no longer does."""

    id: str
    held: bool


class RequestClosed(Fact, frozen=True):
    id: str


class TodoChanged(Fact, frozen=True):
    id: str
    status: str | None = None  # pending, in_progress, completed or deleted
    title: str | None = None


class TodosListed(Fact, frozen=True):
    todos: tuple[tuple[str, str], ...]  # status and title


class WorkflowSeen(Fact, frozen=True):
    id: str
    name: str | None = None
    tool_use_id: str | None = None
    phases: tuple[Phase, ...] | None = None
    outcome: Literal["completed", "failed", "stopped"] | None = None


class WorkflowAgentSeen(Fact, frozen=True):
    """One place in a running workflow. A retry gives the same slot another agent."""

    workflow: str
    slot: str
    phase: str
    label: str
    state: AgentState
    agent: str | None


class JobStarted(Fact, frozen=True):
    """The session is not done until this ends. A later report under its id renews it."""

    job: Job
    expires_at: float | None = None  # it has ended by then, even if nothing says so


class JobEnded(Fact, frozen=True):
    id: str


class JobsListed(Fact, frozen=True):
    """Of the jobs of these kinds, only those with these ids are left."""

    kinds: tuple[JobKind, ...]
    ids: tuple[str, ...]


class DataSkipped(Fact, frozen=True):
    """A source found data that it cannot read. It needs no session, so `session` may be ""."""

    id: str  # such as "opencode:storage"; a later report under it replaces this one
    text: str | None  # a sentence for the user, with no prompt in it; None once all is well


class Advised(Fact, frozen=True):
    id: str
    done: bool


class Compaction(Fact, frozen=True):
    done: bool


class LimitRead(Fact, frozen=True):
    window_minutes: int
    used_percent: float
    resets_at: float | None
    exact: bool = True  # if not, the client may have heard it long before `at`


Event = (
    SessionSeen | Launched | Exited | StatusRead | FilesRead | Inherited | AgentSeen | Prompted
    | Started | Active | Finished | Said | CallStarted | CallEnded | Spent | ContextFilled
    | RequestOpened | RequestClosed | TodoChanged | TodosListed | WorkflowSeen | Advised
    | RequestHeld | Compaction | LimitRead | MayHaveFinished | JobStarted | JobEnded
    | JobsListed | WorkflowAgentSeen | DataSkipped
)  # fmt: skip
