"""The processor's traps, power, and the small outputs."""

import pytest
from msgspec.structs import replace

from sidelight.boards.catalogue import any_size_board, find_board
from sidelight_sim.chips.mcu import DEFAULT_PIN
from sidelight_sim.circuit import Circuit
from tests.chips.bench import BLUE, GREEN, RED, Bench, pattern, rgb565, same


@pytest.mark.parametrize(
    ("board", "call", "arguments", "message"),
    [
        ("cyd", "pin_mode", (36, "out", None, 0), "can only be input"),
        ("cyd", "pwm", (34, 1000, 1, 0), "can only be input"),
        ("cyd", "pin_mode", (6, "in", None, 0), "invalid pin"),
        ("cyd", "adc", (21, 0), "invalid pin"),
        ("core2", "pin_mode", (16, "out", None, 0), "invalid pin"),
        ("waveshare-2", "pin_mode", (35, "out", None, 0), "invalid pin"),
        ("xteink-x4", "spi_open", (2, 1_000_000, 8, 10, None), "doesn't exist"),
    ],
)
def test_pins_and_buses_that_a_processor_lacks_are_refused(board, call, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(Circuit(find_board(board)), call)(*arguments)


@pytest.mark.parametrize(
    ("board", "arguments", "complaint"),
    [
        ("t-display", (2, 40_000_000, 18, 19, None), "crashes"),
        ("core2", (2, 40_000_000, 18, 23, 38), "crashes"),
        ("stickc-plus2", (1, 26_000_000, 13, 15, DEFAULT_PIN), "pin 12 by default"),
        ("waveshare-2", (2, 1_000_000, 39, 38, DEFAULT_PIN), "pin 37 by default"),
    ],
)
def test_the_spi_traps_get_a_complaint(board, arguments, complaint):
    bench = Bench(board)
    assert not bench.complaints
    bench.circuit.spi_open(*arguments)
    assert complaint in bench.complaints


def test_spi_clocks_are_the_nearest_that_80_megahertz_divides_to():
    circuit = Circuit(find_board("cyd"))
    clocks = [circuit.spi_open(1, it * 1_000_000, 14, 13, 12) for it in (2, 24, 35)]
    assert clocks == [2_000_000, 26_666_666, 40_000_000]


@pytest.mark.parametrize(
    ("board", "pin", "complaint"),
    [
        ("cyd", 14, "lost pin 14"),
        ("cyd", 2, "D/C line floats"),
        ("cyd", 15, "select line floats"),
        ("t-display", 23, "reset line floats"),
        ("cyd", 26, "buzzer"),
        ("stickc-plus2", 4, "switches off on battery"),
        ("waveshare-2", 41, "SD card"),
    ],
)
def test_a_pin_left_floating_gets_a_complaint(board, pin, complaint):
    bench = Bench(board)
    bench.run("00")
    assert not bench.complaints
    bench.circuit.pin_mode(pin, "in", None, bench.now)
    bench.run("00")
    assert complaint in bench.complaints


def change(bench, register, keep, add):
    at = bench.board.power
    value = bench.i2c(at, 0x34, f"{register:02X}", 1)[0]
    bench.i2c(at, 0x34, f"{register:02X} {value & keep | add:02X}")
    bench.now += 0.001


@pytest.mark.parametrize(
    ("kind", "power", "reset", "light"),
    [
        ("axp192", [(0x95, 0x72, 0x84), (0x28, 255, 0xF0), (0x12, 255, 4)], 0x96, (0x12, 255, 2)),
        ("axp2101", [(0x90, 0x7B, 8), (0x80, 255, 5), (0x82, 0, 0x12)], 0x90, (0x90, 255, 0x10)),
    ],
)
def test_the_core2_is_dark_until_its_power_chip_is_set_up(kind, power, reset, light):
    bench = Bench("core2", axp_kind=kind)
    bench.run("01")
    assert "has no power" in bench.complaints
    bench.circuit.complaints.clear()
    for step in [*power, (reset, 0xFD, 0), (reset, 255, 2)]:
        change(bench, *step)
    bench.run("120ms, 11, 5ms, 3A 55, 36 08, 21, 29")
    bench.send(0x2C, rgb565(pattern((320, 240))))
    assert bench.picture().getbbox() is None
    change(bench, *light)
    assert same(bench.picture(), pattern((320, 240)))
    assert not bench.complaints


@pytest.mark.parametrize(
    ("kind", "write", "complaint"),
    [
        ("axp192", "12 06", "bits 41 of register 12"),
        ("axp192", "27 7F", "over its 3.3"),
        ("axp2101", "80 04", "bits 01 of register 80"),
        ("axp2101", "82 00", "register 82"),
    ],
)
def test_a_write_that_could_harm_the_core2_gets_a_complaint(kind, write, complaint):
    bench = Bench("core2", axp_kind=kind)
    if kind == "axp192":
        change(bench, 0x12, 255, 2)
    bench.i2c(bench.board.power, 0x34, write)
    assert complaint in bench.complaints


def test_the_charger_measures_only_when_asked():
    bench = Bench("t-display-s3-pro")
    at = bench.board.power
    assert bench.i2c(at, 0x6A, "0E", 1) == b"\0"
    bench.i2c(at, 0x6A, "02 9D")
    bench.now += 1
    assert 2304 + 20 * bench.i2c(at, 0x6A, "0E", 1)[0] == 3904


def test_a_backlight_that_counts_pulses_cannot_be_dimmed_by_pwm():
    bench = Bench("t-display-s3-pro")
    bench.circuit.pwm(48, 1000, 30000, 0)
    assert "counts pulses" in bench.complaints


@pytest.mark.parametrize(
    ("hertz", "duty", "complaint"),
    [(5000, 30000, "not known to follow 5000 Hz"), (256, 1041, "dark at a duty of 1.6%")],
)
def test_the_stickcs_backlight_needs_slow_and_long_pulses(hertz, duty, complaint):
    bench = Bench("stickc-plus2")
    bench.circuit.pwm(27, 256, 10300, 0)
    assert not bench.complaints
    bench.circuit.pwm(27, hertz, duty, 0)
    assert complaint in bench.complaints


def test_the_led_and_buzzer_follow_their_pins_until_a_reset():
    bench = Bench("cyd")
    bench.out(4, 1)
    bench.out(16, 0)
    bench.circuit.pwm(26, 880, 32768, 0)
    assert (bench.circuit.led, bench.circuit.tone) == (GREEN, 880)
    bench.circuit.reset(1)
    assert (bench.circuit.led, bench.circuit.tone, bench.circuit.brightness) == ((0, 0, 0), 0, 0)


def test_the_matrix_takes_green_first_and_its_rows_snake():
    bench = Bench("tc001")
    bench.out(32, 0)
    chain = bytearray(768)
    chain[0], chain[3 + 1], chain[32 * 3 + 2] = 20, 20, 20
    bench.circuit.bitstream(32, chain, 0)
    assert [bench.picture().getpixel(at) for at in ((0, 0), (1, 0), (31, 1))] == [GREEN, RED, BLUE]
    assert (bench.circuit.brightness, bench.complaints) == (0.5, "")
    bench.circuit.bitstream(32, b"\xff" * 768, 0)
    assert "overheat" in bench.complaints


@pytest.mark.parametrize("made_up", [False, True])
def test_a_users_own_board_is_believed(made_up):
    cyd = find_board("cyd")
    panel = replace(cyd.display, mirrored=False, color_order="rgb")
    bench = Bench(any_size_board(500, 400) if made_up else replace(cyd, display=panel, rotation=0))
    bench.run("01, 120ms, 11, 5ms, 3A 55, 29")
    wanted = pattern(bench.circuit.size)
    bench.send(0x2C, rgb565(wanted))
    assert same(bench.picture(), wanted)
    assert not bench.complaints
