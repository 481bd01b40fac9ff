from hypothesis import given
from hypothesis import strategies as st

from sidelight_fw.gestures import BACK, HOLD_MS, MOVED, NEXT, SELECT, Gestures

TARGETS = [(0, 0, 50, 50, "back"), (0, 100, 100, 50, "?deny"), (200, 100, 100, 50, "!allow")]
DENY, ALLOW = (50, 120), (250, 120)


class Hand:
    def __init__(self, buttons=2, settle=1000, long_actions=()):
        self.gestures = Gestures(buttons, is_epaper=False)
        self.now = 10_000
        self.ready = True
        self.actions = []
        self.gestures.set_targets(TARGETS, long_actions)
        self.gestures.painted(True, self.now)
        self.keep(settle)

    def keep(self, milliseconds, point=None, buttons=0):
        for _ in range(milliseconds // 20):
            self.now += 20
            if gesture := self.gestures.update(point, buttons, self.ready, self.now):
                self.actions.append(gesture[1] if gesture[0] == "act" else gesture)

    def press(self, milliseconds, point=None, buttons=0, rest=500):
        self.keep(milliseconds, point, buttons)
        self.keep(rest)
        return self.actions


def test_deny_is_a_tap_and_allow_is_a_hold_with_progress():
    hand = Hand()
    assert hand.press(100, ALLOW) == []
    hand.keep(520, ALLOW)
    assert (hand.gestures.pressed, hand.gestures.hold) == ("!allow", 50)
    assert hand.press(600, ALLOW) == ["!allow"]
    assert hand.press(100, DENY) == ["!allow", "?deny"]


def test_a_stuck_panel_never_allows_and_is_distrusted_afterwards():
    hand = Hand()
    assert hand.press(8000, ALLOW) == []
    assert hand.press(1200, ALLOW, rest=3000) == []
    assert hand.press(1200, ALLOW) == ["!allow"]


def test_sliding_on_or_off_is_no_hold():
    hand = Hand()
    hand.keep(100, (150, 120))
    assert hand.press(1500, ALLOW) == []
    hand.keep(1200, ALLOW)
    assert hand.press(100, (150, 120)) == []


@given(st.lists(st.tuples(st.integers(20, HOLD_MS - 40), st.integers(60, 900)), max_size=20))
def test_bursts_of_phantom_touches_never_add_up(touches):
    hand = Hand()
    for length, gap in touches:
        assert hand.press(length, ALLOW, rest=gap) == []


def test_a_hold_straight_after_a_phantom_is_not_trusted():
    hand = Hand()
    hand.press(40, (120, 20), rest=100)
    assert hand.press(1200, ALLOW) == []


def test_answers_are_ignored_just_after_the_view_changes_and_across_a_change():
    hand = Hand(settle=200)
    assert hand.press(100, DENY) == []
    hand.keep(900, ALLOW)
    hand.gestures.painted(True, hand.now)
    assert hand.press(1100, ALLOW) == []


def test_buttons_reach_everything_and_wait_for_the_panel():
    hand = Hand()
    hand.press(100, buttons=NEXT)
    hand.press(100, buttons=NEXT)
    assert (hand.actions, hand.gestures.focus) == ([MOVED, MOVED], "!allow")
    hand.actions.clear()
    hand.ready = False
    assert hand.press(1200, buttons=SELECT) == []
    hand.ready = True
    assert hand.press(1200, buttons=SELECT) == ["!allow"]
    hand.press(800, buttons=NEXT)
    assert hand.press(100, buttons=BACK) == ["!allow", "back", "back"]


def test_a_new_view_takes_the_focus_off_allow():
    hand = Hand()
    hand.press(100, buttons=NEXT)
    hand.press(100, buttons=NEXT)
    hand.gestures.painted(True, hand.now)
    hand.keep(1000)
    assert "!allow" not in hand.press(1200, buttons=SELECT)


def test_a_long_press_is_its_own_event_only_where_the_view_asks_for_one():
    assert Hand().press(900, (20, 20)) == ["back"]
    hand = Hand(long_actions=["back", "?deny", "!allow"])
    assert hand.press(300, (20, 20)) == ["back"]
    hand.actions.clear()
    hand.keep(800, (20, 20))
    assert hand.actions == [("long", "back")]
    assert hand.press(1000, (20, 20)) == [("long", "back")]
    assert hand.press(900, DENY)[1:] == ["?deny"]
    assert hand.press(900, ALLOW)[2:] == []


def test_holding_select_is_a_long_press_on_the_focus():
    hand = Hand(long_actions=["back"])
    for _ in range(3):
        hand.press(100, buttons=NEXT)
    assert hand.press(900, buttons=SELECT)[3:] == [("long", "back")]
