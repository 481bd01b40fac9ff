"""Pricing a day's responses, and summing them by model and session."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from msgspec import Struct, structs

from sidelight.fleet.model import Spend, Tokens
from sidelight.sources.history import (
    AT,
    BILLING,
    CACHE_READ,
    CACHE_WRITE,
    CWD,
    INPUT,
    MODEL,
    SESSION,
    Row,
)
from sidelight.usage.prices import Prices
from sidelight.usage.summary import total
from sidelight.usage.tariff import Rates, Tariff, band_index

# Only to share out a client's total: how the kinds of token usually compare in price.
_USUAL_RATES = Rates(1, 5, 0.1, 1.25, 1.25)


class Sum(Struct, array_like=True, gc=False):
    client: str
    model: str
    cwd: str
    session: str
    spend: Spend
    is_session_total: bool = False  # the client's figure for a model that we have no price for


def sums_of(client: str, rows: Iterable[Row], prices: Prices) -> Iterator[Sum]:
    groups: defaultdict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for key, run in groupby(rows, itemgetter(MODEL, CWD, SESSION)):
        groups[key] += run
    for key, group in sorted(groups.items()):
        model, ordinary, spends = key[0], [], []
        for row in group:
            if (billing := row[BILLING]) is None:
                ordinary.append(row)
                continue
            tokens = Tokens(*row[INPUT:])
            if not billing.is_session_total:
                spends.append(Spend.of(tokens, prices.cost(model, tokens, row[AT], billing)))
            elif billing.client_usd and prices.tariff(model) is None:
                yield Sum(client, *key, Spend(tokens, billing.client_usd), True)
        if ordinary:
            spends += _priced_together(ordinary, prices.tariff(model))
        if (spend := total(spends)) != Spend():
            yield Sum(client, *key, spend)


def with_session_totals_shared(days: list[list[Sum]]) -> list[list[Sum]]:
    """Where we have no price, a session's sums each take their share of the client's total."""
    stated = {(s.session, s.model): s.spend for sums in days for s in sums if s.is_session_total}
    if not stated:
        return days

    def priced(sum: Sum) -> Sum:
        whole = stated.get((sum.session, sum.model))
        if not (whole and whole.tokens.total and sum.spend.cost_usd is None):
            return sum
        share = _USUAL_RATES.cost(sum.spend.tokens) / _USUAL_RATES.cost(whole.tokens)
        return structs.replace(sum, spend=Spend(sum.spend.tokens, share * whole.priced_usd))

    return [[priced(sum) for sum in sums if not sum.is_session_total] for sums in days]


def _priced_together(rows: list[Row], tariff: Tariff | None) -> Iterator[Spend]:
    """One spend for all that have the same rates."""
    bands = {0: rows}
    if tariff and len(tariff) > 1:
        bands = defaultdict(list)
        for row in rows:
            context = row[INPUT] + row[CACHE_READ] + row[CACHE_WRITE]
            bands[band_index(tariff, context, row[AT])].append(row)
    for band, alike in bands.items():
        tokens = Tokens(*map(sum, list(zip(*alike, strict=True))[INPUT:]))
        yield Spend.of(tokens, tariff[band].rates.cost(tokens) if tariff else None)
