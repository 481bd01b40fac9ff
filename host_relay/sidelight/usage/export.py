"""Write genai-prices' bundled list to standard output as lookup tables. Run as a child process."""

import gc
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal

from genai_prices import types
from genai_prices.data_snapshot import get_snapshot

from sidelight.usage.catalogue import MAKERS, PriceList, pack
from sidelight.usage.model_names import BEDROCK, BEDROCK_REGIONAL, parse_model
from sidelight.usage.tariff import STANDARD, Band, Tariff, Tiers, rates_with_defaults

_KINDS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
_TIER_FIELDS = ("speed", "service_tier", "processing")

Constraint = types.StartDateConstraint | types.TimeOfDateConstraint | None


def price_lists() -> dict[str, PriceList]:
    """By seller. A model is listed under every name that genai-prices spells out for it."""
    lists: defaultdict[str, PriceList] = defaultdict(dict)
    for provider in get_snapshot().providers:
        for model in provider.models:
            if not (tiers := _tiers(model)):
                continue
            seller = provider.id
            if seller == BEDROCK and not model.id.startswith("global."):
                seller = BEDROCK_REGIONAL
            for name in dict.fromkeys(map(str.lower, (model.id, *_names_in(model.match)))):
                parsed = parse_model(name)
                lists[seller].setdefault(parsed.keys[0], tiers)
                makes_it = provider.model_match and provider.model_match.is_match(name)
                if makes_it and not parsed.sellers:
                    lists[MAKERS].setdefault(parsed.keys[0], tiers)
    return lists


def _names_in(clause: object) -> Iterator[str]:
    match clause:
        case types.ClauseEquals(name) | types.ClauseStartsWith(name) | types.ClauseContains(name):
            yield name
        case types.ClauseOr(parts) | types.ClauseAnd(parts):
            for part in parts:
                yield from _names_in(part)


def _tiers(model: types.ModelInfo) -> Tiers:
    """Empty for a model that is not sold by the token."""
    periods: list[tuple[Constraint, types.ModelPrice]]
    if isinstance(model.prices, list):
        periods = [(period.constraint, period.prices) for period in model.prices]
    else:
        periods = [(None, model.prices)]
    if any(vars(price).get("input_mtok") is None for _, price in periods):
        return {}
    tiers = {STANDARD: [band for when, price in periods for band in _bands(price, when)]}
    variants = defaultdict(list)
    for variant in model.price_variants or ():
        for field in _TIER_FIELDS:
            if field in variant.when:
                variants[field, variant.when[field]].append(variant.constraint)
    for (field, tier), constraints in variants.items():
        # A tier's first listed price also serves for earlier days: the standard one never would.
        first = min(map(_start, constraints))
        changes = [*constraints, *(when for when, _ in periods)]
        starts = sorted({max(first, _start(when)) for when in changes})
        tiers[tier] = [
            band
            for start in starts
            for band in _bands(
                model.get_prices(datetime.combine(start, time.min, UTC), {field: tier}),
                None if start == first else types.StartDateConstraint(start),
            )
        ]
    return tiers


def _start(constraint: Constraint) -> date:
    if isinstance(constraint, types.StartDateConstraint):
        return constraint.start_date
    return date(1970, 1, 1)


def _bands(price: types.ModelPrice, constraint: Constraint) -> Tariff:
    listed = [vars(price).get(f"{kind}_mtok") for kind in _KINDS]
    search = (_rate(vars(price).get("web_searches_kcount"), 0) or 0.0) / 1000
    sizes = {t.start for rate in listed if isinstance(rate, types.TieredPrices) for t in rate.tiers}
    bands = []
    for above in (-1, *sorted(sizes)):
        input, output, read, write, write_1h = (_rate(rate, above) for rate in listed)
        rates = rates_with_defaults(input or 0.0, output or 0.0, read, write, write_1h)
        bands.append(Band(rates, search, above, *_when(constraint)))
    return bands


def _rate(price: Decimal | types.TieredPrices | None, above: int) -> float | None:
    if not isinstance(price, types.TieredPrices):
        return None if price is None else float(price)
    return float([price.base, *(tier.price for tier in price.tiers if tier.start <= above)][-1])


def _when(constraint: Constraint) -> tuple[float, tuple[int, int] | None]:
    if constraint is None:
        return 0.0, None
    if not isinstance(constraint, types.TimeOfDateConstraint):
        return datetime.combine(_start(constraint), time.min, UTC).timestamp(), None
    start, end = (
        int(datetime.combine(date(2000, 1, 1), hour, hour.tzinfo or UTC).timestamp())
        for hour in (constraint.start_time, constraint.end_time)
    )
    return 0.0, (start % 86400, (end - start) % 86400)


if __name__ == "__main__":
    gc.disable()  # loading the list makes many objects and no garbage
    sys.stdout.buffer.write(pack(price_lists()))
    gc.freeze()  # or the exit would walk them all
