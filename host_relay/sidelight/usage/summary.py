"""The recent totals that displays show."""

from datetime import date

from msgspec import Struct

from sidelight.fleet.model import Spend


class Week(Struct, frozen=True):
    days: dict[date, Spend]  # the last seven local days, oldest first
    models: dict[str, Spend]  # over those days, dearest first

    @property
    def today(self) -> Spend:
        return next(reversed(self.days.values()))
