"""Past tasks as the page gets them. Every call blocks, and may raise UserError."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from sidelight.content import words
from sidelight.content.parts import HIDDEN
from sidelight.content.past_tasks import diff_blocks, task_state
from sidelight.content.privacy import redacted
from sidelight.content.text import one_line
from sidelight.errors import UserError
from sidelight.history import public, tasks, wording
from sidelight.history.compare import compare_models
from sidelight.history.material import diff_of
from sidelight.history.model import Mark, Task
from sidelight.history.store import damage_notes
from sidelight.settings.schema import Settings
from sidelight.usage.dates import parse_period

Json = dict[str, object]
Typed = Annotated[str, Meta(max_length=1000)]


class Query(Struct, kw_only=True):
    search: Typed | None = None
    project: Typed | None = None
    client: Typed | None = None
    since: Typed | None = None
    until: Typed | None = None
    offset: Annotated[int, Meta(ge=0, le=100_000)] = 0
    limit: Annotated[int, Meta(ge=1, le=200)] = 50
    id: Typed = ""
    mark: Mark | None = None


class _BadQuery(UserError):
    """Its text has only our words and the query's."""


@dataclass(frozen=True)
class Queries:
    settings: Settings
    privacy: bool

    def task_list(self, query: Query) -> Json:
        wanted, now = self._filter(query), time.time()
        found = tasks.attention_first(wanted, now, query.limit, query.offset)
        notes = [] if self.settings.history.enabled else ["History is off: no new task is stored."]
        for note in damage_notes():
            notes.append("A damaged history was set aside." if self.privacy else note)
        return {
            "total": tasks.count_tasks(wanted),
            "notes": notes,
            "tasks": [self._row(task, now) for task in found],
        }

    def task(self, query: Query) -> Json:
        detail, now = tasks.task_detail(query.id), time.time()
        diff = None if self.privacy else diff_of(detail.task, self.settings)
        is_hidden = self.privacy and (detail.files or detail.task.commits)
        return self._row(detail.task, now) | {
            "files": [] if self.privacy else detail.files,
            "diff": diff_blocks(diff) if diff else [HIDDEN] if is_hidden else [],
            "diff_from": diff.origin if diff else None,
        }

    def mark(self, query: Query) -> Json:
        return self._row(tasks.mark_task(query.id, query.mark), time.time())

    def compare(self, query: Query) -> Json:
        comparisons = compare_models(self._filter(query))
        categories = {
            category: {
                "recommended": found.recommended,
                "models": found.models,
                "recommendation": wording.recommendation(found),
                "left_out_text": wording.left_out(found),
            }
            for category, found in comparisons.items()
        }
        names = {id: words.model(id) for found in comparisons.values() for id in found.models}
        return public.comparisons_json({}) | {"categories": categories, "names": names}

    def problem(self, error: UserError) -> str:
        """The store's own errors name its path."""
        is_hidden = self.privacy and not isinstance(error, _BadQuery)
        return "The history cannot show that." if is_hidden else str(error)

    def _filter(self, query: Query) -> tasks.Filter:
        if self.privacy and query.search:  # what matches would give the hidden words away
            raise _BadQuery("Search is off while privacy is on.")
        try:
            period = parse_period(query.since or None, query.until or None, date.today())
        except ValueError as error:
            raise _BadQuery(str(error)) from error
        return tasks.Filter(period, query.project or None, query.client or None, query.search)

    def _row(self, task: Task, now: float) -> Json:
        task = replace(task, title=one_line(task.title))
        if self.privacy:
            # Its outcome and cost are worded from these, which no user or agent wrote.
            task = replace(
                redacted(task), models=task.models, effort=task.effort, commits=task.commits
            )
        row = public.task_json(task, now)
        return row | {
            "attention": tasks.needs_attention(task, now),
            "state": task_state(task, now),
            "outcome": wording.outcome(task),
            "model_names": [words.model(model) for model in task.models],
            "cost": words.money(task.spend),
            "worked": words.duration(task.worked_seconds),
            "waited": words.duration(task.waited_seconds) if task.waited_seconds else "",
        }


CALLS: dict[str, Callable[[Queries, Query], Json]] = {
    "tasks": Queries.task_list,
    "task": Queries.task,
    "mark": Queries.mark,
    "compare": Queries.compare,
}
