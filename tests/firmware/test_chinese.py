import pytest

from benchmarks.rigs.bare_board import Relay, installed, running
from sidelight_layouts.font import encode
from sidelight_layouts.panel import Panel
from sidelight_sim.still import Still
from tests.support.tour import chinese_board, chinese_tour


@pytest.mark.slow
@pytest.mark.parametrize(("link", "heap_kb"), [("usb", 144), ("wifi", 152)])
def test_chinese_plans_and_transcripts_fit_a_small_heap(micropython, link, heap_kb):
    with chinese_board("cyd", micropython, link=link, heap_kb=heap_kb, speed=2) as board:
        shapes = chinese_tour(board)
        assert board.chip.boots == 1
    assert shapes.count("request") > 6
    assert {"deck", "flow", "list"} <= set(shapes)


@pytest.mark.slow
def test_characters_that_have_left_the_screen_leave_the_heap(micropython):
    def free_after(pages):
        for page in pages:
            text = "".join(chr(0x4E00 + 20 * page + place) for place in range(20))
            relay.show({"shape": "text", "text": ["p" + text], "at": page + 1})
        return relay.health()["heap"]

    with installed() as folder, running(folder, "soak") as process:
        relay = Relay(process)
        assert free_after(range(50)) - free_after(range(50, 250)) < 4096  # its table of glyphs


@pytest.mark.parametrize("character", "ώ\u07ff\u0800中\uffff\U00010000🚀")
def test_a_character_of_any_length_is_asked_for_as_itself(character):
    assert encode("é…" + character) == (0xE9, 128, ord(character))
    still = Still(Panel(320, 240, 143))
    still.show({"shape": "text", "text": ["p" + character]})
    assert still.screen.missing_glyphs() == [["sans13", character]]
