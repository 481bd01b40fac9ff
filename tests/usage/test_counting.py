"""Each response counts once, on its day, whatever happens to the files."""

import codecs
import json
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.settings.schema import Settings
from sidelight.sources.history import BLOCK_BYTES
from sidelight.usage import batches
from sidelight.usage.dates import Period
from sidelight.usage.report import read_report, read_week
from tests.support.histories import (
    OPUS,
    append,
    install_capture,
    outputs,
    reply,
    sidelight,
    usage,
    write_settings,
)

EVE, MORROW = "2026-12-20T23:59:59Z", "2026-12-21T00:00:01Z"


def test_no_history_is_zero():
    assert usage()["totals"] == dict.fromkeys(
        ("input", "output", "cache_read", "cache_write", "cost_usd", "unpriced_tokens"), 0
    )
    assert "No usage" in sidelight("usage").output


def test_a_response_over_several_reads_counts_once_on_the_day_of_its_last_line(home, zone):
    zone("UTC")
    append(home, "a", reply("m", 9, EVE, input_tokens=4), reply("m", 9, EVE, input_tokens=4))
    assert outputs(usage()["days"]) == {"2026-12-20": 9}
    append(home, "a", reply("m", 159, MORROW, input_tokens=4), reply("m", 0, MORROW))
    assert outputs(usage()["days"]) == {"2026-12-21": 159}
    assert usage()["totals"]["input"] == 4


def test_without_history_a_copy_counts_only_once_its_original_is_gone(home, zone):
    write_settings(home, "[history]\nenabled = false\n")
    zone("UTC")
    append(home, "fork", reply("m", 50, MORROW), reply("zeroed", 0, MORROW))
    assert outputs(usage()["days"]) == {"2026-12-21": 50}
    original = append(home, "original", reply("m", 50, EVE), reply("zeroed", 7, EVE))
    assert outputs(usage()["days"]) == {"2026-12-20": 57}
    original.unlink()
    assert outputs(usage()["days"]) == {"2026-12-21": 50}


@pytest.mark.parametrize("ids", ["x", "xy", "xyz"])
def test_a_replaced_file_is_read_afresh(home, ids):
    path = append(home, "a", reply("a", 1), reply("b", 1))
    assert usage()["totals"]["output"] == 2
    path.write_bytes(b"".join(reply(id, 3) for id in ids))
    os.utime(path, (1e9, 1e9))
    assert usage()["totals"]["output"] == 3 * len(ids)


def test_days_are_local_and_follow_a_change_of_zone(home, zone):
    append(home, "a", reply("a", 1, "2026-12-20T18:29:59Z"), reply("b", 2, "2026-12-20T18:30:00Z"))
    zone("UTC")
    assert outputs(usage()["days"]) == {"2026-12-20": 3}
    zone("IST-5:30")
    assert outputs(usage()["days"]) == {"2026-12-20": 1, "2026-12-21": 2}
    assert outputs(usage("--since", "2026-12-21")["models"]) == {OPUS: 2}


def test_a_day_of_25_hours_keeps_its_last_hour(home, zone):
    zone("CET-1CEST,M3.5.0,M10.5.0/3")
    times = ("24T22:00:00", "25T22:59:59", "25T23:00:00")
    append(home, "a", *(reply(at, 1, f"2026-10-{at}Z") for at in times))
    assert outputs(usage()["days"]) == {"2026-10-25": 2, "2026-10-26": 1}


def test_each_request_is_priced_by_its_own_size(home):
    sizes = {"a": 150_000, "b": 150_000, "c": 250_000}
    lines = (reply(id, 0, model="claude-sonnet-4-5", input_tokens=n) for id, n in sizes.items())
    append(home, "a", *lines)
    assert usage()["totals"]["cost_usd"] == pytest.approx(0.3 * 3 + 0.25 * 6)


def test_an_unpriced_model_is_never_free_and_takes_a_price_added_later(home):
    append(home, "a", reply("a", 1_000_000), reply("b", 500_000, model="local"))
    report = usage()
    assert report["models"]["local"]["cost_usd"] is None
    assert (report["totals"]["cost_usd"], report["totals"]["unpriced_tokens"]) == (20, 500_000)
    table = sidelight("usage").output
    assert all(part in table for part in ("$20.00+", "unpriced", "list prices", "for local."))

    write_settings(home, "[prices.local]\ninput = 1\noutput = 2\n")
    assert (usage()["totals"]["cost_usd"], usage()["totals"]["unpriced_tokens"]) == (21, 0)


def test_every_configured_directory_counts_and_a_session_stays_in_its_project(home):
    write_settings(home, '[clients.claude]\ndirs = ["~/.claude", "~/work"]\n')
    append(home, "a", reply("a", 1), reply("b", 2, cwd="/home/sam/shop/src"))
    append(home, "b", reply("c", 4, cwd="C:\\Users\\Sam\\blog"), account="work")
    append(home, "a", reply("a", 1), account="work")
    assert outputs(usage()["projects"]) == {"blog": 4, "shop": 3}


def test_bad_lines_cost_only_themselves(home):
    cut_emoji = reply("cut", 2).replace(b'"usage"', b'"content":"\\ud83d","usage"')
    long = reply("long", 4).replace(b'"usage"', b'"a":"' + b"x" * 2 * BLOCK_BYTES + b'","usage"')
    append(
        home,
        "a",
        codecs.BOM_UTF8 + reply("first", 1).replace(b"\n", b"\r\n"),
        b"\r\n",
        *(cut_emoji, long, reply("latin", 8).replace(b"shop", b"sh\xf6p")),
        *(b"{half\n", b"[" * 100_000 + b"\n", reply("minus", -5), b"x" * 20_000_000 + b"\n"),
        reply("made-up", 99, model="<synthetic>"),
        reply("last", 16),
        reply("unfinished", 32)[:-9],
    )
    assert (usage()["totals"]["output"], usage()["skipped_lines"]) == (31, 4)


def test_names_reach_the_terminal_as_text(home):
    append(home, "a", reply("a", 1, model="\x1b[2Jm\nodel", cwd="/\x1b]0;title\x07修复"))
    table = sidelight("usage", color=True).output
    assert "m odel" in table and "修复" in table
    assert "\x1b[2J" not in table and "\x1b]" not in table


def test_any_real_date_is_taken(home):
    append(home, "a", reply("a", 1))
    totals = [
        usage("--since", d)["totals"]["output"] for d in ("0001-01-01", "20261201", "9999-12-31")
    ]
    assert totals == [1, 1, 0]


@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.sampled_from("mno"), st.integers(1, 9)), max_size=8
    ),
    st.lists(st.integers(1, 300), max_size=5),
)
def test_appends_cut_anywhere_end_in_the_same_totals(home, lines, cuts):
    shutil.rmtree(home / ".claude", ignore_errors=True)
    assert read_report(Settings(), Period()).totals.tokens.total == 0
    for name in "ab":
        data = b"".join(
            reply(id, n, f"2026-12-1{n}T12:00:00Z") for file, id, n in lines if file == name
        )
        for cut in [*cuts, len(data)]:
            append(home, name, data[:cut])
            data = data[cut:]
            report = read_report(Settings(), Period())
    fullest = {id: n for _, id, n in sorted(lines, key=lambda line: line[2])}
    assert report.totals.tokens.output == sum(fullest.values())


def test_a_long_read_shared_between_processes_gives_the_same(home, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 1)
    for number in range(40):
        append(home, f"s{number}", reply(f"m{number}", number), reply("copied", 1000))
    assert usage()["totals"]["output"] == sum(range(40)) + 1000


def test_the_week_reads_only_what_changed_and_rolls_over_at_midnight(home, zone):
    zone("UTC")
    now = datetime.fromisoformat("2026-12-20T23:00Z").timestamp()
    told = append(
        home, "a", reply("old", 1, "2026-12-13T23:00Z"), reply("b", 2, "2026-12-14T01:00Z")
    )
    os.utime(told, (now, now))

    def week(now, changed):
        return [day.tokens.output for day in read_week(Settings(), now, changed).days.values()]

    assert week(now, set()) == [2, 0, 0, 0, 0, 0, 0]  # the first call looks at everything
    append(home, "a", reply("c", 4))
    os.utime(append(home, "untold", reply("d", 8)), (now, now))
    assert week(now, {told, told.parent, home / "elsewhere.jsonl"}) == [2, 0, 0, 0, 0, 0, 4]
    assert week(now, None) == [2, 0, 0, 0, 0, 0, 12]
    assert week(now + 3600, set()) == [0, 0, 0, 0, 0, 12, 0]
    told.unlink()
    assert week(now, {told}) == [0, 0, 0, 0, 0, 0, 8]
    assert next(iter(read_week(Settings(), now, set()).days)) == date(2026, 12, 14)


def test_old_files_that_since_left_unread_count_in_the_whole(home):
    os.utime(append(home, "old", reply("a", 5, "2020-01-01T12:00Z")), (1.6e9, 1.6e9))
    assert usage("--since", "2026-01-01")["models"] == {}
    assert usage()["totals"]["output"] == 5


def test_a_codex_rollout_read_in_pieces_and_then_archived_counts_the_same(home):
    install_capture(home, "codex", "resume")
    whole = usage()
    for path in sorted((home / ".codex").glob("sessions/*/*/*/*.jsonl")):
        data = path.read_bytes()
        for tenth in range(11):
            path.write_bytes(data[: len(data) * tenth // 10])
            usage()
    assert usage() == whole
    (home / ".codex" / "sessions").rename(home / ".codex" / "archived_sessions")
    assert usage() == whole


def test_opencode_rows_that_are_added_changed_and_deleted(home):
    install_capture(home, "opencode", "simple")
    before = usage()["totals"]["output"]

    def data(output):
        created = {"created": 1.9e12}
        return json.dumps({"role": "assistant", "time": created, "tokens": {"output": output}})

    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as db:
        (session,) = db.execute("SELECT id FROM session").fetchone()
        with db:
            rows = [(f"new{n}", session, 1.9e12, 1.9e12, data(1)) for n in range(6000)]
            db.executemany("INSERT INTO message VALUES (?, ?, ?, ?, ?)", rows)
        assert usage()["totals"]["output"] == before + 6000
        with db:
            db.execute("UPDATE message SET data = ? WHERE id = 'new1'", [data(11)])
        assert usage()["totals"]["output"] == before + 6010
        with db:
            db.execute("DELETE FROM message WHERE id LIKE 'new%'")
        assert usage()["totals"]["output"] == before


def test_a_file_that_cannot_be_read_is_named_and_the_rest_count(home):
    append(home, "a", reply("a", 1))
    database = home / ".local" / "share" / "opencode" / "opencode.db"
    database.parent.mkdir(parents=True)
    database.write_bytes(b"not a database" * 100)
    assert (usage()["totals"]["output"], usage()["unread_files"]) == (1, [str(database)])
    assert "opencode.db" in sidelight("usage").stderr
