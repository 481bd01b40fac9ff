"""Totals of tokens and cost, and adding them up."""

from collections.abc import Iterable
from datetime import date
from functools import reduce
from typing import NamedTuple, TypeVar

from msgspec import Struct

from sidelight.fleet.model import Spend

K = TypeVar("K")


class Report(NamedTuple):
    totals: Spend
    days: dict[date, Spend]  # oldest first
    models: dict[str, Spend]  # dearest first
    projects: dict[str, Spend]  # dearest first
    skipped_lines: int
    unread_files: list[str]


class Week(Struct, frozen=True):
    days: dict[date, Spend]  # the last seven local days, oldest first
    models: dict[str, Spend]  # over those days, dearest first

    @property
    def today(self) -> Spend:
        return next(reversed(self.days.values()))


def total(spends: Iterable[Spend]) -> Spend:
    return reduce(Spend.plus, spends, Spend())


def summed(spends: Iterable[tuple[K, Spend]]) -> dict[K, Spend]:
    sums: dict[K, Spend] = {}
    for key, spend in spends:
        sums[key] = sums[key].plus(spend) if key in sums else spend
    return sums


def dearest_first(spends: Iterable[tuple[str, Spend]]) -> dict[str, Spend]:
    sums = summed(spends).items()
    return dict(sorted(sums, key=lambda s: (-s[1].priced_usd, -s[1].tokens.total, s[0])))
