"""Deleting from history, and remembering what must not come back from the transcripts."""

import sqlite3
import time
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from sidelight.history.store import transaction, with_store
from sidelight.sources.history import AT, CWD
from sidelight.sources.places import folded, project_of
from sidelight.usage.bundles import ROWS

if TYPE_CHECKING:  # `usage` loads this module, and has no need of these
    from sidelight.history.model import Task
    from sidelight.history.tasks import Filter


class Rule(NamedTuple):
    """It never reaches past the moment when it was made, so later work is stored again."""

    task: str | None
    project: str | None
    start: float
    stop: float

    def covers(self, task: "Task") -> bool:
        names = (folded(task.project or ""), folded(f"{task.project}@{task.machine}"))
        if self.task:
            return self.task == task.id
        return self.project in (None, *names) and self.start <= task.started_at < self.stop


def rules_in(db: sqlite3.Connection) -> list[Rule]:
    return list(map(Rule._make, db.execute("SELECT * FROM forgotten")))


def without_forgotten(responses: str, rules: list[Rule]) -> str:
    """Of a JSON list. One task's rule leaves its tokens in the totals."""
    if not (rules := [rule for rule in rules if not rule.task]):
        return responses
    rows = [
        row
        for row in ROWS.decode(responses)
        if not any(
            rule.start <= row[AT] < rule.stop
            and rule.project in (None, folded(project_of(row[CWD])))
            for rule in rules
        )
    ]
    return msgspec.json.encode(rows).decode()


@with_store
def forget(db: sqlite3.Connection, wanted: "Filter", task: str | None = None) -> int:
    """One task, or else those of a project and period with their tokens. Returns how many."""
    where, values = ("id = ?", [task]) if task else wanted.as_sql()
    project = wanted.project and folded(wanted.project)
    rule = Rule(task, project, wanted.period.start, min(wanted.period.stop, time.time()))
    with transaction(db):
        db.execute("INSERT OR IGNORE INTO forgotten VALUES (?, ?, ?, ?)", rule)
        chosen = f"SELECT id FROM tasks WHERE {where}"
        for table in ("marks", "verdicts"):
            db.execute(f"DELETE FROM {table} WHERE task IN ({chosen})", values)
        count = db.execute(f"DELETE FROM tasks WHERE {where}", values).rowcount
        if not task:
            _forget_responses(db, rule)
    return count


def _forget_responses(db: sqlite3.Connection, rule: Rule) -> None:
    for table in ("responses", "kept_responses"):
        for (number,) in db.execute(f"SELECT rowid FROM {table}").fetchall():
            (before,) = db.execute(f"SELECT list FROM {table} WHERE rowid = ?", [number]).fetchone()
            after = without_forgotten(before, [rule])
            if after == "[]":
                db.execute(f"DELETE FROM {table} WHERE rowid = ?", [number])
            elif after != before:
                db.execute(f"UPDATE {table} SET list = ? WHERE rowid = ?", (after, number))
