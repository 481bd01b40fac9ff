import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.fleet import events as ev
from tests.support.fleets import KEY, fleet_after

HOUR = 3600


def limit_after(*readings, now=0):
    fleet = fleet_after([ev.LimitRead(KEY, at, 300, *rest) for at, *rest in readings])
    fleet.tick(now)
    (limit,) = fleet.limits
    return limit


READINGS = st.tuples(st.integers(1, 999), st.integers(0, 100), st.sampled_from([None, 5000, 9000]))


@given(st.lists(READINGS, min_size=1, unique_by=lambda reading: reading[0]))
def test_the_newest_reading_shows_in_any_order(readings):
    limit = limit_after(*readings, *readings[:1])
    assert (limit.read_at, limit.used_percent, limit.resets_at) == max(readings)


def test_a_reading_of_unknown_age_can_only_raise_the_figure():
    assert limit_after((10, 80, 9000), (20, 42, 9000, False)).used_percent == 80
    assert limit_after((10, 80, 9000), (20, 85, 9000, False)).used_percent == 85
    assert limit_after((10, 80, 9000), (20, 99, 15)).used_percent == 80


@pytest.mark.parametrize(
    ("readings", "runs_out"),
    [
        ([(2, 80)], 2.5),  # the average since the window began
        ([(2, 20)], None),
        ([(2, 20), (2.5, 60)], 3),  # the recent pace
        ([(2, 80), (2.5, 80)], None),
        ([(0.01, 5)], None),  # too early to tell
    ],
)
def test_the_pace(readings, runs_out):
    limit = limit_after(*((hours * HOUR, used, 5 * HOUR) for hours, used in readings))
    assert limit.runs_out_at == (runs_out and runs_out * HOUR)


def test_a_forecast_that_did_not_come_true_is_dropped():
    assert limit_after((2 * HOUR, 80, 5 * HOUR), now=3 * HOUR).runs_out_at is None
