import pytest

from sidelight.frontends.board.screens import SCREENS
from tests.support.simulated import simulated
from tests.support.tour import Buttons, Finger, tour


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize(("board_id", "hand"), [("cyd", Finger), ("t-display", Buttons)])
def test_every_screen_of_a_crowded_fleet_is_reached_in_a_small_heap(micropython, board_id, hand):
    with simulated(board_id, micropython, scene="crowd", heap_kb=144, speed=2) as board:
        stops = tour(board, hand)
        assert not board.serial.dropped
    assert {stop.screen for stop in stops} == set(SCREENS) - {"actions"}
    assert len({stop.picture.tobytes() for stop in stops[:-1]}) == len(stops) - 1
