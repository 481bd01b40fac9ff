from base64 import b64encode
from collections import Counter

import pytest

from benchmarks.rigs.bare_board import Relay, installed, running
from sidelight_layouts.font import encode
from sidelight_layouts.panel import Panel
from sidelight_sim.still import Still
from tests.support.tour import chinese_board, chinese_tour


def draw(need):
    """Each glyph is its own code as a bit pattern, and as large as a real one."""
    wanted = [(font, ord(character)) for font, characters in need for character in characters]
    for index, (font, code) in enumerate(wanted, 1):
        record = bytes((16, 16, 1, 1, 18)) + code.to_bytes(2) * 32
        yield [font, code, b64encode(record), len(wanted) - index]


def page(number):
    starts = range(0x4E00 + 200 * number, 0x4E00 + 200 * number + 264, 24)
    lines = ["c" + "".join(map(chr, range(start, start + 24))) for start in starts]
    return {"shape": "text", "title": "计划", "text": lines}


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize(("link", "heap_kb"), [("usb", 144), ("wifi", 152)])
def test_chinese_plans_and_transcripts_fit_a_small_heap(micropython, link, heap_kb):
    """A radio and its stand-ins take 6 KB more. Either way, less is free than on an ESP32."""
    with chinese_board("cyd", micropython, link=link, heap_kb=heap_kb, speed=2) as board:
        stops = chinese_tour(board)
        assert board.chip.boots == 1
        assert board.usb.console.count(b"painting again") <= 2
    shapes = Counter(stop.view["shape"] for stop in stops)
    assert shapes == {"request": 9, "flow": 2, "list": 2, "text": 4, "deck": 1}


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


@pytest.mark.slow
@pytest.mark.parametrize("buffer_bytes", [7680, 8704, 16_384])
def test_an_lcd_shows_every_character_of_a_page_however_few_it_can_hold(buffer_bytes):
    panel = Panel(480, 320, 165, touch=True)
    still = Still(panel, bytearray(buffer_bytes))
    for view in (page(0), page(1), page(1) | {"title": "别的"}, page(0)):
        whole = Still(panel, bytearray(100_000)).settle(view, glyphs=draw)
        assert still.settle(view, glyphs=draw).tobytes() == whole.tobytes()


def test_glyphs_are_not_asked_for_while_others_are_on_their_way():
    panel = Panel(480, 320, 165, touch=True)
    still = Still(panel, bytearray(10_240))
    still.show(page(0))
    *coming, last = draw(still.screen.missing_glyphs())
    view = page(1)
    for glyph in coming:
        still.screen.add_glyph(glyph)
        still.show(view)
        assert still.screen.missing_glyphs() == []
    still.screen.add_glyph(last)
    whole = Still(panel, bytearray(100_000)).settle(view, glyphs=draw)
    assert still.settle(view, glyphs=draw).tobytes() == whole.tobytes()
