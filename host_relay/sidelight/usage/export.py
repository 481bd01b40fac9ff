"""Write the prices bundled with genai-prices to standard output. The only code that imports it."""

import gc
import os
import sys
from datetime import UTC, date, datetime, time
from importlib.util import find_spec, module_from_spec
from typing import Any

import msgspec

from sidelight.usage.catalogue import Maker, Rule, pack
from sidelight.usage.tariff import Band, Tariff, rates_with_defaults

_KINDS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")


def makers() -> list[Maker]:
    from genai_prices.data import providers

    by_id = {provider.id: provider for provider in providers}
    found = []
    for provider in providers:
        if provider.model_match:  # the others resell, and cannot be told from a model's name
            sellers = [provider, *(by_id[id] for id in provider.fallback_model_providers or ())]
            models = [(_rule(m.match), _tariff(m.prices)) for each in sellers for m in each.models]
            encoded = msgspec.Raw(msgspec.msgpack.encode(models))
            found.append(Maker(_rule(provider.model_match), encoded))
    return found


def _rule(clause: object) -> Rule:
    ((kind, value),) = vars(clause).items()
    if isinstance(value, str):
        return Rule(kind, value if kind == "regex" else value.lower())
    return Rule(kind, parts=tuple(map(_rule, value)))


def _tariff(prices: Any) -> Tariff:
    """Empty for a model that is not sold by the token."""
    periods = [(p.constraint, p.prices) for p in prices] if isinstance(prices, list) else None
    tariff = []
    for constraint, price in periods or [(None, prices)]:
        listed = [vars(price).get(f"{kind}_mtok") for kind in _KINDS]
        if listed[0] is None and listed[1] is None:
            return []
        steps = {tier.start for each in listed for tier in getattr(each, "tiers", ())}
        for above in (-1, *sorted(steps)):
            input, output, read, write, write_1h = (_rate(each, above) for each in listed)
            rates = rates_with_defaults(input or 0.0, output or 0.0, read, write, write_1h)
            tariff.append(Band(rates, above, *_when(constraint)))
    return tariff


def _rate(price: Any, above: int) -> float | None:
    if not hasattr(price, "tiers"):
        return None if price is None else float(price)
    return float([price.base, *(tier.price for tier in price.tiers if tier.start <= above)][-1])


def _when(constraint: Any) -> tuple[float, tuple[int, int] | None]:
    if constraint is None:
        return 0.0, None
    if hasattr(constraint, "start_date"):
        return datetime.combine(constraint.start_date, time.min, UTC).timestamp(), None
    start, end = (
        int(datetime.combine(date(2000, 1, 1), each, each.tzinfo or UTC).timestamp())
        for each in (constraint.start_time, constraint.end_time)
    )
    return 0.0, (start % 86400, (end - start) % 86400)


if __name__ == "__main__":
    gc.disable()  # the import makes many objects and no garbage
    if spec := find_spec("genai_prices"):  # its front page would load an HTTP client
        sys.modules[spec.name] = module_from_spec(spec)
    sys.stdout.buffer.write(pack(makers()))
    sys.stdout.flush()
    os._exit(0)  # freeing them takes a fifth of the time
