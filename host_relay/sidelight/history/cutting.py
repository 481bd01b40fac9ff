"""Cutting a session's turns into tasks, and working out each one's facts."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from sidelight.fleet.model import Ending, Spend
from sidelight.history.activity import Activity, Charge
from sidelight.history.calls import CallFacts
from sidelight.history.model import (
    IDLE_SECONDS,
    LOST_SECONDS,
    Category,
    ChangedFile,
    Task,
    TaskDetail,
    TaskTurn,
    TestResult,
)
from sidelight.history.runners import overall
from sidelight.history.turns import TurnActivity, turns_of
from sidelight.usage.prices import Prices
from sidelight.usage.summary import total

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc", ".tex", ".org")


class Cutter(NamedTuple):
    client: str
    session: str
    activity: Activity
    closes: list[float]  # the times of exits and `history close`
    prices: Prices
    now: float

    def tasks(self) -> Iterator[TaskDetail]:
        turns = turns_of(self.activity)
        run: list[tuple[TurnActivity, Ending | None]] = []
        for turn, following in pairwise([*turns, None]):
            assert turn
            until = following.started if following else float("inf")
            is_closed = any(
                turn.started <= at < until for at in (*self.closes, *self.activity.exits)
            )
            goes_on = following is not None and not is_closed and until - turn.ended < IDLE_SECONDS
            run.append((turn, turn.told_ending() or self._untold_ending(turn, until, goes_on)))
            if not goes_on:
                yield self._task(run, closed=is_closed or following is not None)
                run = []

    def _untold_ending(self, turn: TurnActivity, until: float, goes_on: bool) -> Ending | None:
        if any(turn.ended <= at < until for at in self.activity.exits):
            return "exit"
        if goes_on:
            return "next_prompt"
        is_over = until <= self.now or self.now - turn.ended >= LOST_SECONDS
        return "recovered" if is_over else None

    def _task(self, run: list[tuple[TurnActivity, Ending | None]], closed: bool) -> TaskDetail:
        activity, turns, endings = self.activity, [t for t, _ in run], [e for _, e in run]
        first, last = turns[0], turns[-1]
        calls = [call for turn in turns for call in turn.calls]
        spends = [total(map(self._spend, turn.charges)) for turn in turns]
        spend, waits = total(spends), [turn.waited() for turn in turns]
        files = _changed_files(calls, activity.cwd)
        between = sum(after.started - before.ended for before, after in pairwise(turns))
        busy = sum(turn.ended - turn.started - turn.asleep() for turn in turns)
        name = f"{self.client}:{self.session}:{first.prompt.id}"
        task = Task(
            id=hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12],
            session=self.session,
            client=self.client,
            machine=None,
            project=activity.project,
            cwd=activity.cwd,
            branch=_latest(activity.branches, last.ended),
            title=next((turn.prompt.title for turn in turns if turn.prompt.title), ""),
            category=_category(calls, files),
            started_at=first.started,
            ended_at=max(first.started, round(last.ended, 3)),
            closed=closed,
            ending=endings[-1],
            models=_models(c for turn in turns for c in turn.charges if c.at >= first.started),
            effort=_latest(activity.efforts, last.ended),
            input=spend.tokens.input,
            output=spend.tokens.output,
            cache_read=spend.tokens.cache_read,
            cache_write=spend.tokens.cache_write,
            priced_usd=spend.priced_usd,
            unpriced_tokens=spend.unpriced_tokens,
            worked_seconds=round(max(0.0, busy - sum(waits)), 3),
            waited_seconds=round(between + sum(waits), 3),
            turns=len(turns),
            interrupts=endings.count("interrupt"),
            denials=sum(call.outcome == "denied" for call in calls),
            api_errors=endings.count("error"),
            files_changed=len(files),
            lines_added=sum(file.added for file in files),
            lines_removed=sum(file.removed for file in files),
            commits=tuple(dict.fromkeys(sha for call in calls for sha in call.commits)),
            tests=_tests(calls),
        )
        rows = (
            TaskTurn(t.prompt.id, t.started, t.ended, ending, s.tokens.total, s.cost_usd, waited)
            for t, ending, s, waited in zip(turns, endings, spends, waits, strict=True)
        )
        return TaskDetail(task, tuple(rows), files)

    def _spend(self, charge: Charge) -> Spend:
        cost = self.prices.cost(charge.model, charge.tokens, charge.at, charge.billing)
        return Spend.of(charge.tokens, cost)


def _latest(values: list[tuple[float, str]], until: float) -> str | None:
    return max(((at, value) for at, value in values if at <= until), default=(0, None))[1]


def _models(charges: Iterable[Charge]) -> tuple[str, ...]:
    output: Counter[str] = Counter()
    for charge in charges:
        if charge.tokens.total:
            output[charge.model] += charge.tokens.output
    return tuple(model for model, _ in output.most_common())


def _changed_files(calls: list[CallFacts], cwd: str | None) -> tuple[ChangedFile, ...]:
    added: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    for file in (file for call in calls if call.has_edited for file in call.files):
        path = file.path.removeprefix(f"{cwd}/").removeprefix(f"{cwd}\\")
        added[path] += file.added
        removed[path] += file.removed
    return tuple(ChangedFile(path, added[path], removed[path]) for path in sorted(added) if path)


def _tests(calls: list[CallFacts]) -> TestResult | None:
    last_edit = max((i for i, call in enumerate(calls) if call.has_edited), default=0)
    return overall(call.test_run for call in calls[last_edit:] if call.test_run)


def _category(calls: list[CallFacts], files: tuple[ChangedFile, ...]) -> Category:
    """By what was tried, so that a task's category does not depend on whether it worked."""
    kinds = Counter(call.kind for call in calls)
    if kinds["plan"] and not any(call.kind == "edit" for call in _after_the_plan(calls)):
        return "planning"
    if kinds["edit"]:
        before = calls[: [call.kind for call in calls].index("edit")]
        if any(call.test_run and call.test_run.result == "failed" for call in before):
            return "debugging"
        is_prose = files and all(file.path.lower().endswith(_PROSE) for file in files)
        return "writing" if is_prose else "coding"
    looking = kinds["read"] + kinds["search"] + kinds["web"] + kinds["spawn"]
    doing = kinds["run"] + kinds["other"]
    if not looking + doing:
        return "conversation"
    return "research" if looking >= doing else "operations"


def _after_the_plan(calls: list[CallFacts]) -> list[CallFacts]:
    """An edit before it only wrote the plan down."""
    return calls[[call.kind for call in calls].index("plan") :]
