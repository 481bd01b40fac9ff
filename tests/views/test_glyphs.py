"""Glyphs that a board lacks: drawn by the relay, kept within bounds, and never a blank."""

from base64 import b64decode

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageChops

from sidelight.frontends.glyphs import GlyphRenderer
from sidelight.frontends.glyphs.record import baked_ink
from sidelight.frontends.glyphs.stand_in import latin_for
from sidelight_layouts.font import RECORD_BYTES, Font, record_size
from sidelight_sim.still import Still, render
from tests.support.drawing import GLASSES, laid_out, panel_named
from tests.support.glass import CYD, Glass, context
from tests.support.simulated import simulated

NO_FONTS = GlyphRenderer([])
HAN = [chr(0x4E00 + number) for number in range(2000)]


def write_font(path, characters, height=700):
    """One in which each of these characters is a solid block."""
    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    for point in ((100, height), (600, height), (600, 0)):
        pen.lineTo(point)
    pen.closePath()
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder([".notdef", "block"])
    builder.setupCharacterMap({ord(each): "block" for each in characters})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "block": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (700, 0), "block": (700, 100)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Blocks", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


def glyph(renderer, character, font="sans17"):
    ((_, _, record, _),) = renderer.render([[font, character]])
    return b64decode(record)


def page_of(text, across=20):
    lines = ["p" + text[start : start + across] for start in range(0, len(text), across)]
    return {"shape": "text", "title": "Text", "text": lines}


def settle(still, view, renderer=NO_FONTS):
    """Return the characters that it asked for."""
    asked = ""
    still.show(view)
    while need := still.screen.missing_glyphs():
        asked += "".join(characters for _, characters in need)
        for each in renderer.render(need):
            still.screen.add_glyph(each)
        still.show(view)
    return asked


def test_a_glyph_comes_from_the_first_font_that_has_it(tmp_path):
    write_font(tmp_path / "NotoSans-Regular.ttf", "Ж", height=700)
    write_font(tmp_path / "Other.ttf", "Ж修🚀", height=350)
    (tmp_path / "DejaVuSans.ttf").write_bytes(b"not a font")
    renderer = GlyphRenderer([tmp_path, tmp_path / "missing"])
    assert [glyph(renderer, each)[1] for each in "Ж修🚀"] == [12, 6, 6]


@pytest.mark.parametrize(("text", "read"), [("Светни", "Svetni"), ("Δοκ", "Dok"), ("Ｗ①", "W1")])
def test_a_letter_that_no_font_has_becomes_a_latin_one(text, read):
    assert "".join(map(latin_for, text)) == read


@pytest.mark.parametrize("font", ["sans13", "ink19"])
def test_that_letter_is_the_boards_own(font):
    record = glyph(NO_FONTS, "И", font)
    assert record != glyph(NO_FONTS, "Т", font)
    ink, top = baked_ink(Font(font), "I")
    assert (record[0], record[1], record[3]) == (*ink.size, Font(font).ascent + top)
    assert ink.height == Font(font).cap and ink.getextrema()[1] == 255


@pytest.mark.parametrize("glass", ["cyd", "large", "tag", "paper"])
def test_anything_else_shows_its_number_so_that_no_two_look_alike(glass):
    for font in panel_named(glass).fonts:
        records = [glyph(NO_FONTS, each, font.name) for each in "修复登录🚀✅"]
        assert len(set(records)) == 6 and all(any(record[5:]) for record in records)


@pytest.fixture(scope="module")
def this_computer():
    return GlyphRenderer()


@given(st.characters(min_codepoint=0x180), st.sampled_from(list(GLASSES)), st.integers(0, 6))
def test_any_character_fits_the_cell_that_was_kept(this_computer, character, glass, index):
    font = panel_named(glass).fonts[index]
    record = glyph(this_computer, character, font.name)
    width, height, left, top, advance = record[:5]
    assert len(record) == record_size(width, height, font) <= RECORD_BYTES
    assert advance == font.advance(ord(character))
    assert left + width <= advance + 2 and top + height <= font.height


def test_a_strange_or_greedy_need_is_cut_down():
    need = [None, ["sans13"], ["../x", "a"], [1, 2], ["sans13", "".join(HAN)]]
    answer = NO_FONTS.render(need)
    assert len(answer) == 128 and [each[3] for each in answer[-2:]] == [1, 0]


def test_latin_needs_nothing_from_the_relay():
    assert settle(Still(CYD), page_of("Größe déjà Łódź ¿qué? “ok” – €5 → ✓")) == ""


def test_glyphs_are_asked_for_once_and_move_nothing():
    still, view = Still(CYD), Glass(context("scripts"), "deck").view
    waiting = still.show(view).copy()
    asked = settle(still, view)
    assert set("修复登录Светниδοκιμή🚀✅") <= set(asked)
    assert still.picture != waiting
    strokes = [stroke[:7] for stroke in still.screen.canvas.draw_ops()]
    assert strokes == [stroke[:7] for stroke in laid_out(view, CYD)[0]]
    still.show(page_of("Latin"))
    assert settle(still, view) == ""


@pytest.mark.slow
def test_the_board_forgets_old_glyphs_and_still_draws_each_page_rightly():
    still = Still(CYD)
    pages = [page_of("".join(HAN[start : start + 100])) for start in range(0, 600, 100)]
    for page in [*pages, pages[0]]:
        assert len(settle(still, page)) == 100
        assert still.picture == render(page, CYD, glyphs=NO_FONTS.render)


def test_a_page_with_more_than_the_board_can_keep_settles_to_its_last_line():
    panel = panel_named("large", turned=True)
    still, page = Still(panel), page_of("".join(HAN[:280]), across=15)
    blank = Still(panel).show(page_of(" " * 280, across=15))
    asked = settle(still, page)
    assert len(set(asked)) == 280 > len(asked) - 50
    assert ImageChops.difference(still.picture, blank).getbbox()[3] > panel.height - 50


@pytest.mark.slow
def test_other_scripts_reach_real_micropython_in_a_small_heap(micropython):
    """With so little heap it now and then reconnects first, but it must never restart."""
    with simulated("cyd", micropython, scene="scripts", heap_kb=144, expect_problems=True) as board:
        wanted = render(board.wait_for_view(), CYD)

        def matches(picture):
            return max(most for _, most in ImageChops.difference(picture, wanted).getextrema()) < 8

        board.wait_for(matches)
        assert (board.problems, board.chip.boots) == ([], 1)
        assert any(kind == "glyph" for kind, _ in board.wire.to_board)


@pytest.mark.parametrize("most", [17, 23, 29])
def test_a_table_that_cannot_grow_still_draws_every_line(most):
    still, view = Still(CYD), Glass(context("scripts"), "deck").view
    still.show(view)
    still.screen._glyphs.sent._most = most  # as after a MemoryError
    settle(still, view)
    assert still.picture == render(view, CYD, glyphs=NO_FONTS.render)
