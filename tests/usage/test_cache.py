"""Nothing that befalls the cache changes the answer."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from sidelight.settings.schema import Settings
from sidelight.usage import cache
from sidelight.usage.report import read_week
from tests.support.histories import append, reply, usage

COMMAND = [sys.executable, "-m", "sidelight", "usage", "--json"]
TOTAL = sum(range(400))


@pytest.fixture(autouse=True)
def history(home):
    for n in range(400):
        append(home, f"s{n % 10}", reply(f"m{n}", n, f"2026-11-{n % 28 + 1:02}T12:00:00Z"))


def ledger_file(home):
    (path,) = (home / "sidelight" / "cache").glob("*.db")
    return path


def test_an_unchanged_history_writes_nothing(home):
    first, written = usage(), ledger_file(home).read_bytes()
    assert usage() == first
    assert ledger_file(home).read_bytes() == written


@pytest.mark.slow
@pytest.mark.parametrize("filler", [b"\0", b"\xff"])
def test_any_page_of_the_cache_may_be_ruined(home, filler):
    usage()
    path = ledger_file(home)
    whole = path.read_bytes()
    append(home, "s0", reply("new", 1))
    for start in range(0, len(whole), 4096):
        path.write_bytes(whole[:start] + filler * 4096 + whole[start + 4096 :])
        assert usage()["totals"]["output"] == TOTAL + 1, start


@pytest.mark.parametrize("kept", [0, 50, 10_000])
def test_a_cache_that_was_cut_short_is_made_again(home, kept):
    first, path = usage(), ledger_file(home)
    path.write_bytes(path.read_bytes()[:kept])
    assert usage() == first
    assert path.stat().st_size > 10_000


def test_a_cache_of_another_version_is_made_again(home):
    first = usage()
    with closing(sqlite3.connect(ledger_file(home))) as db:
        db.executescript("PRAGMA user_version = 99; DELETE FROM bundles; DELETE FROM days")
    assert usage() == first


def test_the_week_stays_whole_when_the_cache_is_deleted_under_it(home):
    now = time.time()
    append(home, "today", reply("today", 7, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now))))
    week = read_week(Settings(), now, None)
    shutil.rmtree(home / "sidelight" / "cache")
    assert read_week(Settings(), now, set()) == week
    assert week.today.tokens.output == 7


def test_with_nowhere_to_write_it_works_in_memory(home):
    (home / "sidelight").mkdir()
    (home / "sidelight" / "cache").write_text("a file in the way")
    assert usage()["totals"]["output"] == TOTAL
    append(home, "s0", reply("new", 1))
    assert usage()["totals"]["output"] == TOTAL + 1


def test_a_disk_that_fills_up_costs_only_the_cache():
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    full = json.loads(subprocess.check_output(COMMAND, preexec_fn=fill))
    assert full["totals"]["output"] == TOTAL
    assert usage() == full


def test_a_cache_that_another_holds_is_left_alone(home, monkeypatch):
    monkeypatch.setattr(cache, "BUSY_SECONDS", 0.01)
    first = usage()
    with closing(sqlite3.connect(ledger_file(home))) as other:
        other.execute("BEGIN IMMEDIATE")
        before = ledger_file(home).stat()
        assert usage() == first
        assert ledger_file(home).stat().st_mtime_ns == before.st_mtime_ns


def test_several_commands_at_once_agree():
    running = [subprocess.Popen(COMMAND, stdout=subprocess.PIPE) for _ in range(3)]
    reports = [json.loads(each.communicate()[0]) for each in running]
    assert [each["totals"]["output"] for each in [*reports, usage()]] == [TOTAL] * 4


def test_the_relays_cache_lets_go_of_files_as_they_age(home):
    def files_kept(now):
        read_week(Settings(), now, None)
        with closing(sqlite3.connect(ledger_file(home))) as db:
            return db.execute("SELECT count(*) FROM files").fetchone()[0]

    assert [files_kept(time.time() + days * 86400) for days in (0, 6, 9)] == [10, 10, 0]
