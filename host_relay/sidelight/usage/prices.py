"""List prices: the user's overrides, then our own for models it lacks, then genai-prices."""

import re
import time
from collections.abc import Mapping

import msgspec

from sidelight.fleet.model import Tokens
from sidelight.settings.schema import ModelPrice
from sidelight.usage.catalogue import Catalogue, edition
from sidelight.usage.tariff import Band, Rates, Tariff, band_index, rates_with_defaults

# What Claude Code 2.1.358 charges for models that genai-prices 0.4 does not list.
_OURS = {
    "claude-opus-5-6": Rates(4, 20, 0.2, 5, 8),
    "claude-sonnet-5-6": Rates(2, 10, 0.1, 2.5, 4),
}
_MOST_REMEMBERED = 1000

CATALOGUE = Catalogue()


class Prices:
    def __init__(self, overrides: Mapping[str, ModelPrice]) -> None:
        self._overrides = {
            name.strip().lower(): rates_with_defaults(
                each.input, each.output, each.cache_read, each.cache_write, each.cache_write_1h
            )
            for name, each in overrides.items()
        }
        self._tariffs: dict[str, Tariff | None] = {}

    def cost(self, model: str, tokens: Tokens, at: float | None = None) -> float | None:
        """US dollars for one response, now or at that time. None if the model is unpriced."""
        tariff = self.tariff(model)
        if tariff is None:
            return None
        band = band_index(tariff, tokens.total - tokens.output, time.time() if at is None else at)
        return tariff[band].rates.cost(tokens)

    def tariff(self, model: str) -> Tariff | None:
        if model not in self._tariffs:
            if len(self._tariffs) >= _MOST_REMEMBERED:
                self._tariffs.clear()
            self._tariffs[model] = self._look_up(model)
        return self._tariffs[model]

    def signature(self) -> bytes:
        """Changes whenever a price may have."""
        return msgspec.msgpack.encode((edition(), _OURS, self._overrides))

    def _look_up(self, model: str) -> Tariff | None:
        recorded, bare, undated = _spellings(model)
        for table in (self._overrides, _OURS):
            for name in (recorded, bare, undated):
                if name in table:
                    return [Band(table[name])]
        return CATALOGUE.find(bare)  # a dated snapshot can have a price of its own


def _spellings(model: str) -> tuple[str, str, str]:
    """As recorded, then without a provider's wrapping or a window's size, then without a date."""
    recorded = model.strip().lower()[:200]
    bare = re.sub(r"^.*(/|anthropic\.)|(-v\d+:\d+)?(\[\w+\])?$", "", recorded).replace("@", "-")
    if bare.startswith("claude-"):
        bare = bare.replace(".", "-")
    return recorded, bare, re.sub(r"-20\d{6}$", "", bare)
