from datetime import date

import pytest

from sidelight.usage.dates import parse_period
from tests.support.histories import append, outputs, reply, sidelight, usage
from tests.support.transcripts import Codex

THURSDAY = date(2026, 3, 5)


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("today", "2026-03-05", None),
        (" Yesterday ", "2026-03-04", None),
        ("MONDAY", "2026-03-02", None),
        ("thu", "2026-03-05", None),
        ("last thursday", "2026-02-26", None),
        ("fri", "2026-02-27", None),
        ("7d", "2026-02-26", None),
        ("2 weeks ago", "2026-02-19", None),
        ("3mo", "2025-12-05", None),
        ("last week", "2026-02-23", "2026-03-01"),
        ("this month", "2026-03-01", "2026-03-31"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("2025", "2025-01-01", "2025-12-31"),
        ("2025-12", "2025-12-01", "2025-12-31"),
        ("november", "2025-11-01", "2025-11-30"),
        ("feb 2024", "2024-02-01", "2024-02-29"),
        ("2026/1/2", "2026-01-02", None),
        ("20260102", "2026-01-02", None),
        ("2026-01-02T09:30", "2026-01-02", None),
        ("Jan 2nd, 2026", "2026-01-02", None),
        ("2-Jan-2026", "2026-01-02", None),
        ("25 dec", "2025-12-25", None),
        ("2026-W02", "2026-01-05", "2026-01-11"),
    ],
)
def test_dates_as_people_type_them(typed, first, last):
    assert tuple(map(str, parse_period(typed, typed, THURSDAY))) == (first, last or first)


@pytest.mark.parametrize("text", ["soon", "2026-13", "2026-02-30", "01/02/2026", "", "99999y"])
def test_a_bad_date_is_refused(text):
    assert "not a date like 2026-12-25" in sidelight("usage", "--since", text, code=2).output


def test_minutes_are_not_taken_for_months():
    assert "for months, write 3mo" in sidelight("usage", "--since", "30m", code=2).output


def test_a_period_that_ends_before_it_starts_is_refused():
    refusal = sidelight("usage", "--since", "2026-12", "--until", "2026-11", code=2).output
    assert "after it ends on 2026-11-30" in refusal


def test_cuts_by_week_month_client_and_session(home, zone):
    zone("UTC")
    append(home, "a", reply("a", 1, "2026-11-29T12:00Z"), reply("b", 2, "2026-11-30T23:59Z"))
    append(home, "b", reply("c", 4, "2026-12-01T00:00Z"))
    append(home, "b/subagents/agent-x", reply("d", 8, "2026-12-01T00:00Z"))
    Codex(home, at=1.7e9).turn("Go")

    def cut(by, *more):
        return outputs(usage("--by", by, "--since", "2026", *more)[f"{by}s"])

    assert cut("week") == {"2026-11-23": 1, "2026-11-30": 14}
    assert cut("month") == {"2026-11": 3, "2026-12": 12}
    assert cut("session") == {"b": 12, "a": 3}
    assert cut("session", "--until", "2026-11") == {"a": 3}
    assert outputs(usage("--by", "client")["clients"]) == {"codex": 10_000, "claude": 15}
    table = sidelight("usage", "--by", "session").output
    assert "shop b" in table and "█" in table
