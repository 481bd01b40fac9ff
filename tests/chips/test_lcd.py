from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageChops, ImageOps

from tests.chips.bench import BLACK, BLUE, RED, Bench, pattern, rgb565, same

START = "01, 120ms, 11, 120ms, 3A 55, 36 48, 20, 29"
MIRRORED, PLAIN = (0x48, 0x28, 0x88, 0xE8), (0x00, 0x60, 0xC0, 0xA0)
NO_OFFSET = [(0, 0)] * 4


def painted(script=START, board="cyd", offset=(0, 0), rotation=0):
    bench = Bench(board)
    bench.circuit.rotation = rotation
    bench.run(script)
    wanted = pattern(bench.circuit.size)
    bench.window(*offset, *wanted.size)
    bench.send(0x2C, rgb565(wanted))
    return bench, wanted


@pytest.mark.parametrize(
    ("board", "orientations", "inversion", "offsets"),
    [
        ("cyd", MIRRORED, "20", NO_OFFSET),
        ("cyd-usbc", MIRRORED, "21", NO_OFFSET),
        ("cyd-st7789", PLAIN, "20", NO_OFFSET),
        ("cyd-ili9342", (0x08, 0x68, 0xC8, 0xA8), "20", NO_OFFSET),
        ("sunton-35c", MIRRORED, "20", NO_OFFSET),
        ("waveshare-2", PLAIN, "21", NO_OFFSET),
        ("t-display-s3-pro", MIRRORED, "21", [(49, 0), (0, 49)] * 2),
        ("stickc-plus2", PLAIN, "21", [(52, 40), (40, 53), (53, 40), (40, 52)]),
    ],
)
def test_the_values_that_public_drivers_use_draw_upright(board, orientations, inversion, offsets):
    for turn in range(4):
        script = f"01, 120ms, 11, 5ms, 3A 55, 36 {orientations[turn]:02X}, {inversion}, 29"
        bench, wanted = painted(script, board, offsets[turn], turn * 90)
        assert same(bench.picture(), wanted)
        assert list(bench.circuit.writes) == [(0, 0, *wanted.size)]
        assert not bench.complaints


@pytest.mark.parametrize(
    ("right", "wrong", "effect"),
    [
        ("36 48", "36 08", ImageOps.mirror),
        ("36 48", "36 C8", ImageOps.flip),
        ("36 48", "36 48, B6 08 A2 27", ImageOps.mirror),
        (" 20,", " 21,", ImageChops.invert),
    ],
)
def test_wrong_mirroring_or_inversion_shows(right, wrong, effect):
    bench, wanted = painted(START.replace(right, wrong))
    assert same(bench.picture(), effect(wanted))
    assert not same(bench.picture(), wanted)


def test_wrong_color_order_swaps_red_and_blue():
    bench, wanted = painted(START.replace("36 48", "36 40"))
    assert (wanted.getpixel((0, 0)), bench.picture().getpixel((0, 0))) == (RED, BLUE)


def test_the_high_byte_of_a_pixel_comes_first():
    bench, _ = painted()
    bench.window(0, 0, 2, 1)
    bench.run("2C F8 00 00 F8")
    assert [bench.picture().getpixel((x, 0)) for x in (0, 1)] == [RED, (0, 28, 197)]


def test_a_forgotten_offset_leaves_noise_on_the_panel():
    bench, wanted = painted("01, 120ms, 11, 5ms, 3A 55, 21, 29", "t-display")
    assert len(bench.picture().getcolors(wanted.width * wanted.height)) > 1000


@pytest.mark.parametrize("left_out", ["11, ", ", 29"])
def test_the_panel_is_dark_until_woken_and_turned_on(left_out):
    bench, _ = painted(START.replace(left_out, ""))
    assert bench.picture().getbbox() is None


def test_sleep_and_an_unlit_backlight_hide_the_picture_and_keep_it():
    bench, wanted = painted()
    bench.run("28, 10, 120ms")
    assert bench.picture().getbbox() is None
    bench.run("11, 5ms, 29")
    before = bench.circuit.revision
    bench.circuit.pwm(21, 1000, 0, bench.now)
    assert bench.picture().getbbox() is None
    assert bench.circuit.revision > before
    bench.circuit.pwm(21, 1000, 16384, bench.now)
    assert same(bench.picture(), wanted)
    assert bench.circuit.brightness == pytest.approx(0.25, abs=0.001)
    assert not bench.complaints


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("01, 3A 55", "within 5 ms"),
        ("01, 100ms, 11", "within 120 ms"),
        ("01, 120ms, 11, 29", "within 5 ms"),
        (START + ", 10, 50ms, 11", "within 120 ms"),
        (START.replace("3A 55, ", "") + ", 2C 00 00", "16-bit format"),
        (START + ", C5 3E, 29", "C5 takes 2 bytes, not 1"),
        (START + ", 36 48 00", "got more"),
        (START + ", A7", "not one that it knows"),
        (START + ", 2A 00 00 00 F0, 2C", "not within its 240x320"),
        (START + ", 2A 00 09 00 08, 2C", "not within"),
        (START + ", 2A 00 00 EF 00, 2C", "not within"),
        (START + ", 2A 00 00 00 00, 2B 00 00 00 00, 2C 00 00 00 00", "more pixels"),
        (START + ", 2C 00 00 00, 29", "middle of a pixel"),
    ],
)
def test_a_wrong_sequence_gets_a_complaint(script, complaint):
    bench = Bench("cyd")
    bench.run(script)
    assert complaint in bench.complaints


def test_a_command_that_the_processors_reset_cuts_short_gets_none():
    bench = Bench("cyd")
    bench.run(START + ", 2A")
    bench.circuit.reset(bench.now)
    bench.take_pins()
    bench.run(START)
    assert not bench.complaints


def test_pixels_in_the_default_format_are_garbled():
    bench, wanted = painted(START.replace("3A 55, ", ""))
    assert not same(bench.picture(), wanted)


@pytest.mark.parametrize(
    ("board", "unlock", "vendor"),
    [
        ("sunton-35c", "F0 C3, F0 96", "C5 18"),
        ("cyd-ili9342", "C8 FF 93 42", "C1 03"),
        ("waveshare-1.28", "FE, EF", "EB 14"),
    ],
)
def test_vendor_registers_need_unlocking(board, unlock, vendor):
    bench = Bench(board)
    bench.run(f"{unlock}, {vendor}")
    assert not bench.complaints
    bench.run(f"01, 5ms, {vendor}")
    assert "locked" in bench.complaints


def test_the_round_panel_needs_its_vendor_set_up_and_has_no_corners():
    bench, _ = painted(START.replace(" 20,", " 21,"), "waveshare-1.28")
    assert "without vendor set-up" in bench.complaints
    assert [bench.picture().getpixel(at) for at in ((0, 0), (60, 60))] == [BLACK, RED]


def test_the_reset_line_blanks_the_panel_and_deafens_it():
    bench, _ = painted(board="waveshare-2.8")
    bench.out(39, 0)
    bench.run("29")
    assert "reset line is low" in bench.complaints
    bench.pulse(39)
    assert bench.picture().getbbox() is None


@given(st.lists(st.integers(0, 2 * 13 * 7), max_size=8), st.sampled_from(range(4)))
def test_pixels_may_be_split_anywhere(cuts, turn):
    bench = Bench("cyd")
    bench.circuit.rotation = turn * 90
    bench.run(START.replace("36 48", f"36 {MIRRORED[turn]:02X}"))
    wanted = pattern((13, 7))
    data, edges = rgb565(wanted), [0, *sorted(cuts), None]
    bench.window(20, 30, 13, 7)
    bench.send(0x2C, *(data[start:end] for start, end in pairwise(edges)))
    assert same(bench.picture().crop((20, 30, 33, 37)), wanted)
    assert not bench.complaints


@pytest.mark.parametrize(("wait", "too_soon"), [("5ms", True), ("120ms", False)])
def test_the_ili9342e_takes_no_vendor_set_up_just_after_a_reset(wait, too_soon):
    bench = Bench("core2-e")
    for write in ("28 FF", "12 45"):
        bench.i2c(bench.board.power, 0x34, write)
    bench.run(f"120ms, 01, {wait}, DD 01, B1 22")
    assert ("still loading the vendor registers" in bench.complaints) == too_soon
