from tests.firmware.test_gestures import ALLOW, Hand


def test_two_taps_either_side_of_a_stall_are_no_hold():
    hand = Hand()
    hand.keep(100, ALLOW)
    hand.now += 1200  # as while the board writes to flash, or waits on its radio
    assert hand.press(100, ALLOW) == []


def test_a_finger_that_stays_through_a_stall_still_allows():
    hand = Hand()
    hand.keep(100, ALLOW)
    hand.now += 1200
    assert hand.press(800, ALLOW) == ["!allow"]
