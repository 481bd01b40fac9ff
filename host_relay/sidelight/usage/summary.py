"""Totals of tokens and cost, and adding them up."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple, TypeVar

from msgspec import Struct

from sidelight.fleet.model import Spend, Tokens

K = TypeVar("K")


class Report(NamedTuple):
    totals: Spend
    days: dict[date, Spend]  # oldest first
    models: dict[str, Spend]  # this and the next three: dearest first
    projects: dict[str, Spend]
    clients: dict[str, Spend]
    sessions: dict[str, Spend]  # empty unless asked for
    session_projects: dict[str, str]
    skipped_files: dict[str, int]  # how many lines could not be understood
    unread_files: dict[str, str]  # and why


class Week(Struct, frozen=True):
    days: dict[date, Spend]  # the last seven local days, oldest first
    models: dict[str, Spend]  # over those days, dearest first

    @property
    def today(self) -> Spend:
        return next(reversed(self.days.values()))


def total(spends: Iterable[Spend]) -> Spend:
    """Several times as fast as `Spend.plus`, for the thousands of sums in a report."""
    input = output = read = written = written_1h = unpriced = 0
    cost = 0.0
    for spend in spends:
        tokens = spend.tokens
        input += tokens.input
        output += tokens.output
        read += tokens.cache_read
        written += tokens.cache_write
        written_1h += tokens.cache_write_1h
        cost += spend.priced_usd
        unpriced += spend.unpriced_tokens
    return Spend(Tokens(input, output, read, written, written_1h), cost, unpriced)


def summed(spends: Iterable[tuple[K, Spend]]) -> dict[K, Spend]:
    groups = defaultdict(list)
    for key, spend in spends:
        groups[key].append(spend)
    return {key: total(group) for key, group in groups.items()}


def dearest_first(spends: Iterable[tuple[str, Spend]]) -> dict[str, Spend]:
    sums = summed(spends).items()
    return dict(sorted(sums, key=lambda s: (-s[1].priced_usd, -s[1].tokens.total, s[0])))
