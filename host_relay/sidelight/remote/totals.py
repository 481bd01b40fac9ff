"""Adding other machines' tokens and cost to this one's."""

from collections.abc import Iterable, Mapping
from datetime import date
from functools import reduce
from typing import TypeVar

import msgspec

from sidelight.fleet.model import Spend, Tokens
from sidelight.usage.report import Report
from sidelight.usage.summary import Week

K = TypeVar("K")


def joined_week(own: Week, others: list[Week]) -> Week:
    if not others:
        return own
    days, models = [own.days], [own.models]
    for week in others:
        days.append({day: spend for day, spend in week.days.items() if day in own.days})
        # A week that was read before midnight does not say which models the days left had.
        is_whole = all(day in own.days or not each.tokens.total for day, each in week.days.items())
        rest = reduce(Spend.plus, days[-1].values(), Spend())
        models.append(week.models if is_whole else {"": rest} if rest.tokens.total else {})
    return Week(_added(days), _dearest_first(_added(models)))


class _Entry(msgspec.Struct):
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost_usd: float | None
    unpriced_tokens: int

    def spend(self) -> Spend:
        tokens = Tokens(self.input, self.output, self.cache_read, self.cache_write)
        return Spend(tokens, self.cost_usd or 0.0, self.unpriced_tokens)


class _UsageJson(msgspec.Struct):
    totals: _Entry
    days: dict[date, _Entry]
    models: dict[str, _Entry]
    projects: dict[str, _Entry]
    skipped_lines: int
    unread_files: list[str]


def joined_report(own: Report, machine: str, usage_json: object) -> Report | None:
    """None if that is not what `usage --json` prints."""
    try:
        other = msgspec.convert(usage_json, _UsageJson)
    except msgspec.ValidationError:
        return None

    def spends(entries: Mapping[K, _Entry]) -> dict[K, Spend]:
        return {key: entry.spend() for key, entry in entries.items()}

    projects = {f"{name}@{machine}": spend for name, spend in spends(other.projects).items()}
    return own._replace(
        totals=own.totals.plus(other.totals.spend()),
        days=dict(sorted(_added([own.days, spends(other.days)]).items())),
        models=_dearest_first(_added([own.models, spends(other.models)])),
        projects=_dearest_first(_added([own.projects, projects])),
        skipped_lines=own.skipped_lines + other.skipped_lines,
        unread_files=[*own.unread_files, *(f"{machine}:{file}" for file in other.unread_files)],
    )


def _added(tables: Iterable[Mapping[K, Spend]]) -> dict[K, Spend]:
    total: dict[K, Spend] = {}
    for table in tables:
        for key, spend in table.items():
            total[key] = total.get(key, Spend()).plus(spend)
    return total


def _dearest_first(spends: dict[str, Spend]) -> dict[str, Spend]:
    return dict(sorted(spends.items(), key=lambda e: (-e[1].priced_usd, -e[1].tokens.total, e[0])))
