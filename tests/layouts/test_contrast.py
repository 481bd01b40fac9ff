"""Every pairing of colours that a shape may make, as a 16-bit panel shows it."""

import pytest

from sidelight_layouts import theme
from tests.support.drawing import contrast

STATES = range(theme.NEEDS_YOU, theme.ENDED + 1)
GROUNDS = (theme.BACKGROUND, theme.CARD, theme.PRESSED)
TEXT_ON = {
    **dict.fromkeys(GROUNDS, (theme.TEXT, theme.MUTED, *STATES)),
    theme.ALERT: (theme.ON_FILL,),
    theme.ALERT_PRESSED: (theme.ON_FILL,),
    theme.ADDED: (theme.DONE, theme.TEXT),
    theme.REMOVED: (theme.FAILED, theme.TEXT),
}


def test_the_measure_is_wcags():
    assert contrast(0, 0xFFFFFF) == pytest.approx(21)
    assert contrast(0xFF0000, 0xFFFFFF) == pytest.approx(4.0, abs=0.01)


@pytest.mark.parametrize("name", ["dark", "light"])
@pytest.mark.parametrize("kind", ["lcd", "epaper"])
def test_text_and_marks_stand_out_from_every_ground(kind, name):
    colors = theme.colors(kind, name)
    ratios = {
        (ink, ground): contrast(colors[ink], colors[ground])
        for ground, inks in TEXT_ON.items()
        for ink in inks
    }
    assert {pair: ratio for pair, ratio in ratios.items() if ratio < 4.5} == {}


@pytest.mark.parametrize("name", ["dark", "light"])
def test_the_filled_part_of_a_gauge_stands_out_from_the_rest(name):
    colors = theme.colors("lcd", name)
    for fill in (theme.TEXT, theme.DONE, theme.NEEDS_YOU, theme.FAILED):
        assert contrast(colors[fill], colors[theme.TRACK]) >= 3
