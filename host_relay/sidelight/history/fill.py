"""Bringing the store up to date with the clients' files. Reading anything again changes nothing."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from sidelight.history.store import create_store, transaction, with_store
from sidelight.settings.schema import Settings
from sidelight.sources.clients import CLIENTS
from sidelight.sources.history import Place
from sidelight.usage.intake import places_of
from sidelight.usage.prices import Prices

RULES = 2  # raise it when cutting or outcomes change, and all that still exists is read again

Progress = Callable[[int, int], None]  # bytes read, and bytes to read


class Stale(NamedTuple):
    place: Place
    name: str  # in the `progress` table
    signature: str


def update(settings: Settings, progress: Progress | None = None) -> list[str]:
    """Returns a sentence for each thing that could not be read. Raises UserError."""
    create_store()
    rules = _digest([str(RULES), Prices(settings.prices).signature().hex()])
    stale = _stale_places(places_of(settings), rules)
    if not stale:
        return []
    # Most runs find nothing new, and need not load the parsers.
    from sidelight.history.reading import read_places
    from sidelight.history.responses import ResponseKeeper
    from sidelight.usage.report import update_ledger

    keeper = ResponseKeeper()
    update_ledger(settings, keeper.keep, in_parallel=progress is not None)
    problems = keeper.problems + read_places(
        [place for place, *_ in stale], settings, rules, progress
    )
    if not problems:
        _note_read(stale)
    return problems


@with_store
def _stale_places(db: sqlite3.Connection, places: list[Place], rules: str) -> list[Stale]:
    query = "SELECT 1 FROM progress WHERE read_again_at <= ?"
    any_due = db.execute(query, [time.time()]).fetchone()
    stale = []
    for place in places:
        if not CLIENTS[place.client].may_have_files(place.directory):
            continue
        history, stamps = CLIENTS[place.client].history(), [rules]
        for file in history.files(place.directory):
            with suppress(OSError):
                stamps.append(file + history.stamp(file).signature)
        name, signature = f"directory {place.client} {place.directory!a}", _digest(sorted(stamps))
        query = "SELECT 1 FROM progress WHERE name = ? AND signature = ?"
        if any_due or not db.execute(query, (name, signature)).fetchone():
            stale.append(Stale(place, name, signature))
    return stale


@with_store
def _note_read(db: sqlite3.Connection, places: list[Stale]) -> None:
    with transaction(db):
        for _, name, signature in places:
            db.execute("REPLACE INTO progress VALUES (?, ?, NULL)", (name, signature))


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:16]
