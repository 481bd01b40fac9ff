"""The usage report as public JSON, and joining another machine's to it."""

from datetime import date
from typing import Literal

import msgspec
from msgspec import Struct

from sidelight.fleet.model import Spend, Tokens
from sidelight.usage.dates import Period, week_of
from sidelight.usage.summary import Report, dearest_first, summed

VERSION = 1

Cut = Literal["day", "week", "month", "client", "session"]


class _Entry(Struct):
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost_usd: float | None
    unpriced_tokens: int
    project: str | msgspec.UnsetType = msgspec.UNSET  # a session's

    @classmethod
    def of(cls, spend: Spend, project: str | msgspec.UnsetType = msgspec.UNSET) -> "_Entry":
        tokens, cost = spend.tokens, spend.cost_usd
        rounded = None if cost is None else round(cost, 9)  # drops the noise of summing floats
        counts = tokens.input, tokens.output, tokens.cache_read, tokens.cache_write
        return cls(*counts, rounded, spend.unpriced_tokens, project)

    def spend(self) -> Spend:
        tokens = Tokens(self.input, self.output, self.cache_read, self.cache_write)
        return Spend(tokens, self.cost_usd or 0.0, self.unpriced_tokens)


class _OtherMachine(Struct):
    totals: _Entry
    days: dict[date, _Entry]
    models: dict[str, _Entry]
    projects: dict[str, _Entry]
    skipped_lines: int
    unread_files: list[str]
    clients: dict[str, _Entry] = {}  # the first release has none of these three
    sessions: dict[str, _Entry] = {}
    skipped_files: dict[str, int] = {}


def cut_by(report: Report, by: Cut) -> dict[str, Spend]:
    """A week goes by the date of its Monday."""
    days = report.days.items()
    match by:
        case "day":
            return {day.isoformat(): spend for day, spend in days}
        case "week":
            return summed((week_of(day).isoformat(), spend) for day, spend in days)
        case "month":
            return summed((day.isoformat()[:7], spend) for day, spend in days)
    return report.clients if by == "client" else report.sessions


def usage_json(report: Report, by: Cut = "day") -> dict[str, object]:
    groups = {"models": report.models, "days": cut_by(report, "day"), "projects": report.projects}
    groups |= {"clients": report.clients, f"{by}s": cut_by(report, by)}
    projects = {"sessions": report.session_projects}
    entries = {
        name: {
            key: _Entry.of(spend, projects.get(name, {}).get(key, msgspec.UNSET))
            for key, spend in group.items()
        }
        for name, group in groups.items()
    }
    return {
        "version": VERSION,
        **msgspec.to_builtins({"totals": _Entry.of(report.totals), **entries}),
        "skipped_lines": sum(report.skipped_files.values()),
        "skipped_files": report.skipped_files,
        "unread_files": list(report.unread_files),
    }


def joined_report(own: Report, machine: str, its_json: object, period: Period) -> Report | None:
    """None if that is not what `usage --json` prints for the period."""
    try:
        other = msgspec.convert(its_json, _OtherMachine)
    except msgspec.ValidationError:
        return None
    if period.last and any(day > period.last for day in other.days):
        return None  # the first release knows no --until

    def joined(ours: dict[str, Spend], theirs: dict[str, _Entry], suffix: str) -> dict[str, Spend]:
        added = [(name + suffix, entry.spend()) for name, entry in theirs.items()]
        return dearest_first([*ours.items(), *added])

    there = f"@{machine}"
    whole = {"all": other.totals} if other.days else {}
    days = [*own.days.items(), *((day, entry.spend()) for day, entry in other.days.items())]
    skipped = other.skipped_files or {"": other.skipped_lines}
    return Report(
        totals=own.totals.plus(other.totals.spend()),
        days=dict(sorted(summed(days).items())),
        models=joined(own.models, other.models, ""),
        projects=joined(own.projects, other.projects, there),
        clients=joined(own.clients, other.clients or whole, "" if other.clients else there),
        sessions=joined(own.sessions, other.sessions or whole, there),
        session_projects=own.session_projects
        | {id + there: f"{entry.project}{there}" for id, entry in other.sessions.items()},
        skipped_files=own.skipped_files | {f"{machine}:{f}": n for f, n in skipped.items() if n},
        unread_files=own.unread_files
        | {f"{machine}:{f}": "on that machine" for f in other.unread_files},
    )
