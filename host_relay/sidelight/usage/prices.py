"""List prices: the user's own, then genai-prices, then ours, then the client's own figure."""

from collections.abc import Mapping

import msgspec

from sidelight.fleet.model import Billing, Tokens
from sidelight.settings.schema import ModelPrice
from sidelight.usage.catalogue import MAKERS, Catalogue, edition
from sidelight.usage.model_names import ModelName, parse_model
from sidelight.usage.tariff import (
    STANDARD,
    Band,
    Rates,
    Tariff,
    Tiers,
    band_index,
    rates_with_defaults,
    scaled,
)

# What Claude Code 2.1.358 charges where genai-prices 0.4 lists nothing.
_WEB_SEARCH = 0.01
_OUR_RATES = {
    "claude-opus-5-6": Rates(4, 20, 0.2, 5, 8),
    "claude-sonnet-5-6": Rates(2, 10, 0.1, 2.5, 4),
}
_FAST_FACTORS = {"claude-opus-5-6": 2, "claude-opus-4-7": 6, "claude-opus-4-6": 6}
_REGIONAL_FACTOR = 1.1

_FREE = [Band(Rates(0, 0, 0, 0, 0))]
_PLAIN = Billing()
_MOST_REMEMBERED = 1000

CATALOGUE = Catalogue()


class Prices:
    def __init__(self, overrides: Mapping[str, ModelPrice]) -> None:
        self._exact = {
            name.strip().lower(): rates_with_defaults(
                price.input, price.output, price.cache_read, price.cache_write, price.cache_write_1h
            )
            for name, price in overrides.items()
        }
        self._overrides = {
            parse_model(name).keys[0]: rates
            for name, rates in self._exact.items()
            if not parse_model(name).sellers
        }
        self._tariffs: dict[tuple[str, str, str, bool], Tariff | None] = {}

    def cost(
        self, model: str, tokens: Tokens, at: float, billing: Billing | None = None
    ) -> float | None:
        """US dollars for one response. None if neither we nor its client can price it."""
        billing = billing or _PLAIN
        tariff = self.tariff(model, billing)
        if tariff is None:
            return billing.client_usd or None  # clients write 0 for a price they do not know
        charged = tokens.plus(billing.side_tokens) if billing.side_tokens else tokens
        band = tariff[band_index(tariff, billing.context or charged.total - charged.output, at)]
        return band.rates.cost(charged) + band.web_search * billing.web_searches

    def tariff(self, model: str, billing: Billing = _PLAIN) -> Tariff | None:
        key = model, billing.provider, billing.tier, billing.regional
        if key not in self._tariffs:
            if len(self._tariffs) >= _MOST_REMEMBERED:
                self._tariffs.clear()
            self._tariffs[key] = self._look_up(model, billing)
        return self._tariffs[key]

    def signature(self) -> bytes:
        """Changes whenever a price may have."""
        return msgspec.msgpack.encode((edition(), _OUR_RATES, _FAST_FACTORS, self._exact))

    def _look_up(self, model: str, billing: Billing) -> Tariff | None:
        name = parse_model(model, billing.provider)
        spellings = (f"{billing.provider}/{model}".lower(), model.strip().lower())
        own = [self._exact[text] for text in spellings if text in self._exact]
        own += [self._overrides[key] for key in name.keys if key in self._overrides]
        if own:
            return [Band(own[0], _WEB_SEARCH)]
        if name.is_free:
            return _FREE
        if name.is_local:
            return None
        sold = CATALOGUE.find(name.sellers, name.keys)
        made = _makers_tiers(name)
        if not (tiers := sold or made):
            return None
        tariff = tiers.get(billing.tier) or scaled(
            tiers[STANDARD], _factor(name, billing.tier, made)
        )
        # Bedrock's own list has the regional surcharge in it.
        surcharge = (not sold) if name.is_regional else billing.regional
        return scaled(tariff, _REGIONAL_FACTOR) if surcharge else tariff


def _makers_tiers(name: ModelName) -> Tiers | None:
    ours = ({STANDARD: [Band(_OUR_RATES[k], _WEB_SEARCH)]} for k in name.keys if k in _OUR_RATES)
    return next(ours, None) or CATALOGUE.find([MAKERS], name.keys)


def _factor(name: ModelName, tier: str, made: Tiers | None) -> float:
    """For a tier that the seller does not list: what it multiplies the maker's price by."""
    if made and tier in made and (standard := made[STANDARD][-1].rates.output):
        return made[tier][-1].rates.output / standard
    return _FAST_FACTORS.get(name.keys[-1], 1) if tier == "fast" else 1
