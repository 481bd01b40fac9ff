"""Keeping limit readings, and what was read, dismissed or muted, across restarts."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sidelight.fleet.encoding import encoded
from sidelight.fleet.reducer import Fleet, Saved
from sidelight.paths import state_dir

if TYPE_CHECKING:
    from sidelight.live.store import FleetStore

log = logging.getLogger(__name__)

_BETWEEN_SAVES_SECONDS = 2.0


def restore(fleet: Fleet) -> None:
    """A file that is missing, damaged or from a newer version gives nothing."""
    try:
        saved = msgspec.json.decode(_path().read_bytes(), type=Saved)
    except (OSError, ValueError, RecursionError):
        return
    if saved.version == Saved().version:
        fleet.restore(saved)


async def keep_saved(store: "FleetStore") -> None:
    """Only for the holder of the relay's lock."""
    import asyncio  # `status` uses this module, and cannot wait for that

    from sidelight.concurrency import until_next

    fleet = store.fleet

    def stamp() -> object:
        return fleet.limits, store.marks_revision

    saved = stamp()
    try:
        while True:
            await asyncio.sleep(until_next(_BETWEEN_SAVES_SECONDS))
            if stamp() != saved:
                saved = stamp()
                await asyncio.to_thread(_write, encoded(fleet.saved()))
    finally:
        if stamp() != saved:
            _write(encoded(fleet.saved()))


def _write(content: bytes) -> None:
    from sidelight.files import write_atomically

    try:
        write_atomically(_path(), content)
    except OSError as error:
        log.warning("Cannot write %s: %s", _path(), error.strerror)


def _path() -> Path:
    return state_dir() / "fleet.json"
