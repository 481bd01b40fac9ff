"""Copying one machine's tasks into another's store, a message at a time."""

import sqlite3

import msgspec
from msgspec import Struct, structs

from sidelight.history import rows
from sidelight.history.forgetting import Rule, rules_in
from sidelight.history.model import TaskDetail
from sidelight.history.store import create_store, transaction, with_store

_TASKS_AT_ONCE = 100
_MOST_ROWS_EACH = 200  # turns, and files, so that a message stays small
_FIRST_TIME, _LAST_TIME = 1e6, 7e9  # that every system can show as a date


class _Message(Struct):
    version: int
    cursor: str  # the store's own number, and the last revision in this message
    more: bool
    tasks: list[TaskDetail]


@with_store
def cursor_of(db: sqlite3.Connection, machine: str) -> str:
    """What to ask that machine for next."""
    query = "SELECT signature FROM progress WHERE name = ?"
    return str((db.execute(query, [f"machine {machine}"]).fetchone() or [""])[0])


@with_store
def tasks_after(db: sqlite3.Connection, cursor: str) -> dict[str, object]:
    """This machine's own tasks that changed since, as a message for `merge_tasks`."""
    (store,) = db.execute("SELECT value FROM counters WHERE name = 'store'").fetchone()
    theirs, _, after = cursor.partition(":")
    revision = int(after) if theirs == str(store) and after.isdecimal() and not after[18:] else 0
    clauses = f"WHERE revision > ? AND machine ISNULL ORDER BY revision LIMIT {_TASKS_AT_ONCE}"
    db.execute("BEGIN")  # one snapshot
    details = [rows.detail_of(db, task) for task in rows.select(db, clauses, [revision])]
    query = f"SELECT max(revision) FROM (SELECT revision FROM tasks {clauses})"
    revision = db.execute(query, [revision]).fetchone()[0] or revision
    tasks = [
        TaskDetail(d.task, d.turns[:_MOST_ROWS_EACH], d.files[:_MOST_ROWS_EACH]) for d in details
    ]
    message = _Message(1, f"{store}:{revision}", len(tasks) == _TASKS_AT_ONCE, tasks)
    return dict(msgspec.to_builtins(message))


def merge_tasks(machine: str, message: object) -> bool:
    """Whether there are more to ask for. Raises ValueError if that is no such message."""
    create_store()
    try:
        received = msgspec.convert(message, _Message)
        _store(machine, received)
    except (msgspec.ValidationError, OverflowError, sqlite3.IntegrityError) as error:
        raise ValueError(f"Not a list of tasks: {error}") from error
    return received.more


@with_store
def _store(db: sqlite3.Connection, machine: str, message: _Message) -> None:
    with transaction(db):
        rules = rules_in(db)
        for detail in message.tasks:
            _merge(db, machine, detail, rules)
        values = f"machine {machine}", message.cursor
        db.execute("REPLACE INTO progress VALUES (?, ?, NULL)", values)


def _merge(db: sqlite3.Connection, machine: str, detail: TaskDetail, rules: list[Rule]) -> None:
    task = structs.replace(detail.task, machine=machine)
    if not (task.id.isalnum() and _FIRST_TIME < task.started_at <= task.ended_at < _LAST_TIME):
        return
    # Where two machines share the clients' files, the task is already here.
    is_ours = db.execute(
        "SELECT 1 FROM tasks WHERE id = ? AND machine ISNULL", [task.id]
    ).fetchone()
    if not is_ours and not any(rule.covers(task) for rule in rules):
        rows.write(db, structs.replace(detail, task=task))
        if task.mark:
            db.execute(
                "INSERT OR IGNORE INTO marks VALUES (?, ?, ?)", (task.id, task.mark, task.ended_at)
            )
