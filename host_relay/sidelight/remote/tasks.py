"""Copying a feed's history into the desk's, a message at a time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from sidelight.errors import UserError
from sidelight.live.store import FleetStore

log = logging.getLogger(__name__)

_EVERY_SECONDS = 60.0
_FIRST_SECONDS = 5.0  # the fleet comes first

Page = dict[str, Any] | None


async def keep_copying(
    machine: str, store: FleetStore, ask: Callable[[str], Awaitable[Page]]
) -> None:
    """`ask` takes a cursor. A feed of the first release never answers."""

    def cursor() -> str:
        from sidelight.history import sync

        return sync.cursor_of(machine)

    def merge(page: Page) -> bool:
        from sidelight.history import sync

        return page is not None and sync.merge_tasks(machine, page)

    await asyncio.sleep(_FIRST_SECONDS)
    while True:
        try:
            more = store.settings.history.enabled
            while more:
                more = await asyncio.to_thread(merge, await ask(await asyncio.to_thread(cursor)))
        except (UserError, ValueError) as error:
            log.warning("Cannot copy the history of %s. %s", machine, error)
        await asyncio.sleep(_EVERY_SECONDS)


def page_after(cursor: str) -> Page:
    from sidelight.history import sync

    try:
        return sync.tasks_after(cursor)
    except UserError:
        return None
