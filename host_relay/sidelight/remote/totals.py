"""Adding other machines' tokens and cost to this one's."""

from datetime import date

import msgspec

from sidelight.fleet.model import Spend, Tokens
from sidelight.usage.summary import Report, Week, dearest_first, summed, total


def joined_week(own: Week, others: list[Week]) -> Week:
    if not others:
        return own
    days, models = list(own.days.items()), list(own.models.items())
    for week in others:
        shared = {day: spend for day, spend in week.days.items() if day in own.days}
        days += shared.items()
        if all(day in shared or not each.tokens.total for day, each in week.days.items()):
            models += week.models.items()
        elif (rest := total(shared.values())).tokens.total:
            # A week that was read before midnight does not say which models the days left had.
            models.append(("", rest))
    return Week(summed(days), dearest_first(models))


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

    days = [(day, each.spend()) for day, each in other.days.items()]
    models = [(model, each.spend()) for model, each in other.models.items()]
    projects = [(f"{name}@{machine}", each.spend()) for name, each in other.projects.items()]
    return Report(
        totals=own.totals.plus(other.totals.spend()),
        days=dict(sorted(summed([*own.days.items(), *days]).items())),
        models=dearest_first([*own.models.items(), *models]),
        projects=dearest_first([*own.projects.items(), *projects]),
        skipped_lines=own.skipped_lines + other.skipped_lines,
        unread_files=[*own.unread_files, *(f"{machine}:{file}" for file in other.unread_files)],
    )
