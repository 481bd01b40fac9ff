"""Keeping history current while the relay runs, and its last days at hand for the screens."""

import asyncio
import subprocess
import time
from contextlib import closing, suppress
from datetime import date, timedelta
from functools import partial

import msgspec

from sidelight.concurrency import until_next
from sidelight.errors import UserError
from sidelight.fleet.model import State
from sidelight.history import tasks
from sidelight.history.model import Task
from sidelight.history.store import damage_notes, history_file
from sidelight.live.store import FleetStore
from sidelight.live.worker import Worker
from sidelight.programs import python_command
from sidelight.sources.lines import state_of
from sidelight.usage.dates import Period

LOOK_SECONDS = 2.0
REST_SECONDS = 10.0

_REST_PER_SECOND_OF_WORK = 10
_LONGEST_REST_SECONDS = 120.0
_MID_TURN_SECONDS = 60.0
_ANYWAY_SECONDS = 900.0  # old transcripts come and go without touching the fleet
_DAYS_AT_HAND = 14
_MOST_AT_HAND = 1000


class HistoryUpdater:
    def __init__(self, store: FleetStore) -> None:
        self._store = store
        self._exits: set[tuple[str, str, float]] = set()

    async def run(self) -> None:
        await self._store.until(lambda: not self._store.loading)  # live sessions come first
        with closing(Worker("history")) as worker:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._keep_current(worker))
                group.create_task(self._follow_the_file(worker))

    async def _keep_current(self, worker: Worker) -> None:
        store, settings, revision, updated_at = self._store, None, 0, 0.0
        while True:
            await asyncio.sleep(until_next(LOOK_SECONDS))
            is_due = time.monotonic() - updated_at >= self._patience(revision)
            if not store.settings.history.enabled:
                store.warn("history", None)
            elif is_due or store.settings != settings:
                settings, revision = store.settings, store.fleet.revision
                updated_at = time.monotonic()
                with suppress(UserError):  # the update meets the same trouble, and reports it
                    await self._store_exits(worker)
                store.warn("history", await self._update())
                rest = _REST_PER_SECOND_OF_WORK * (time.monotonic() - updated_at)
                await asyncio.sleep(min(max(rest, REST_SECONDS), _LONGEST_REST_SECONDS))

    def _patience(self, revision: int) -> float:
        """How old the store may grow. An update costs a process, and mid-turn it tells little."""
        changes, sessions = self._store.changes_since(revision), self._store.fleet.sessions
        states = {sessions[key].state for key in changes.sessions if key in sessions}
        if states - {State.WORKING}:
            return 0.0
        return _MID_TURN_SECONDS if states else _ANYWAY_SECONDS

    async def _store_exits(self, worker: Worker) -> None:
        """Some clients tell of an exit only by a hook."""
        exits = {
            (session.client, session.id, session.exited_at)
            for session in self._store.fleet.sessions.values()
            if session.exited_at and session.hooks_seen and session.machine is None
        }
        for exit in exits - self._exits:
            await worker.run(partial(tasks.close_session, *exit))
        self._exits = exits

    async def _update(self) -> str | None:
        """In another process, whose work cannot lag the deck. Returns a warning if it failed."""
        child = await asyncio.create_subprocess_exec(
            *python_command("sidelight.history"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            await child.communicate(msgspec.json.encode(self._store.settings))
        finally:
            if child.returncode is None:
                child.kill()
                await child.wait()
        return "History cannot be stored" if child.returncode else None

    async def _follow_the_file(self, worker: Worker) -> None:
        """Commands and other machines change it too."""
        store, seen = self._store, None
        while True:
            news = (
                await worker.run(partial(state_of, history_file())),
                store.settings.history.enabled,
            )
            if news != seen:
                with suppress(UserError):
                    store.set_tasks(await worker.run(_recent_tasks) if all(news) else [])
                    seen = news
                is_damaged = await worker.run(damage_notes)
                store.warn("damaged history", "History was damaged" if is_damaged else None)
            await asyncio.sleep(until_next(LOOK_SECONDS))


def _recent_tasks() -> list[Task]:
    period = Period(date.today() - timedelta(days=_DAYS_AT_HAND - 1))
    return tasks.find_tasks(tasks.Filter(period), _MOST_AT_HAND)
