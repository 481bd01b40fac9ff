"""Keeping a copy of every response's token counts, so that `usage` outlasts the transcripts.

Once a transcript is gone, its copy joins `kept_responses`, which the ledger reads like one more
file. The ledger counts an id once, so a restored transcript changes nothing.
"""

import os
import sqlite3

import msgspec

from sidelight.errors import UserError
from sidelight.history.forgetting import Rule, rules_in, without_forgotten
from sidelight.history.store import create_store, history_file, transaction, with_store
from sidelight.sources.history import SESSION, Place, Reading, Row
from sidelight.usage.bundles import ROWS, bundled
from sidelight.usage.ledger import KEPT, VERSION, Known, Ledger, kept_path

_LISTS_AT_ONCE = 500


class ResponseKeeper:
    """Pass its `keep` to `usage`. Trouble with the store costs only what the store would add."""

    def __init__(self) -> None:
        self.problems: list[str] = []

    def keep(self, ledger: Ledger, places: list[Place]) -> None:
        files = {p: file for p, file in ledger.files(None).items() if not p.startswith(KEPT)}
        if not files and not history_file().exists():
            return
        try:
            create_store()
            _copy_to_store(ledger, places, files)
        except (UserError, OSError) as error:
            self.problems = [str(error)]
        try:
            _read_kept(ledger, places)
        except (UserError, OSError) as error:
            self.problems = [f"{error} Tokens of deleted transcripts may be missing."]


@with_store
def _copy_to_store(
    db: sqlite3.Connection, ledger: Ledger, places: list[Place], files: dict[bytes, Known]
) -> None:
    stored: dict[bytes, str] = {}
    for client, directory in places:
        query = "SELECT path, signature FROM transcripts WHERE client = ? AND directory = ?"
        stored.update(db.execute(query, (client, bytes(directory))))
    changed = [path for path, file in files.items() if stored.get(path) != _signature(file)]
    gone = [path for path in stored.keys() - files.keys() if not os.path.exists(path)]  # noqa: PTH110
    if not changed and not gone:
        return
    with transaction(db):
        rules = rules_in(db)
        for path in changed:
            _copy_file(db, path, files[path], ledger.rows_as_json(files[path]), rules)
        for path in gone:
            db.execute(
                """INSERT INTO kept_responses SELECT NULL, client, directory, list
                FROM responses JOIN transcripts USING (path) WHERE path = ?""",
                [path],
            )
            db.execute("DELETE FROM transcripts WHERE path = ?", [path])


def _copy_file(
    db: sqlite3.Connection, path: bytes, file: Known, days: dict[int, str], rules: list[Rule]
) -> None:
    before = dict(db.execute("SELECT day, list FROM responses WHERE path = ?", [path]))
    days = {day: without_forgotten(responses, rules) for day, responses in days.items()}
    db.execute(
        """INSERT INTO transcripts VALUES (?, ?, ?, ?)
        ON CONFLICT (path) DO UPDATE SET signature = excluded.signature""",
        (path, file.client, file.directory, _signature(file)),
    )
    replaced = [day for day in before if before[day] != days.get(day)]
    if lost := _of_deleted_sessions([before[day] for day in replaced], days):
        values = file.client, file.directory, msgspec.json.encode(lost).decode()
        db.execute("INSERT INTO kept_responses VALUES (NULL, ?, ?, ?)", values)
    for day in replaced:
        db.execute("DELETE FROM responses WHERE path = ? AND day = ?", (path, day))
    for day, responses in days.items():
        if responses not in (before.get(day), "[]"):
            db.execute("INSERT INTO responses VALUES (?, ?, ?)", (path, day, responses))


def _of_deleted_sessions(replaced: list[str], days: dict[int, str]) -> list[Row]:
    """A client that keeps all sessions in one file deletes them from it."""
    rows = [row for responses in replaced for row in _rows_in(responses) or ()]
    deleted = {row[SESSION] for row in rows}
    for day in sorted(days, reverse=True):
        if deleted:
            deleted -= {row[SESSION] for row in ROWS.decode(days[day])}
    return [row for row in rows if row[SESSION] in deleted]


@with_store
def _read_kept(db: sqlite3.Connection, ledger: Ledger, places: list[Place]) -> None:
    """Lists are only ever added, except by forgetting, which adds a rule."""
    query = "SELECT value, (SELECT count(*) FROM forgotten) FROM counters WHERE name = 'store'"
    edition = "{} {}".format(*db.execute(query).fetchone())
    for place in places:
        path = kept_path(place)
        known = ledger.files([path]).get(path)
        if known and known.signature != edition:
            ledger.forget(known)
            known = None
        found = db.execute(
            """SELECT number, list FROM kept_responses
            WHERE client = ? AND directory = ? AND number > ? ORDER BY number""",
            (place.client, bytes(place.directory), int(ledger.bookmark(known)) if known else 0),
        )
        while some := found.fetchmany(_LISTS_AT_ONCE):
            lists = [_rows_in(responses) for _, responses in some]
            reading = Reading(False, [], b"%d" % some[-1][0], skipped=lists.count(None))
            ledger.add(
                place, path, edition, reading, bundled(r for rows in lists for r in rows or ())
            )


def _rows_in(responses: str) -> list[Row] | None:
    try:
        return ROWS.decode(responses)
    except msgspec.DecodeError:
        return None


def _signature(file: Known) -> str:
    return f"{VERSION} {file.signature}"
