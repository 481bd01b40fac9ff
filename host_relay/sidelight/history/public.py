"""Tasks and comparisons as public JSON and as CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

import msgspec

from sidelight.history.model import CAVEAT, SUCCESS_RULE, Category, Comparison, Task, TaskDetail

VERSION = 1

_CSV_COLUMNS = (
    "id", "session", "client", "machine", "project", "branch", "title", "category", "started_at",
    "ended_at", "ending", "models", "effort", "input", "output", "cache_read", "cache_write",
    "cost_usd", "unpriced_tokens", "worked_seconds", "waited_seconds", "turns", "interrupts",
    "denials", "api_errors", "files_changed", "lines_added", "lines_removed", "committed",
    "commits", "tests", "mark", "model_labelled_verdict", "model_labelled_summary", "judge",
)  # fmt: skip
_LIKE_A_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def task_json(task: Task, now: float) -> dict[str, object]:
    cost = task.spend.cost_usd
    judged = {"verdict": task.verdict, "summary": task.verdict_summary, "judge": task.judge}
    return {
        "id": task.id,
        "session": task.session,
        "client": task.client,
        "machine": task.machine,
        "project": task.project,
        "cwd": task.cwd,
        "branch": task.branch,
        "title": task.title,
        "category": task.category,
        "started_at": task.started_at,
        "ended_at": task.ended_at,
        "open": task.is_open(now),
        "ending": task.ending,
        "models": task.models,
        "effort": task.effort,
        "tokens": {
            "input": task.input,
            "output": task.output,
            "cache_read": task.cache_read,
            "cache_write": task.cache_write,
        },
        "cost_usd": None if cost is None else round(cost, 9),
        "unpriced_tokens": task.unpriced_tokens,
        "worked_seconds": task.worked_seconds,
        "waited_seconds": task.waited_seconds,
        "turns": task.turns,
        "interrupts": task.interrupts,
        "denials": task.denials,
        "api_errors": task.api_errors,
        "files_changed": task.files_changed,
        "lines_added": task.lines_added,
        "lines_removed": task.lines_removed,
        "committed": task.committed,
        "commits": task.commits,
        "tests": task.tests,
        "mark": task.mark,
        "succeeded": task.succeeded,
        "model_labelled": judged if task.verdict else None,
    }


def tasks_json(tasks: Iterable[Task], now: float) -> dict[str, object]:
    return {"version": VERSION, "tasks": [task_json(task, now) for task in tasks]}


def detail_json(detail: TaskDetail, diff: tuple[str, str] | None, now: float) -> dict[str, object]:
    return {
        "version": VERSION,
        **task_json(detail.task, now),
        "turn_list": msgspec.to_builtins(detail.turns),
        "files": msgspec.to_builtins(detail.files),
        "diff": diff and diff[0],
        "diff_from": diff and diff[1],
    }


def comparisons_json(comparisons: dict[Category, Comparison]) -> dict[str, object]:
    categories = msgspec.to_builtins(comparisons)
    return {"version": VERSION, "categories": categories, "rule": SUCCESS_RULE, "caveat": CAVEAT}


def health_json(endings: dict[str, Counter[str]]) -> dict[str, object]:
    every = sum(endings.values(), Counter[str]())
    return {
        "version": VERSION,
        "turns": every.total(),
        "recovered": every["recovered"],
        "endings": dict(every),
        "clients": {client: dict(counts) for client, counts in endings.items()},
    }


def tasks_csv(tasks: Iterable[Task]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_CSV_COLUMNS)
    for task in tasks:
        cells = msgspec.structs.asdict(task) | {
            "started_at": _local_time(task.started_at),
            "ended_at": _local_time(task.ended_at),
            "models": " ".join(task.models),
            "commits": " ".join(task.commits),
            "committed": task.committed and "true",
            "cost_usd": task_json(task, 0)["cost_usd"],
            "model_labelled_verdict": task.verdict,
            "model_labelled_summary": task.verdict_summary,
        }
        writer.writerow(_as_cell(cells[name]) for name in _CSV_COLUMNS)
    return text.getvalue()


def _as_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe leads."""
    if not isinstance(value, str):
        return value
    text = _CONTROLS.sub(" ", value)
    return f"'{text}" if _LIKE_A_FORMULA.match(text) else text


def _local_time(at: float) -> str:
    return datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds")
