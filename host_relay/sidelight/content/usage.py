"""Each usage limit, the last seven days, and cost by model."""

from msgspec import Struct

from sidelight.content import words
from sidelight.content.parts import Screen
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import limit_tint
from sidelight.fleet.model import Limit, Spend
from sidelight.usage.summary import Week, summed, total

_MOST_MODELS = 8


class LimitGauge(Struct, kw_only=True):
    name: str  # "Claude work 5h"
    owner: str  # "Claude work"
    window: str  # "5h"
    percent: int  # 0 to 100, and 100 only when it is used up
    tint: str | None  # a state, for its colour, once it is nearly used
    resets: str  # "resets 16:00", or empty
    runs_out: str  # "runs out about 15:40", or empty if it will last
    pace: str  # both of those
    read_at: float


class DayCost(Struct):
    weekday: str  # "Mon"
    percent: int  # of the dearest day
    cost: str
    rounded: str  # "$17", for a narrow bar


class ModelCost(Struct):
    name: str
    usd: float
    cost: str


class Usage(Screen):
    limits: list[LimitGauge]
    days: list[DayCost]  # the last seven, oldest first; empty until the history has been read
    models: list[ModelCost]  # over those days, dearest first
    week: str  # their cost
    today: str


def usage(snapshot: Snapshot) -> Usage:
    week = snapshot.week
    return Usage(
        limits=limit_gauges(snapshot),
        days=day_costs(snapshot),
        models=_models(week) if week else [],
        week=words.money(total(week.days.values()) if week else None),
        today=words.money(week.today if week else None),
    )


def current_limits(snapshot: Snapshot) -> list[Limit]:
    """A reading from before its window reset says nothing of the present."""
    now = snapshot.now
    return [limit for limit in snapshot.limits if limit.resets_at is None or limit.resets_at > now]


def limit_gauges(snapshot: Snapshot) -> list[LimitGauge]:
    return [_gauge(snapshot, limit) for limit in current_limits(snapshot)]


def fullest_limits(snapshot: Snapshot) -> list[LimitGauge]:
    """By account, the one nearest to a limit first. A window that is nearly used leads them all."""
    gauges = limit_gauges(snapshot)
    fullest: dict[str, int] = {}
    for gauge in gauges:
        fullest[gauge.owner] = max(fullest.get(gauge.owner, 0), gauge.percent)
    return sorted(
        gauges, key=lambda it: (-it.percent * bool(it.tint), -fullest[it.owner], it.owner)
    )


def today_cost(snapshot: Snapshot) -> str:
    week = snapshot.week
    used = week and any(spend.tokens.total for spend in week.days.values())
    return words.money(week.today) if week and used else ""


def day_costs(snapshot: Snapshot) -> list[DayCost]:
    days = snapshot.week.days if snapshot.week else {}
    dearest = max((spend.priced_usd for spend in days.values()), default=0) or 1
    return [
        DayCost(
            words.weekday(day.weekday()),
            round(100 * spend.priced_usd / dearest),
            words.money(spend),
            _rounded(spend),
        )
        for day, spend in days.items()
    ]


def _gauge(snapshot: Snapshot, limit: Limit) -> LimitGauge:
    used, name, window = (
        limit.used_percent,
        words.limit_name(limit),
        words.window(limit.window_minutes),
    )
    resets = f"resets {snapshot.when(limit.resets_at)}" if limit.resets_at else ""
    runs_out = ""
    if limit.runs_out_at and limit.runs_out_at > snapshot.now and used < 100:
        runs_out = f"runs out about {snapshot.when(limit.runs_out_at)}"
    return LimitGauge(
        name=name,
        owner=name.removesuffix(window).strip(),
        window=window,
        percent=int(words.percent(max(0.0, used)).rstrip("%")),
        tint=limit_tint(used),
        resets=resets,
        runs_out=runs_out,
        pace=", ".join(filter(None, (runs_out, resets))),
        read_at=limit.read_at,
    )


def _rounded(spend: Spend) -> str:
    if spend.priced_usd < 0.5:
        return "?" if spend.unpriced_tokens else "<$1" if spend.priced_usd else ""
    return f"${spend.priced_usd:,.0f}{'+' * bool(spend.unpriced_tokens)}"


def _models(week: Week) -> list[ModelCost]:
    by_name = summed((words.model(id) or "unknown", spend) for id, spend in week.models.items())
    shares = sorted(by_name.items(), key=lambda share: -share[1].priced_usd)
    if len(shares) > _MOST_MODELS:
        rest = [spend for _, spend in shares[_MOST_MODELS - 1 :]]
        shares[_MOST_MODELS - 1 :] = [(f"{len(rest)} others", total(rest))]
    return [ModelCost(name, spend.priced_usd, words.money(spend)) for name, spend in shares]
