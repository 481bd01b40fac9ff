"""What a model charges, which can depend on the date, the hour and the size of the request."""

from msgspec import Struct, structs

from sidelight.fleet.model import Tokens


class Rates(Struct, frozen=True, array_like=True):
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float

    def cost(self, tokens: Tokens) -> float:
        return (
            self.input * tokens.input
            + self.output * tokens.output
            + self.cache_read * tokens.cache_read
            + self.cache_write * (tokens.cache_write - tokens.cache_write_1h)
            + self.cache_write_1h * tokens.cache_write_1h
        ) / 1e6


def rates_with_defaults(
    input: float, output: float, read: float | None, write: float | None, write_1h: float | None
) -> Rates:
    """Cached tokens with no price of their own cost what other input does."""
    write = input if write is None else write
    return Rates(
        input,
        output,
        input if read is None else read,
        write,
        write if write_1h is None else write_1h,
    )


class Band(Struct, frozen=True, array_like=True):
    """Rates, and the requests that they apply to."""

    rates: Rates
    web_search: float = 0.0  # US dollars each
    above: int = -1  # tokens of context
    since: float = 0.0
    daily: tuple[int, int] | None = None  # start and length, in seconds of the UTC day


Tariff = list[Band]  # the last band that applies wins; the first always does
Tiers = dict[str, Tariff]  # by service tier
STANDARD = ""


def band_index(tariff: Tariff, context: int, at: float) -> int:
    for index in range(len(tariff) - 1, 0, -1):
        band = tariff[index]
        in_hours = band.daily is None or (at - band.daily[0]) % 86400 < band.daily[1]
        if context > band.above and at >= band.since and in_hours:
            return index
    return 0


def scaled(tariff: Tariff, factor: float) -> Tariff:
    """Surcharges apply to tokens, not to searches."""
    return [
        structs.replace(band, rates=Rates(*(factor * rate for rate in structs.astuple(band.rates))))
        for band in tariff
    ]
