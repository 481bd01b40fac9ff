"""Reading and marking stored tasks. Every function blocks: in the relay, call it in a thread."""

import sqlite3
import time
from collections import Counter
from typing import NamedTuple

from sidelight.errors import UserError
from sidelight.history import rows
from sidelight.history.model import LOST_SECONDS, Mark, Task, TaskDetail
from sidelight.history.store import transaction, with_store
from sidelight.sources.places import folded
from sidelight.usage.dates import Period

ATTENTION_SECONDS = 7 * 86400  # older trouble is no longer news

_TROUBLE = "mark ISNULL AND (tests IS 'failed' OR ending IN ('error', 'refusal', 'recovered'))"


class Filter(NamedTuple):
    period: Period = Period()  # in which a task started
    project: str | None = None  # in any letter case; `name@machine` for one machine's only
    client: str | None = None
    search: str | None = None  # words that must all be in its title, project, branch or files

    def as_sql(self) -> tuple[str, list[object]]:
        clauses, values = ["1"], list[object]()
        if any(self.period):
            clauses.append("started_at >= ? AND started_at < ?")
            values += [self.period.start, self.period.stop]
        if self.project is not None:
            clauses.append("? IN (project_key, project_key || '@' || lower(machine))")
            values.append(folded(self.project))
        if self.client is not None:
            clauses.append("client = ?")
            values.append(self.client)
        for word in folded(self.search or "").split()[:50]:
            clauses.append("instr(search_text, ?)")
            values.append(word)
        return " AND ".join(clauses), values


@with_store
def find_tasks(
    db: sqlite3.Connection, wanted: Filter, limit: int | None = None, offset: int = 0
) -> list[Task]:
    """Newest first."""
    where, values = wanted.as_sql()
    order = "ORDER BY started_at DESC, ended_at DESC LIMIT ? OFFSET ?"
    return rows.select(db, f"WHERE {where} {order}", [*values, limit or -1, offset])


@with_store
def attention_first(
    db: sqlite3.Connection, wanted: Filter, now: float, limit: int, offset: int = 0
) -> list[Task]:
    """Those for which `needs_attention` holds, then the rest, each newest first."""
    where, values = wanted.as_sql()
    urgent = f"started_at > ? AND {_TROUBLE}"
    values = [*values, now - ATTENTION_SECONDS, offset + limit]
    order = "ORDER BY started_at DESC LIMIT ?"
    tasks = rows.select(db, f"WHERE {where} AND {urgent} {order}", values)
    tasks += rows.select(db, f"WHERE {where} AND ({urgent}) IS NOT 1 {order}", values)
    return tasks[offset : offset + limit]


def needs_attention(task: Task, now: float) -> bool:
    """It is recent, went wrong, and the user has not marked it."""
    went_wrong = task.tests == "failed" or task.ending in ("error", "refusal", "recovered")
    return went_wrong and task.mark is None and task.started_at > now - ATTENTION_SECONDS


@with_store
def open_tasks(db: sqlite3.Connection, now: float) -> list[Task]:
    """This machine's, the latest activity first."""
    clauses = "WHERE NOT closed AND machine ISNULL AND ended_at > ? ORDER BY ended_at DESC"
    return [task for task in rows.select(db, clauses, [now - LOST_SECONDS]) if task.is_open(now)]


@with_store
def count_tasks(db: sqlite3.Connection, wanted: Filter) -> int:
    where, values = wanted.as_sql()
    return int(db.execute(f"SELECT count(*) FROM tasks WHERE {where}", values).fetchone()[0])


@with_store
def task_detail(db: sqlite3.Connection, id: str) -> TaskDetail:
    """By its id or the start of it, or "last". Raises UserError."""
    return rows.detail_of(db, _named(db, id))


@with_store
def mark_task(db: sqlite3.Connection, id: str, mark: Mark | None) -> Task:
    """None takes the mark off. Raises UserError."""
    with transaction(db):
        task = _named(db, id)
        db.execute("DELETE FROM marks WHERE task = ?", [task.id])
        if mark:
            db.execute("INSERT INTO marks VALUES (?, ?, ?)", (task.id, mark, time.time()))
        return _named(db, task.id)


@with_store
def close_session(db: sqlite3.Connection, client: str, session: str, at: float) -> None:
    """Its next prompt after that time begins a new task."""
    with transaction(db):
        db.execute("INSERT OR IGNORE INTO closes VALUES (?, ?)", (session, at))
        query = "UPDATE progress SET read_again_at = 0 WHERE name GLOB ? AND instr(name, ?)"
        db.execute(query, (f"session {client} *", f" {session} "))


@with_store
def turn_endings(db: sqlite3.Connection, wanted: Filter) -> dict[str, Counter[str]]:
    """How many turns ended each way, by client. One that has not yet is "running"."""
    where, values = wanted.as_sql()
    query = f"""SELECT client, coalesce(turns.ending, 'running'), count(*)
        FROM turns JOIN (SELECT id AS task, client FROM tasks WHERE {where}) USING (task)
        GROUP BY 1, 2"""
    found: dict[str, Counter[str]] = {}
    for client, ending, count in db.execute(query, values):
        found.setdefault(client, Counter())[ending] = count
    return found


@with_store
def judge_agreement(db: sqlite3.Connection) -> tuple[int, int]:
    """Of the tasks with both a mark and a clear verdict, how many agree, and how many there are."""
    query = """SELECT total((verdict = 'done') = (mark = 'good')), count(*)
        FROM marks JOIN verdicts USING (task) WHERE verdict != 'unclear'"""
    agreed, count = db.execute(query).fetchone()
    return int(agreed), count


def _named(db: sqlite3.Connection, typed: str) -> Task:
    id = folded(typed)
    if id == "last":
        found = rows.select(db, "ORDER BY started_at DESC LIMIT 1")
    else:
        found = rows.select(db, "WHERE id >= ? AND id < ? LIMIT 2", (id, f"{id}g")) if id else []
    if not found:
        raise UserError(f"No task is called {typed!r}. `sidelight history` lists them.")
    if len(found) > 1:
        raise UserError(f"Several tasks start with {typed!r}. Give more of the id.")
    return found[0]
