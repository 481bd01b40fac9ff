"""The relay keeps history current by itself."""

import asyncio
import time

import pytest

from sidelight.fleet import events as ev
from sidelight.history.tasks import mark_task
from sidelight.live import history
from sidelight.live.store import FleetStore
from sidelight.settings.schema import Settings
from tests.support.transcripts import Codex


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
