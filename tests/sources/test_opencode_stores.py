"""The places and forms in which OpenCode keeps sessions, and saying which cannot be read."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from sidelight.settings.schema import Settings
from sidelight.setup import hooks
from sidelight.setup.doctor.clients import check_clients
from sidelight.sources.opencode import archive, history, install
from tests.sources.test_opencode2_captures import spent
from tests.support import codex_opencode_ledger as truth
from tests.support.named_process import linux_only, running_as
from tests.support.opencode2 import sql
from tests.support.opencode_database import copy_database, player

NOW = 1798217100
EXPECTED = truth.expected("opencode", "subagents")


def as_json_files(database, storage):
    """The same records, as OpenCode laid them out before 1.2."""

    def write(record, *folders):
        path = storage.joinpath(*folders, f"{record['id']}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record))

    with closing(sqlite3.connect(database)) as db:
        query = "SELECT id, parent_id, directory, title, time_created, time_updated FROM session"
        for id, parent, directory, title, created, updated in db.execute(query):
            info = {"id": id, "parentID": parent, "directory": directory, "title": title}
            write(info | {"time": {"created": created, "updated": updated}}, "session", "global")
        for table, owner in (("message", "session_id"), ("part", "message_id")):
            for id, folder, data in db.execute(f"SELECT id, {owner}, data FROM {table}"):
                write(json.loads(data) | {"id": id}, table, folder)


def assert_counted_once(directory):
    play = player(directory).scan(NOW)
    truth.assert_matches(play, EXPECTED)
    assert spent(directory) == truth.tokens(EXPECTED["tokens_by_model"])
    assert [recording.id for recording in archive.recordings(directory)] == [play.session.id]
    assert play.fleet.warnings == []


@pytest.mark.parametrize("names", [["opencode-stable.db"], ["work.db"], ["opencode.db", "copy.db"]])
def test_every_database_in_the_directory_is_read(tmp_path, names):
    for name in names:
        copy_database("subagents", tmp_path, file=name)
    sql(tmp_path / "some-plugin.db", "CREATE TABLE notes (text)")
    assert_counted_once(tmp_path)


@pytest.mark.parametrize("absolute", [True, False])
def test_the_database_that_the_environment_names_is_read(tmp_path, monkeypatch, absolute):
    path = copy_database("subagents", tmp_path / "away", file="sessions")
    monkeypatch.setenv("OPENCODE_DB", str(path) if absolute else "away/sessions")
    assert_counted_once(tmp_path)
    assert history.file_of(tmp_path, path.with_name("sessions-wal")) == str(path)


@pytest.mark.parametrize("imported", [True, False])
def test_json_files_are_read_and_count_once_after_their_import(tmp_path, imported):
    database = copy_database("subagents", tmp_path)
    as_json_files(database, tmp_path / "storage")
    if not imported:
        database.unlink()
    assert_counted_once(tmp_path)


def test_a_database_that_appears_later_is_noticed(tmp_path):
    play = player(tmp_path).scan(NOW)
    copy_database("subagents", tmp_path, file="opencode-dev.db")
    play.wait(1)
    truth.assert_matches(play, EXPECTED)


@pytest.mark.parametrize(
    "change", ["CREATE TABLE session_v3 (id)", "ALTER TABLE session_message RENAME TO entry"]
)
def test_a_later_schema_is_named_until_it_goes(tmp_path, change):
    path = copy_database("simple", tmp_path, "opencode2")
    sql(path, change)
    play = player(tmp_path).scan(NOW)
    (warning,) = play.fleet.warnings
    assert "opencode.db" in warning
    with pytest.raises(OSError, match="tables"):
        history.read(str(path), None)
    path.unlink()
    play.wait(1)
    assert play.fleet.warnings == []


@linux_only
def test_a_session_of_this_machine_that_is_stored_elsewhere_is_named(tmp_path):
    play, elsewhere = player(tmp_path / "usual"), copy_database("simple", tmp_path, "opencode2")
    play.now = time.time()
    with running_as("opencode", elsewhere, tmp_path) as process:
        for type in ("session.created", "session.execution.succeeded"):
            play.hook({"type": type, "data": {"sessionID": "ses_1"}, "pid": process.pid})
    (warning,) = play.fleet.warnings
    assert "clients.opencode.dirs" in warning


def test_a_locked_database_is_read_once_it_is_free(tmp_path):
    path = copy_database("subagents", tmp_path)
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        play = player(tmp_path).scan(NOW)
        assert (play.sessions, play.source.diagnostics.unreadable_files) == ({}, 0)
    play.wait(1)
    truth.assert_matches(play, EXPECTED)


def test_doctor_says_that_version_2_refuses_the_first_releases_plugin(home):
    def finding():
        findings = check_clients(Settings(), None)
        return next(found for found in findings if found.check == "opencode hooks")

    data, (plugin,) = home / ".local/share/opencode", install.files([], None)
    copy_database("simple", data)
    hooks.install(["opencode"], yes=True)
    current = plugin.read_text("utf-8")
    plugin.write_text(current.splitlines()[0] + "\nexport const Sidelight = async () => ({})\n")
    assert (finding().status, "OpenCode 2" in finding().summary) == ("warn", False)
    copy_database("upgraded", data, "opencode2")
    assert "OpenCode 2 refuses" in finding().summary
    hooks.install(["opencode"], yes=True)
    assert finding().status == "ok"
