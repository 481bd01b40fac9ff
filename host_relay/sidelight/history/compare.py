"""Models side by side within each category, and a recommendation only where evidence allows."""

import sqlite3
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from math import hypot, sqrt
from statistics import median

from msgspec import Struct, field

from sidelight.history.model import Category, Comparison, LeftOut, ModelScore, success
from sidelight.history.store import with_store
from sidelight.history.tasks import Filter

FEWEST_TASKS = 8

_Z_INTERVAL = 1.96  # 95%, two-sided
_Z_DIFFERENT = 2.33  # 99%, one-sided: two equal models differ by luck in about 2% of histories
_Z_AS_GOOD = 1.645  # 95%, one-sided
_AS_GOOD_WITHIN = 0.10
_CHEAPER_BY = 0.10


class Sample(Struct):
    """One model's tasks that have an outcome."""

    tasks: int = 0
    successes: int = 0
    costs: list[float] = field(default_factory=list)  # of those that are fully priced

    @property
    def rate(self) -> float:
        return self.successes / self.tasks

    @property
    def median_cost(self) -> float | None:
        return median(self.costs) if self.costs else None

    def interval(self, z: float = _Z_INTERVAL) -> tuple[float, float]:
        """Wilson's score interval for the rate of success."""
        rate, spread = self.rate, z * z / self.tasks
        centre = (rate + spread / 2) / (1 + spread)
        half = sqrt(spread * (rate * (1 - rate) + spread / 4)) / (1 + spread)
        return max(0.0, centre - half), min(1.0, centre + half)


@with_store
def compare_models(db: sqlite3.Connection, wanted: Filter) -> dict[Category, Comparison]:
    """The category with most tasks first."""
    where, values = wanted.as_sql()
    query = f"""SELECT category, models, api_errors > 0, mark, tests, commits != '', count(*),
            group_concat(CASE WHEN NOT unpriced_tokens THEN CAST(priced_usd * 1e9 AS INTEGER) END)
        FROM tasks LEFT JOIN marks ON task = id WHERE {where} GROUP BY 1, 2, 3, 4, 5, 6"""
    samples: defaultdict[Category, defaultdict[str, Sample]] = defaultdict(
        lambda: defaultdict(Sample)
    )
    left_out: defaultdict[Category, Counter[LeftOut]] = defaultdict(Counter)
    sizes: Counter[Category] = Counter()
    for category, model, erred, mark, tests, committed, count, costs in db.execute(query, values):
        sizes[category] += count
        succeeded = success(mark, tests, committed)
        if erred:
            left_out[category]["api_error"] += count
        elif "\n" in model:
            left_out[category]["mixed_models"] += count
        elif succeeded is None or not model:
            left_out[category]["unknown_outcome"] += count
        else:
            sample = samples[category][model]
            sample.tasks += count
            sample.successes += count * succeeded
            sample.costs += [int(cost) / 1e9 for cost in costs.split(",")] if costs else []
    return {name: comparison(samples[name], left_out[name]) for name, _ in sizes.most_common()}


def comparison(samples: dict[str, Sample], left_out: Counter[LeftOut]) -> Comparison:
    """A model is recommended if it beats every other, or is about as good and cheaper."""
    enough = {name: sample for name, sample in samples.items() if sample.tasks >= FEWEST_TASKS}
    rivals = {name: [s for other, s in enough.items() if other != name] for name in enough}
    winners = [
        name
        for name, ours in enough.items()
        if rivals[name]
        and all(_is_better(ours, r) or _is_better_value(ours, r) for r in rivals[name])
    ]
    chosen = min(winners, key=lambda name: _cost_or_most(enough[name]), default=None)
    scores = {
        name: ModelScore(sample.tasks, sample.successes, *sample.interval(), sample.median_cost)
        for name, sample in sorted(samples.items(), key=lambda item: (-item[1].rate, item[0]))
    }
    if chosen is None:
        return Comparison(None, "not_enough_evidence", scores, dict(left_out))
    is_best = all(_is_better(enough[chosen], rival) for rival in rivals[chosen])
    return Comparison(chosen, "best" if is_best else "cheapest_as_good", scores, dict(left_out))


def _is_better(ours: Sample, theirs: Sample) -> bool:
    return _least_lead(ours, theirs, _Z_DIFFERENT) > 0


def _is_better_value(ours: Sample, theirs: Sample) -> bool:
    return _least_lead(ours, theirs, _Z_AS_GOOD) > -_AS_GOOD_WITHIN and _is_cheaper(ours, theirs)


def _least_lead(ours: Sample, theirs: Sample, z: float) -> float:
    """The lower end of Newcombe's interval for the difference between two rates."""
    doubt = hypot(ours.rate - ours.interval(z)[0], theirs.interval(z)[1] - theirs.rate)
    return ours.rate - theirs.rate - doubt


def _is_cheaper(ours: Sample, theirs: Sample) -> bool:
    """By a margin that matters, and by Mann and Whitney's test. An unknown price never is."""
    m, n = len(ours.costs), len(theirs.costs)
    if min(m, n) < FEWEST_TASKS or median(ours.costs) > (1 - _CHEAPER_BY) * median(theirs.costs):
        return False
    ordered = sorted(ours.costs)
    wins = (
        sum(bisect_left(ordered, cost) + bisect_right(ordered, cost) for cost in theirs.costs) / 2
    )
    return wins - m * n / 2 > _Z_DIFFERENT * sqrt(m * n * (m + n + 1) / 12)


def _cost_or_most(sample: Sample) -> float:
    return float("inf") if sample.median_cost is None else sample.median_cost
