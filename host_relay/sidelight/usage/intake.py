"""Bringing the ledger up to date with the clients' files."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sidelight.settings.schema import Settings
from sidelight.sources.clients import CLIENTS, client_dirs
from sidelight.sources.history import History, Place, Reading, Stamp
from sidelight.usage.batches import batches_of, worked
from sidelight.usage.bundles import Bundle, bundled
from sidelight.usage.ledger import KEPT, Ledger

Packed = tuple[Reading, list[Bundle]]  # the bundles have taken its rows

_BATCHES_WORTH_SHARING = 16


class Job(NamedTuple):
    place: Place
    file: str
    stamp: Stamp
    bookmark: bytes | None


def places_of(settings: Settings) -> list[Place]:
    return [Place(name, path) for name in CLIENTS for path in client_dirs(name, settings)]


def find_jobs(
    ledger: Ledger, places: list[Place], changed: set[Path] | None, since: float, keep_older: bool
) -> list[Job]:
    """The files with something new, bar unread ones older than `since`. Forgets deleted ones."""
    wanted = {os.fsencode(file): (place, file) for place, file in _files(places, changed)}
    known = ledger.files(None if changed is None else wanted)
    gone = [known[path] for path in known.keys() - wanted.keys() if not path.startswith(KEPT)]
    jobs = []
    for path, (place, file) in wanted.items():
        last = known.get(path)
        try:
            stamp = _history(place.client).stamp(file)
        except OSError:
            gone += [last] if last else []
            continue
        if last and stamp.modified < since and not keep_older:
            gone.append(last)
        elif (stamp.signature != last.signature) if last else (stamp.modified >= since):
            jobs.append(Job(place, file, stamp, last and ledger.bookmark(last)))
    for known_file in gone:
        ledger.forget(known_file)
    return sorted(jobs, key=lambda job: job.stamp.modified)  # originals before their copies


def do_jobs(ledger: Ledger, jobs: list[Job], in_parallel: bool) -> dict[str, str]:
    """Returns the files that could not be read, and why. A long read may be parallel."""
    batches = list(batches_of(jobs, lambda job: 0 if job.bookmark else job.stamp.size))
    results = worked(_read_all, batches, in_parallel and len(batches) >= _BATCHES_WORTH_SHARING)
    unread = [
        (job.file, reason)
        for batch, readings in results
        for job, reading in zip(batch, readings, strict=True)
        if (reason := _enter(ledger, job, reading))
    ]
    return dict(sorted(unread))


def _enter(ledger: Ledger, job: Job, packed: Packed | str) -> str | None:
    path = os.fsencode(job.file)
    while not isinstance(packed, str):
        reading, bundles = packed
        if reading.afresh and (known := ledger.files([path])):
            ledger.forget(known[path])
        signature = "" if reading.more else job.stamp.signature
        ledger.add(job.place, path, signature, reading, bundles)
        if not reading.more:
            return None
        packed = _read(job._replace(bookmark=reading.bookmark))
    return packed


def _files(places: list[Place], changed: set[Path] | None) -> Iterator[tuple[Place, str]]:
    for place in places:
        if not CLIENTS[place.client].may_have_files(place.directory):
            continue
        history, directory = _history(place.client), place.directory
        if changed is None:
            yield from ((place, file) for file in history.files(directory))
        else:
            files = (history.file_of(directory, path) for path in changed)
            yield from ((place, file) for file in files if file)


def _read_all(jobs: list[Job]) -> list[Packed | str]:
    return [_read(job) for job in jobs]


def _read(job: Job) -> Packed | str:
    """Or else why it cannot be read."""
    try:
        reading = _history(job.place.client).read(job.file, job.bookmark)
    except OSError as error:
        return error.strerror or str(error) or "unknown cause"
    return reading._replace(rows=[]), bundled(reading.rows)


@cache
def _history(client: str) -> History:
    return CLIENTS[client].history()
