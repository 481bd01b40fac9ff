"""The relay keeps history current by itself."""

import asyncio
import time

import pytest

from sidelight.content.today import day
from sidelight.fleet import events as ev
from sidelight.history.tasks import mark_task
from sidelight.live import history
from sidelight.live.store import FleetStore
from sidelight.remote import tasks as remote_tasks
from sidelight.settings.schema import Settings
from tests.remote.far import Far
from tests.support.histories import sidelight, tasks
from tests.support.in_process import relay_here, soon
from tests.support.transcripts import Codex, Transcript


@pytest.mark.slow
async def test_new_work_exits_and_marks_reach_the_screens(home, monkeypatch):
    for name in ("LOOK_SECONDS", "REST_SECONDS", "_REST_PER_SECOND_OF_WORK"):
        monkeypatch.setattr(history, name, 0.01)
    store = FleetStore(Settings())
    store.loading = False
    chat = Codex(home, at=time.time() - 60).turn("One")
    part = asyncio.create_task(history.HistoryUpdater(store).run())

    async def shows(*expected):
        await store.until(
            lambda: [(t.title, t.mark) for t in store.snapshot().tasks] == [*expected]
        )

    await shows(("One", None))
    key, exited_at = f"codex:{chat.THREAD}", chat.at + 0.5
    chat.turn("Two")
    store.apply(
        [
            ev.SessionSeen(key, exited_at - 1, chat.THREAD, "codex", "Codex", "hook"),
            ev.Exited(key, exited_at),
        ]
    )
    await shows(("Two", None), ("One", None))
    mark_task("last", "good")
    await shows(("Two", "good"), ("One", None))
    assert store.warnings == []
    part.cancel()
    await asyncio.gather(part, return_exceptions=True)


async def test_today_is_cut_where_the_history_is(home):
    chat = Codex(home, at=time.time() - 30).turn("One")
    sidelight("history", "close")
    sidelight("history", "mark", "last", "bad")
    chat.turn("Two").turn("More")
    tasks()
    async with relay_here() as relay:
        await soon(lambda: relay.store.snapshot().tasks)
        rows = day(relay.store.snapshot()).rows
    assert [(row.title, row.state) for row in rows] == [("Two", "done"), ("One", "failed")]


@pytest.mark.slow
async def test_another_machines_tasks_join_through_its_feed(home, monkeypatch):
    monkeypatch.setattr(remote_tasks, "_FIRST_SECONDS", 0)
    monkeypatch.setattr(remote_tasks, "_EVERY_SECONDS", 0.1)
    far = Far(home / "far")
    Transcript(far.home).prompt("There").edit().run("pytest", "1 passed in 0.1s").reply()
    Codex(home).turn("Here")
    far.add()
    async with relay_here() as relay:
        await soon(lambda: any(task.machine for task in relay.store.snapshot().tasks))
    found = {task["title"]: (task["machine"], task["tests"]) for task in tasks()}
    assert found == {"There": ("far", "passed"), "Here": (None, None)}
