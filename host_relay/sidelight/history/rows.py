"""Tasks to and from their rows in the store."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import structs

from sidelight.history.model import ChangedFile, Task, TaskDetail, TaskTurn
from sidelight.sources.places import folded

_FIELDS = Task.__struct_fields__
_CLOSED, _MODELS, _COMMITS, _MARK = map(_FIELDS.index, ("closed", "models", "commits", "mark"))
_SELECT = f"SELECT {', '.join(_FIELDS)} FROM task_list"


def select(db: sqlite3.Connection, clauses: str, values: Sequence[object] = ()) -> list[Task]:
    return [_task(list(row)) for row in db.execute(f"{_SELECT} {clauses}", values)]


def detail_of(db: sqlite3.Connection, task: Task) -> TaskDetail:
    turns = db.execute("SELECT * FROM turns WHERE task = ? ORDER BY started_at", [task.id])
    files = db.execute("SELECT * FROM files WHERE task = ? ORDER BY path", [task.id])
    return TaskDetail(
        task,
        tuple(TaskTurn(*row[1:]) for row in turns),
        tuple(ChangedFile(*row[1:]) for row in files),
    )


def write(db: sqlite3.Connection, detail: TaskDetail) -> None:
    """In place of any task with its id. Its mark and verdict are left as they are."""
    task, files = detail.task, detail.files
    values = list(structs.astuple(task)[:_MARK])
    values[_MODELS], values[_COMMITS] = "\n".join(task.models), "\n".join(task.commits)
    words = (task.title, task.project, task.branch, *(file.path for file in files[:50]))
    project_key = task.project and folded(task.project)
    values += [project_key, folded("\n".join(filter(None, words))), _next_revision(db)]
    db.execute("DELETE FROM tasks WHERE id = ?", [task.id])
    _insert(db, "tasks", [values])
    _insert(db, "turns", ((task.id, *structs.astuple(turn)) for turn in detail.turns))
    _insert(db, "files", ((task.id, *structs.astuple(file)) for file in files))


def facts_only(task: Task) -> Task:
    return structs.replace(task, mark=None, verdict=None, verdict_summary=None, judge=None)


def _task(row: list[Any]) -> Task:
    row[_CLOSED] = bool(row[_CLOSED])
    row[_MODELS] = tuple(row[_MODELS].split("\n")) if row[_MODELS] else ()
    row[_COMMITS] = tuple(row[_COMMITS].split())
    return Task(*row)


def _insert(db: sqlite3.Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    for row in rows:
        db.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _next_revision(db: sqlite3.Connection) -> int:
    db.execute("UPDATE counters SET value = value + 1 WHERE name = 'revision'")
    return int(db.execute("SELECT value FROM counters WHERE name = 'revision'").fetchone()[0])
