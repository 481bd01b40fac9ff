import random
from collections import Counter

import pytest
from pytest import approx

from sidelight.history.compare import Sample, comparison
from tests.support.histories import history, sidelight
from tests.support.transcripts import Transcript

OPUS, HAIKU = "claude-opus-4-8", "claude-haiku-4-5"


def recommended(**models):
    samples = {
        name: Sample(n, wins, [cost] * n * bool(cost)) for name, (wins, n, cost) in models.items()
    }
    result = comparison(samples, Counter())
    return result.recommended, result.reason


def test_wilsons_interval_matches_the_published_example():
    assert Sample(263, 81).interval() == approx((0.2553, 0.3662), abs=1e-4)  # Newcombe, 1998


def test_who_is_recommended():
    nobody = None, "not_enough_evidence"
    assert recommended(a=(3, 3, 1), b=(0, 3, 9)) == nobody
    assert recommended(a=(99, 99, 1)) == nobody
    assert recommended(a=(9, 10, 1), b=(9, 10, 9)) == nobody
    assert recommended(a=(18, 20, 9), b=(8, 20, 1), c=(3, 3, 1)) == ("a", "best")
    assert recommended(a=(91, 100, 9), b=(90, 100, 1)) == ("b", "cheapest_as_good")
    assert recommended(a=(91, 100, 9), b=(90, 100, None)) == nobody
    assert recommended(a=(90, 100, 9), b=(90, 100, 3), c=(40, 100, 1)) == ("b", "cheapest_as_good")


@pytest.mark.parametrize("rate", [0.5, 0.9])
@pytest.mark.parametrize("sizes", [(8, 8), (10, 60), (30, 30), (150, 150)])
def test_two_equal_models_at_equal_cost_are_told_apart_in_at_most_one_run_in_twenty(rate, sizes):
    chance = random.Random(1)

    def sample(size):
        wins = sum(chance.random() < rate for _ in range(size))
        return Sample(size, wins, [chance.lognormvariate(0, 1) for _ in range(size)])

    runs = [
        comparison(dict(zip("ab", map(sample, sizes), strict=True)), Counter()) for _ in range(600)
    ]
    assert sum(run.recommended is not None for run in runs) <= 0.05 * len(runs)


def test_the_command_counts_what_it_leaves_out(home):
    for number in range(20):
        model, failed = (HAIKU, number > 3) if number % 2 else (OPUS, False)
        chat = Transcript(home, f"s{number}", model=model).prompt("Go").edit()
        chat.run("pytest", failed=failed).reply()
    Transcript(home, "unknown").prompt("Go").edit().reply()
    Transcript(home, "mixed").prompt("Go").edit().run("pytest").reply(model=HAIKU)
    broken = Transcript(home, "error").prompt("Go").edit().run("pytest")
    broken.write(type="assistant", message={"model": "<synthetic>"}, isApiErrorMessage=True)
    coding = history("compare")["categories"]["coding"]
    assert coding["recommended"] == OPUS
    assert coding["left_out"] == {"unknown_outcome": 1, "mixed_models": 1, "api_error": 1}
    assert coding["models"][HAIKU] == approx(
        {"tasks": 10, "successes": 2, "low": 0.0567, "high": 0.5098, "median_cost_usd": 0.45},
        abs=1e-4,
    )
    shown = sidelight("history", "compare").output
    assert all(part in shown for part in ("2 of 10", "succeeds most often", "People choose"))
