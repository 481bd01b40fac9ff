"""Reading the sessions that changed, and storing their tasks a batch at a time."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import structs

from sidelight.history import git, rows
from sidelight.history.activity import Activity, activity_of
from sidelight.history.cutting import Cutter
from sidelight.history.forgetting import rules_in
from sidelight.history.model import LOST_SECONDS, TaskDetail
from sidelight.history.store import transaction, with_store
from sidelight.settings.schema import Settings
from sidelight.sources.archive import Recording
from sidelight.sources.clients import CLIENTS
from sidelight.sources.history import Place
from sidelight.usage.batches import batches_of, worked
from sidelight.usage.prices import Prices

log = logging.getLogger(__name__)

_BATCHES_WORTH_SHARING = 4


class _Job(NamedTuple):
    client: str
    recording: Recording
    name: str  # in the `progress` table
    signature: str


def read_places(
    places: list[Place], settings: Settings, rules: str, progress: Callable[[int, int], None] | None
) -> list[str]:
    """With no one watching the progress, it keeps to one processor."""
    git.commits_made_in.cache_clear()
    jobs, problems = _find_jobs(places, rules)
    # Oldest first, so that an original is stored before a fork that does not name it.
    jobs.sort(key=lambda job: job.recording.modified)
    batches = list(batches_of(jobs, lambda job: job.recording.size))
    results = worked(_read_all, batches, bool(progress) and len(batches) >= _BATCHES_WORTH_SHARING)
    prices, done, size = Prices(settings.prices), 0, sum(job.recording.size for job in jobs)
    for batch, read in results:
        pairs = list(zip(batch, read, strict=True))
        _store([(job, found) for job, found in pairs if not isinstance(found, str)], prices)
        problems += [found for found in read if isinstance(found, str)]
        done += sum(job.recording.size for job in batch)
        if progress:
            progress(done, size)
    return problems


@with_store
def _find_jobs(
    db: sqlite3.Connection, places: list[Place], rules: str
) -> tuple[list[_Job], list[str]]:
    with transaction(db):
        if db.execute("DELETE FROM progress WHERE read_again_at <= ?", [time.time()]).rowcount:
            db.execute("DELETE FROM progress WHERE name GLOB 'directory *'")
    known = dict(db.execute("SELECT name, signature FROM progress"))
    jobs, problems = [], []
    for client, directory in places:
        try:
            for recording in CLIENTS[client].archive().recordings(directory):
                name = f"session {client} {recording.id} {directory!a}"
                signature = f"{rules} {recording.signature}"
                if known.get(name) != signature:
                    jobs.append(_Job(client, recording, name, signature))
        except OSError as error:
            problems.append(f"Cannot read all sessions in {directory}: {error}.")
    return jobs, problems


def _read_all(jobs: list[_Job]) -> list[Activity | str]:
    return [_read(job) for job in jobs]


def _read(job: _Job) -> Activity | str:
    """What went wrong, as a sentence, if it cannot be read."""
    try:
        return activity_of(CLIENTS[job.client].archive().events(job.recording))
    except Exception as error:  # one session must not hold up the rest
        if not isinstance(error, OSError):
            log.exception("Could not read a session for history")
        return f"Cannot read session {job.recording.id!r}, so its tasks are missing: {error}."


@with_store
def _store(db: sqlite3.Connection, read: list[tuple[_Job, Activity]], prices: Prices) -> None:
    """A session's tasks and the note that it was read are stored together or not at all."""
    for model in {charge.model for _, activity in read for charge in activity.charges.values()}:
        prices.tariff(model)  # may wait for the price list, so not while others wait for us
    with transaction(db):
        rules = rules_in(db)
        for job, activity in read:
            session = job.recording.id
            activity.copied_until = max(
                [activity.copied_until, *_copied_turns(db, session, activity)]
            )
            closes = [
                at for (at,) in db.execute("SELECT at FROM closes WHERE session = ?", [session])
            ]
            cutter = Cutter(job.client, session, activity, closes, prices, time.time())
            tasks = [d for d in cutter.tasks() if not any(rule.covers(d.task) for rule in rules)]
            _replace(db, job.client, session, tasks)
            runs_on = tasks and tasks[-1].task.ending is None
            again = tasks[-1].task.ended_at + LOST_SECONDS if runs_on else None
            db.execute("REPLACE INTO progress VALUES (?, ?, ?)", (job.name, job.signature, again))


def _copied_turns(db: sqlite3.Connection, session: str, activity: Activity) -> Iterator[float]:
    """The ends of turns that are stored as another session's, whose file may be gone by now."""
    query = """SELECT turns.ended_at FROM turns JOIN tasks ON tasks.id = task
        WHERE turns.started_at = ? AND turns.id = ? AND session != ?"""
    for prompt in activity.prompts.values():
        yield from (ended for (ended,) in db.execute(query, (prompt.at, prompt.id, session)))


def _replace(db: sqlite3.Connection, client: str, session: str, tasks: list[TaskDetail]) -> None:
    """Files get cut short and repositories deleted, so what is stored never gives way to less."""
    found = rows.select(db, "WHERE session = ? AND client = ?", (session, client))
    stored = {task.id: rows.facts_only(task) for task in found}
    ids = {detail.task.id for detail in tasks}
    for detail in tasks:
        task = detail.task
        if old := stored.get(task.id):
            was_split = any(task.started_at < d.task.started_at <= old.ended_at for d in tasks)
            if task.spend.tokens.total < old.spend.tokens.total and not was_split:
                continue
            task = structs.replace(task, commits=task.commits or (() if was_split else old.commits))
        if task != old:
            rows.write(db, structs.replace(detail, task=task))
        for id in stored.keys() - ids:  # joined to this one, by a file that came late
            if stored[id].started_at <= task.ended_at and task.started_at <= stored[id].ended_at:
                db.execute("DELETE FROM tasks WHERE id = ?", [id])
