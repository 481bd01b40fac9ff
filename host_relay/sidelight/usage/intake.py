"""Bringing the ledger up to date with the clients' files."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sidelight.sources.clients import CLIENTS
from sidelight.sources.history import History, Reading
from sidelight.usage.ledger import Ledger

Places = list[tuple[str, Path]]  # a client's name and one of its directories


class Job(NamedTuple):
    client: str
    file: str
    signature: str
    bookmark: bytes | None


def catch_up(ledger: Ledger, places: Places, since: float, changed: set[Path] | None) -> list[str]:
    """Read what is new, but for files untouched since `since`. Returns those it could not read."""
    wanted = {os.fsencode(file): (name, file) for name, file in _files(places, changed)}
    known = ledger.files(None if changed is None else wanted)
    histories = {name: _history(name) for name, _ in places}
    gone = [known[path].number for path in known.keys() - wanted.keys()]
    jobs = []
    for path, (name, file) in wanted.items():
        last = known.get(path)
        try:
            stamp = histories[name].stamp(file)
        except OSError:
            gone += [last.number] if last else []
            continue
        if stamp.signature != last.signature if last else stamp.modified >= since:
            jobs.append(Job(name, file, stamp.signature, last and ledger.bookmark(last)))
    ledger.forget(gone)

    unread = []
    for job, reading in zip(jobs, map(_read, jobs), strict=True):
        if not _enter(ledger, job, reading):
            unread.append(job.file)
    return unread


def _enter(ledger: Ledger, job: Job, reading: Reading | None) -> bool:
    path = os.fsencode(job.file)
    while reading:
        if reading.afresh:
            ledger.forget([each.number for each in ledger.files([path]).values()])
        ledger.add(path, "" if reading.more else job.signature, reading)
        if not reading.more:
            return True
        reading = _read(job._replace(bookmark=reading.bookmark))
    return False


def _files(places: Places, changed: set[Path] | None) -> Iterator[tuple[str, str]]:
    for name, directory in places:
        history = _history(name)
        if changed is None:
            yield from ((name, file) for file in history.files(directory))
        else:
            files = (history.file_of(directory, path) for path in changed)
            yield from ((name, file) for file in files if file)


def _read(job: Job) -> Reading | None:
    try:
        return _history(job.client).read(job.file, job.bookmark)
    except OSError:
        return None


def _history(client: str) -> History:
    history: History = CLIENTS[client].history()
    return history
