"""Every session that OpenCode has stored, replayed whole for the history of tasks."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from sidelight.fleet.events import Event
from sidelight.sources.archive import Recording
from sidelight.sources.base import Diagnostics
from sidelight.sources.opencode.store import Store
from sidelight.sources.opencode.threads import Threads, open_store, store_paths
from sidelight.sources.session import DEEPEST

_BYTES_PER_MESSAGE = 2000  # roughly, with its parts


def recordings(directory: Path) -> Iterator[Recording]:
    """Of a session that an upgrade copied, the copy that changed last."""
    newest: dict[str, Recording] = {}
    for path in store_paths(directory):
        # `usage` names a store that cannot be read.
        with suppress(sqlite3.Error), closing(open_store(path, Diagnostics())) as store:
            for id, (updated, messages) in _families(store).items():
                if id not in newest or updated > newest[id].modified:
                    signature = f"{updated} {messages}"
                    size = messages * _BYTES_PER_MESSAGE
                    newest[id] = Recording(id, updated, size, signature, (str(path),))
    return iter(newest.values())


def events(recording: Recording) -> Iterator[Event]:
    try:
        with closing(open_store(Path(recording.files[0]), Diagnostics())) as store:
            if root := store.session(recording.id):
                for batch in Threads().read_family(store, root):
                    yield from batch
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _families(store: Store) -> dict[str, tuple[float, int]]:
    """For each session with its subagents: when it last changed, and its number of messages."""
    infos = {info.id: info for info in store.updated(0)}
    families: dict[str, tuple[float, int]] = {}
    for info in infos.values():
        root = info
        for _ in range(DEEPEST):
            if root.parent_id not in infos:
                break
            root = infos[root.parent_id]
        if root.parent_id is None:
            count, changed = store.extent(info.id)
            updated, messages = families.get(root.id, (0, 0))
            families[root.id] = max(updated, info.time.updated / 1000, changed), messages + count
    return families
