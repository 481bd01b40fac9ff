"""Tokens and cost as they stand in the public JSON."""

from sidelight.fleet.model import Spend, Tokens


def tokens_json(tokens: Tokens) -> dict[str, int]:
    return {
        "input": tokens.input,
        "output": tokens.output,
        "cache_read": tokens.cache_read,
        "cache_write": tokens.cache_write,
    }


def cost_json(spend: Spend) -> dict[str, float | None]:
    cost = spend.cost_usd
    return {
        "cost_usd": None if cost is None else round(cost, 9),  # drops the noise of summing floats
        "unpriced_tokens": spend.unpriced_tokens,
    }
