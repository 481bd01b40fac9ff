"""What history knows of a task. Times are Unix seconds; None means unknown."""

from typing import Literal

from msgspec import Struct

from sidelight.fleet.model import Ending, Spend, Tokens

IDLE_SECONDS = 15 * 60  # without activity, after which a prompt begins a new task
LOST_SECONDS = 3600  # of silence, after which a turn with no ending is taken to be over

Category = Literal[
    "coding", "debugging", "writing", "planning", "research", "operations", "conversation"
]
TestResult = Literal["passed", "failed"]
Mark = Literal["good", "bad"]
LeftOut = Literal["unknown_outcome", "mixed_models", "api_error"]
Verdict = Literal["done", "partly_done", "not_done", "unclear"]


class Task(Struct, frozen=True, gc=False):
    """A run of turns on one piece of work. Its fields are the columns of the `task_list` view."""

    id: str
    session: str
    client: str
    machine: str | None  # None is this one
    project: str | None
    cwd: str | None
    branch: str | None
    title: str
    category: Category
    started_at: float
    ended_at: float  # its last activity so far
    closed: bool  # by an exit, `history close` or the next task
    ending: Ending | None  # of its last turn; None while that runs
    models: tuple[str, ...]  # most output first
    effort: str | None
    input: int
    output: int
    cache_read: int
    cache_write: int
    priced_usd: float
    unpriced_tokens: int
    worked_seconds: float
    waited_seconds: float  # for the user: on requests, and between turns
    turns: int
    interrupts: int
    denials: int
    api_errors: int  # turns that ended in one, or in a usage limit
    files_changed: int
    lines_added: int
    lines_removed: int
    commits: tuple[str, ...]
    tests: TestResult | None  # after the last edit
    mark: Mark | None = None
    verdict: Verdict | None = None  # this and the next two are model-labelled, never facts
    verdict_summary: str | None = None
    judge: str | None = None

    @property
    def spend(self) -> Spend:
        tokens = Tokens(self.input, self.output, self.cache_read, self.cache_write)
        return Spend(tokens, self.priced_usd, self.unpriced_tokens)

    @property
    def committed(self) -> bool | None:
        """Never False: a commit that left no trace cannot be ruled out."""
        return True if self.commits else None

    @property
    def succeeded(self) -> bool | None:
        return success(self.mark, self.tests, bool(self.commits))

    def is_open(self, now: float) -> bool:
        """Whether the next prompt in its session would still belong to it."""
        patience = IDLE_SECONDS if self.ending else LOST_SECONDS
        return not self.closed and now - self.ended_at < patience


class TaskTurn(Struct, frozen=True):
    id: str
    started_at: float
    ended_at: float
    ending: Ending | None
    tokens: int
    cost_usd: float | None
    waited_seconds: float  # on requests


class ChangedFile(Struct, frozen=True):
    path: str  # relative to the task's directory, if it lies within it
    added: int
    removed: int


class TaskDetail(Struct, frozen=True):
    task: Task
    turns: tuple[TaskTurn, ...]
    files: tuple[ChangedFile, ...]


class ModelScore(Struct, frozen=True):
    tasks: int
    successes: int
    low: float
    high: float
    median_cost_usd: float | None


class Comparison(Struct, frozen=True):
    recommended: str | None
    reason: Literal["best", "cheapest_as_good", "not_enough_evidence"]
    models: dict[str, ModelScore]  # the highest rate first
    left_out: dict[LeftOut, int]


CAVEAT = "People choose which tasks go to which model, so this is no controlled trial."
SUCCESS_RULE = (
    "Your mark decides. Without one, a task failed if its tests failed after the last edit, "
    "and succeeded if they passed or it made a commit."
)


def success(mark: Mark | None, tests: TestResult | None, committed: bool) -> bool | None:
    if mark:
        return mark == "good"
    return tests == "passed" if tests else committed or None
