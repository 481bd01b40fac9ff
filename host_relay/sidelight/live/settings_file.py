"""Following the settings file."""

import asyncio

from sidelight.concurrency import until_next
from sidelight.live.store import FleetStore
from sidelight.settings.store import settings_path

_LOOK_EVERY_SECONDS = 1.0
_SETTLE_SECONDS = 0.1
_SETTLE_EMPTY_SECONDS = 2.0  # an editor empties or removes the file as it saves


async def follow_settings(store: FleetStore) -> None:
    seen: object = ()
    while True:
        stamp = await asyncio.to_thread(_stamp)
        if stamp != seen:
            is_empty = stamp is None or stamp[0] == 0
            if seen != ():
                await asyncio.sleep(_SETTLE_EMPTY_SECONDS if is_empty else _SETTLE_SECONDS)
            if await asyncio.to_thread(_stamp) != stamp:
                continue
            seen = stamp
            await store.reload_settings()
        await asyncio.sleep(until_next(_LOOK_EVERY_SECONDS))


def _stamp() -> tuple[int, ...] | None:
    try:
        status = settings_path().stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
