import pytest

from sidelight_sim.chips.base import NoAck
from tests.chips.bench import Bench


def resistive(board="cyd", hertz=2_000_000):
    bench = Bench(board)
    bench.circuit.rotation = 0
    at = bench.board.touch
    bench.circuit.spi_open(at.spi, hertz, at.sck, at.mosi, at.miso, 0, 0)
    bench.out(at.cs, 0)

    def sample(control):
        answer = bench.circuit.spi_transfer(at.spi, bytes([control, 0, 0]), bench.now, True)
        return int.from_bytes(answer[1:]) >> 3

    return bench, sample


def test_the_xpt2046_reads_x_backwards_and_settles_after_one_sample():
    bench, sample = resistive()
    assert sample(0xB0) + 4095 - sample(0xC0) < 100
    bench.circuit.touch((0, 0))
    assert sample(0xB0) + 4095 - sample(0xC0) > 600
    assert sample(0xD0) != pytest.approx(3800, abs=100)
    assert sample(0xD0) == pytest.approx(3800, abs=15)
    assert [sample(0x90), sample(0x90)][1] == pytest.approx(200, abs=15)
    assert not bench.complaints


def test_the_xpt2046_interrupt_is_off_until_the_chip_is_powered_down():
    bench, sample = resistive()
    assert bench.circuit.pin_read(36, bench.now) == 1
    bench.circuit.touch((5, 5))
    sample(0xD1)
    assert bench.circuit.pin_read(36, bench.now) == 1
    sample(0xD0)
    assert bench.circuit.pin_read(36, bench.now) == 0


def test_the_xpt2046_cannot_follow_the_clock_of_the_lcd_that_shares_its_bus():
    bench, sample = resistive("sunton-35r", 40_000_000)
    bench.circuit.touch((5, 5))
    assert sample(0xD0) == 0
    assert "clocked at 40 MHz" in bench.complaints


def test_a_shared_bus_needs_the_other_select_line_high():
    bench, sample = resistive("sunton-35r")
    bench.circuit.pin_mode(15, "in", None, bench.now)
    sample(0xD0)
    assert "ST7796: its select line floats" in bench.complaints
    bench.out(15, 0)
    sample(0xD0)
    assert "selected at once" in bench.complaints


@pytest.mark.parametrize(
    ("rotation", "point"), [(0, (10, 300)), (90, (300, 229)), (180, (229, 19)), (270, (19, 10))]
)
def test_a_finger_lands_on_the_same_spot_however_the_board_is_held(rotation, point):
    bench = Bench("waveshare-2")
    bench.circuit.rotation = rotation
    bench.circuit.touch(point)
    assert bench.i2c(bench.board.touch, 0x15, "02", 5) == bytes.fromhex("01 80 0A 01 2C")


def test_the_cst816_answers_only_while_awake():
    bench = Bench("waveshare-1.28")
    at = bench.board.touch
    bench.pulse(at.reset, then=0.01)
    with pytest.raises(NoAck):
        bench.i2c(at, 0x15, "A7", 1)
    bench.now += 0.05
    assert bench.i2c(at, 0x15, "A7", 1) == b"\xb5"
    bench.now += 5
    with pytest.raises(NoAck):
        bench.i2c(at, 0x15, "A7", 1)
    bench.circuit.touch((1, 1))
    bench.i2c(at, 0x15, "FE 01")
    bench.circuit.touch(None)
    bench.now += 60
    assert bench.i2c(at, 0x15, "02", 1) == b"\0"


def test_the_gt911_takes_its_address_at_reset_and_repeats_a_report_until_cleared():
    bench = Bench("sunton-35c")
    bench.circuit.rotation = 0
    at = bench.board.touch
    bench.pulse(at.reset, then=0.06)
    assert bench.i2c(at, 0x14, "81 40", 3) == b"911"
    bench.out(at.irq, 0)
    bench.pulse(at.reset, then=0.06)
    bench.circuit.pin_mode(at.irq, "in", None, bench.now)
    bench.circuit.touch((300, 2))
    report = bytes.fromhex("81 00 2C 01 02 00")
    assert bench.i2c(at, 0x5D, "81 4E", 6) == report
    bench.circuit.touch(None)
    assert bench.i2c(at, 0x5D, "81 4E", 6) == report
    bench.i2c(at, 0x5D, "81 4E 00")
    assert bench.i2c(at, 0x5D, "81 4E", 1) == b"\0"
    bench.now += 0.02
    assert bench.i2c(at, 0x5D, "81 4E", 1) == b"\x80"
    assert not bench.complaints
    bench.i2c(at, 0x5D, "4E")
    assert "16 bits" in bench.complaints


@pytest.mark.parametrize(
    ("board", "address", "register", "report"),
    [
        ("waveshare-2.8", 0x1A, "D0 00", "06 0C 09 98 28 01 AB"),
        ("t-display-s3-pro", 0x5A, "00", "06 0C 09 98 28 01 AB"),
        ("core2", 0x38, "02", "01 80 C9 00 98"),
    ],
)
def test_reports_are_laid_out_as_public_drivers_read_them(board, address, register, report):
    bench = Bench(board)
    bench.circuit.rotation = 0
    bench.circuit.touch((201, 152))
    report = bytes.fromhex(report)
    assert bench.i2c(bench.board.touch, address, register, len(report)) == report


def test_the_cst3530_makes_no_new_report_until_the_last_is_cleared():
    bench = Bench("waveshare-2.8-v2")
    bench.circuit.rotation = 0
    at, report = bench.board.touch, bytes.fromhex("CA 00 FF 01 01 2C 28 10 10")
    bench.circuit.touch((1, 300))
    assert bench.i2c(at, 0x58, "D0 07 00 00", 9) == report
    bench.circuit.touch(None)
    bench.now += 1
    assert bench.i2c(at, 0x58, "D0 07 00 00", 9) == report
    bench.i2c(at, 0x58, "D0 00 02 AB")
    bench.now += 0.02
    assert bench.i2c(at, 0x58, "D0 07 00 00", 9)[2:] == bytes.fromhex("FF 01 01 2C 00 10 00")
    assert not bench.complaints


def test_a_button_needs_its_pull_up():
    bench = Bench("trmnl")
    bench.circuit.pin_mode(2, "in", "up", 0)
    assert bench.circuit.pin_read(2, 0) == 1
    bench.circuit.press("next", True)
    assert bench.circuit.pin_read(2, 0) == 0
    assert not bench.complaints
    bench.circuit.pin_read(3, 0)
    assert "pin 3 is read while it floats" in bench.complaints


def test_the_button_ladder_gives_one_voltage_per_button():
    circuit = Bench("xteink-x4").circuit
    assert circuit.adc(1, 0) > 3900
    circuit.press("back", True)
    assert 3100 < circuit.adc(1, 0) < 3900
    circuit.press("select", True)
    assert 2090 < circuit.adc(1, 0) < 3100
    assert circuit.adc(2, 0) > 3900


def test_the_battery_reads_nothing_until_its_divider_is_enabled():
    bench = Bench("trmnl")
    assert bench.circuit.adc(1, 0) == 0
    bench.out(6, 1)
    assert bench.circuit.adc(1, 0) == 2420
