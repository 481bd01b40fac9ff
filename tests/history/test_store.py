"""What is stored stays, whatever befalls the transcripts, the disk or the process."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from sidelight.history import reading, store, sync
from sidelight.history.store import history_file
from sidelight.history.tasks import Filter, attention_first, needs_attention
from sidelight.usage import batches
from tests.support.histories import (
    install_capture,
    outputs,
    sidelight,
    tasks,
    usage,
    write_settings,
)
from tests.support.transcripts import Codex, Transcript


def sessions(home, count):
    return [Transcript(home, f"s{n}").wait(n).prompt(f"Task {n}").reply() for n in range(count)]


def drop_cache(home):
    for file in (home / "sidelight" / "cache").glob("*.db"):
        file.unlink()


def test_reading_again_changes_nothing(home):
    (chat,) = sessions(home, 1)
    first, written = tasks(), history_file().read_bytes()
    assert (tasks(), history_file().read_bytes()) == (first, written)
    chat.path.write_bytes(chat.path.read_bytes() * 2)
    drop_cache(home)
    assert tasks() == first


def test_the_file_is_private_and_holds_no_payloads(home):
    chat = Transcript(home).prompt("Title\nSECRET").run("echo SECRET", "SECRET")
    chat.edit(new="SECRET").reply("SECRET").prompt("SECRET").reply()
    assert tasks()
    assert b"SECRET" not in history_file().read_bytes()
    assert sys.platform == "win32" or history_file().stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("first_run", [usage, tasks])
def test_usage_keeps_deleted_transcripts_and_counts_restored_ones_once(home, first_run):
    chats = sessions(home, 2)
    first_run()
    saved = chats[0].path.read_bytes()
    chats[0].path.unlink()
    drop_cache(home)
    assert usage()["totals"]["cost_usd"] == 1.5
    for name in ("s0", "copy"):
        chats[0].path.with_stem(name).write_bytes(saved)
        assert usage()["totals"]["cost_usd"] == 1.5
    shutil.rmtree(home / ".claude")
    assert usage()["totals"]["cost_usd"] == 1.5


def test_usage_keeps_a_session_deleted_from_opencodes_database(home):
    install_capture(home, "opencode", "simple")
    before = usage(), tasks()
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as db:
        db.executescript("DELETE FROM part; DELETE FROM message; DELETE FROM session")
    assert (usage(), tasks()) == before


def test_a_transcript_that_is_cut_short_or_deleted_takes_no_task_with_it(home):
    chat = Transcript(home).prompt("One").reply()
    start = chat.path.read_bytes()
    chat.prompt("More").reply().wait(1000).prompt("Two").reply()
    before = tasks()
    chat.path.write_bytes(start)
    assert tasks() == before
    chat.path.unlink()
    assert tasks() == before


def test_what_is_forgotten_stays_forgotten_but_new_work_is_stored(home):
    chat = Transcript(home).prompt("Confidential").reply()
    Codex(home).turn("Posts")
    assert sidelight("history", "forget", "--project", "SHOP").output == "Forgot 1 task.\n"
    chat.prompt("Still the same task").reply()
    assert [task["title"] for task in tasks()] == ["Posts"]
    assert not any(word in history_file().read_bytes() for word in (b"Confidential", b"sam/shop"))
    chat.path.unlink()
    assert list(outputs(usage()["projects"])) == ["blog"]
    Transcript(home, "two", at=time.time()).prompt("New").reply()
    assert [task["title"] for task in tasks()] == ["Posts", "New"]


def test_forgetting_by_date_takes_kept_tokens_too(home):
    Transcript(home, "old", at=1.75e9).prompt("Old").reply()
    sessions(home, 1)
    tasks()
    shutil.rmtree(home / ".claude")
    assert usage()["totals"]["cost_usd"] == 1.5
    sidelight("history", "forget", code=2)
    sidelight("history", "forget", "--until", "2025-12")
    assert (len(tasks()), usage()["totals"]["cost_usd"]) == (1, 0.75)


def test_turned_off_it_stores_nothing(home):
    write_settings(home, "[history]\nenabled = false\n")
    (chat,) = sessions(home, 1)
    usage()
    assert "History is off" in sidelight("history").stderr
    assert not history_file().exists()
    chat.path.unlink()
    assert usage()["days"] == {}


def test_a_file_that_is_no_database_is_set_aside_and_reported(home):
    sessions(home, 2)
    before = tasks()
    history_file().write_bytes(b"not a database" * 999)
    assert tasks() == before
    (aside,) = history_file().parent.glob("*damaged*")
    assert aside.read_bytes() == b"not a database" * 999
    assert all(str(aside) in sidelight(name).stderr for name in ("history", "usage"))


def test_what_can_be_read_of_a_damaged_file_is_kept(home):
    sessions(home, 3)
    sidelight("history", "mark", "last", "good")
    before = tasks(), usage()
    shutil.rmtree(home / ".claude")
    with closing(sqlite3.connect(history_file())) as db:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'tasks_by_time'"
        (page,) = db.execute(query).fetchone()
    with history_file().open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert (tasks(), usage()) == before
    assert "set aside" in sidelight("history").stderr


def test_a_later_versions_file_is_left_alone(home):
    sessions(home, 1)
    tasks()
    with closing(sqlite3.connect(history_file())) as db:
        db.execute("PRAGMA user_version = 99")
    written = history_file().read_bytes()
    assert "later Sidelight" in sidelight("history", code=1).output
    assert usage()["totals"]["cost_usd"] == 0.75
    assert history_file().read_bytes() == written


def test_while_another_process_writes_the_stored_tasks_are_shown(home, monkeypatch):
    monkeypatch.setattr(store, "BUSY_SECONDS", 0.01)
    (chat,) = sessions(home, 1)
    tasks()
    chat.wait(1000).prompt("Two").reply()
    with closing(sqlite3.connect(history_file())) as other:
        other.execute("BEGIN IMMEDIATE")
        result = sidelight("history")
    assert "Task 0" in result.stdout and "may be out of date" in result.stderr
    assert len(tasks()) == 2


def test_an_interrupted_fill_goes_on_where_it_stopped(home, monkeypatch):
    from sidelight.history.fill import update
    from sidelight.settings.schema import Settings

    monkeypatch.setattr(batches, "BATCH_BYTES", 1)
    monkeypatch.setattr(reading, "_BATCHES_WORTH_SHARING", 99)
    sizes = [chat.path.stat().st_size for chat in sessions(home, 3)]

    def interrupt(done, size):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        update(Settings(), interrupt)
    told = []
    update(Settings(), lambda *progress: told.append(progress))
    assert (len(told), len(tasks())) == (2, 3)
    assert told[-1][0] == told[-1][1] < sum(sizes)


@pytest.mark.slow
def test_a_full_disk_loses_nothing(home):
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    sessions(home, 1)
    before, size = tasks(), history_file().stat().st_size
    for number in range(300):
        Transcript(home, f"more{number}").wait(9).prompt("x" * 200).reply()
    done = subprocess.run(
        [sys.executable, "-m", "sidelight", "history", "--json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        capture_output=True,
        text=True,
    )
    assert json.loads(done.stdout)["tasks"] == before
    assert "may be out of date" in done.stderr
    assert len(tasks()) == 301


def test_another_machines_tasks_join_in_pieces_and_only_once(home, monkeypatch):
    monkeypatch.setattr(sync, "_TASKS_AT_ONCE", 2)
    chats = sessions(home, 3)
    there = tasks()

    def at(machine):
        monkeypatch.setenv("SIDELIGHT_HOME", str(home / machine))
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / f".{'claude' * (machine != 'desk')}"))

    def pull():
        at("desk")
        cursor = sync.cursor_of("box")
        at("sidelight")
        message = json.loads(json.dumps(sync.tasks_after(cursor)))
        at("desk")
        return len(message["tasks"]), sync.merge_tasks("box", message)

    assert [pull(), pull(), pull()] == [(2, True), (1, False), (0, False)]
    assert tasks("--project", "shop@box") == [task | {"machine": "box"} for task in there]
    at("sidelight")
    chats[0].prompt("More").reply()
    tasks()
    assert pull() == (1, False)
    assert [task["turns"] for task in tasks()] == [2, 1, 1]
    with pytest.raises(ValueError, match="Not a list of tasks"):
        sync.merge_tasks("box", {"tasks": 3})


def test_recent_unmarked_trouble_comes_first(home):
    now = time.time()
    for name, days, failed in (("old", 9, True), ("bad", 3, True), ("fine", 1, False)):
        Transcript(home, name, at=now - days * 86400).prompt(name).run(
            "pytest", failed=failed
        ).reply()
    tasks()
    found = attention_first(Filter(), now, 9)
    assert [(task.title, needs_attention(task, now)) for task in found] == [
        ("bad", True), ("fine", False), ("old", False),
    ]  # fmt: skip
    assert attention_first(Filter(), now, 1, offset=1) == found[1:2]
