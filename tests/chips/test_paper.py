import pytest
from PIL import Image, ImageChops, ImageOps

from tests.chips.bench import Bench, ink_pattern, same

UC_START = "reset, 00 1F, 01 07 07 3F 3F 09, 61 03 20 01 E0, 50 29 07"
UC_FULL = "04, idle, E0 00, 12, idle, 02, idle"
UC_PARTIAL = "04, idle, E0 02, E5 6E, 12, idle, 02, idle"
FIRST = ink_pattern((800, 480))
SECOND = ImageOps.mirror(FIRST)


def show(bench, image, script):
    bench.send(0x13, image.tobytes())
    bench.run(script)


def trmnl(start=UC_START):
    bench = Bench("trmnl")
    bench.run(start)
    show(bench, FIRST, UC_FULL)
    return bench


def test_a_full_refresh_and_then_a_partial_one():
    bench = trmnl()
    assert same(bench.picture(), FIRST)
    show(bench, SECOND, UC_PARTIAL)
    assert same(bench.picture(), SECOND)
    assert [(it.full, it.seconds) for it in bench.circuit.refreshes] == [(True, 4), (False, 0.45)]
    assert not bench.complaints


def test_a_refresh_takes_time_and_busy_rises_late():
    bench = trmnl()
    show(bench, SECOND, "04, idle, E0 02, E5 5A, 12")
    assert bench.circuit.pin_read(4, bench.now) == 1
    bench.run("100ms")
    assert bench.circuit.pin_read(4, bench.now) == 0
    assert bench.circuit.busy(bench.now)
    assert same(bench.picture(), FIRST)
    assert same(bench.picture(ghosts=True), ImageChops.invert(SECOND))
    before = bench.circuit.revision
    bench.run("1400ms")
    assert not bench.circuit.busy(bench.now)
    assert bench.circuit.revision > before
    assert same(bench.picture(), SECOND)


def test_partial_refreshes_leave_ghosts_that_a_full_one_clears():
    bench = trmnl()
    strengths = []
    for _ in range(8):
        show(bench, SECOND, UC_PARTIAL)
        assert not bench.complaints
        show(bench, FIRST, UC_PARTIAL)
        ghost = ImageChops.difference(bench.picture(ghosts=True), bench.picture())
        strengths.append(ghost.convert("L").getextrema()[1])
    assert strengths == sorted(set(strengths))
    assert strengths[0] > 0
    assert "burn ghosts in" in bench.complaints
    show(bench, FIRST, UC_FULL)
    assert same(bench.picture(ghosts=True), FIRST)


@pytest.mark.parametrize(
    ("start", "between"),
    [(UC_START, "07 A5, " + UC_START), (UC_START.replace("50 29", "50 21"), "")],
    ids=["lost in deep sleep", "never copied"],
)
def test_a_stale_old_plane_garbles_a_partial_refresh(start, between):
    bench = trmnl(start)
    bench.run(between)
    show(bench, SECOND, UC_PARTIAL)
    assert "old plane differs" in bench.complaints
    assert not same(bench.picture(), SECOND)


@pytest.mark.parametrize(
    ("right", "wrong", "effect"),
    [
        ("50 29", "50 28", ImageChops.invert),
        ("00 1F", "00 1B", ImageOps.mirror),
        ("00 1F", "00 17", ImageOps.flip),
    ],
)
def test_wrong_polarity_or_scan_direction_shows(right, wrong, effect):
    assert same(trmnl(UC_START.replace(right, wrong)).picture(), effect(FIRST))


def test_a_band_lands_in_its_window():
    bench = trmnl()
    bench.run("91, 90 01 90 01 9F 00 02 00 03 01, 13 00 FF FF 00, 92, " + UC_PARTIAL)
    wanted = FIRST.copy()
    wanted.paste(Image.frombytes("1", (16, 2), bytes.fromhex("00 FF FF 00")), (400, 2))
    assert same(bench.picture(), wanted)
    assert not bench.complaints


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("00 1F", "before any pulse"),
        ("reset, 04, idle, 12", "without 00"),
        (UC_START + ", 12", "power off"),
        (UC_START + ", 04, 12", "while it is busy"),
        (UC_START + ", 04, idle, 11000ms", "left on"),
        (UC_START + ", 04, idle, 07 A5", "without a power-off"),
        (UC_START + ", 07 A5, 04", "deep sleep"),
        (UC_START + ", 13 FF FF, 04", "48000 bytes got 2"),
        (UC_START + ", 91, 90 00 00 03 27 00 00 00 07 01, 13", "not within 800x480"),
        (UC_START + ", 91, 90 00 04 00 0B 00 00 00 07 01, 13", "whole bytes"),
        (UC_START + ", 01 07 07 3F 10", "not known to suit"),
        (UC_START + ", 61 02 80 01 80, " + UC_FULL, "not the panel's size"),
        (UC_START + ", " + UC_FULL, "never written"),
        (UC_START + ", " + UC_PARTIAL, "must be a full one"),
    ],
)
def test_the_uc8179_complains_of_abuse(script, complaint):
    bench = Bench("trmnl")
    bench.run(script)
    assert complaint in bench.complaints


X4_START = "reset, 12, idle, 18 80, 01 DF 01 02, 11 01, 44 00 00 1F 03, 45 DF 01 00 00"
E290_START = "reset, 12, idle, 18 80, 01 27 01 00, 11 03, 44 01 10, 45 00 00 27 01"
E290_TABLE = bytearray(153)
for at, value in {1: 64, 12: 128, 13: 128, 24: 64, 25: 64, 37: 128, 60: 10, 66: 2}.items():
    E290_TABLE[at] = value
E290_TABLE[67] = E290_TABLE[74] = 1
E290_TABLE[144:150] = b"\x22" * 6
SSD = {
    "xteink-x4": (X4_START, "4E 00 00, 4F DF 01", "22 FF"),
    "heltec-e290": (E290_START, "4E 01, 4F 00 00", f"32 {E290_TABLE.hex()}, 22 CF"),
}


def ssd(board, start=None, cursor=None):
    bench = Bench(board)
    bench.circuit.rotation = 0
    bench.run(start or SSD[board][0])
    image = ink_pattern(bench.circuit.size)
    for plane in (0x24, 0x26):
        bench.run(cursor or SSD[board][1])
        bench.send(plane, image.tobytes())
    bench.run("22 F7, 20, idle")
    return bench, image


@pytest.mark.parametrize("board", SSD)
def test_an_ssd_needs_its_old_plane_rewritten_after_a_partial_refresh(board):
    bench, first = ssd(board)
    _, cursor, partial = SSD[board]
    assert same(bench.picture(), first)
    second = ImageOps.mirror(first)
    bench.run(f"{cursor}, 24 {second.tobytes().hex()}, {partial}, 20, idle, 60000ms")
    assert same(bench.picture(), second)
    assert not bench.complaints
    bench.run(f"{cursor}, 24 {first.tobytes().hex()}, {partial}, 20, idle")
    assert same(bench.picture(), second)
    assert "old plane differs" in bench.complaints


def test_the_x4_shows_its_memory_bottom_up():
    start = X4_START.replace("11 01", "11 03").replace("45 DF 01 00 00", "45 00 00 DF 01")
    bench, image = ssd("xteink-x4", start, "4E 00 00, 4F 00 00")
    assert same(bench.picture(), ImageOps.flip(image))


def test_the_e290_takes_its_offset_one_way_or_the_other_but_not_both():
    unshifted = E290_START.replace("44 01 10", "44 00 0F"), "4E 00, 4F 00 00"
    for start, cursor, right in (
        (*unshifted, False),
        (unshifted[0] + ", 21 00 80", unshifted[1], True),
        (E290_START + ", 21 00 80", None, False),
    ):
        bench, image = ssd("heltec-e290", start, cursor)
        assert same(bench.picture(), image) == right


@pytest.mark.parametrize(
    ("board", "script", "complaint"),
    [
        ("xteink-x4", "22 FC, 20, idle, 11000ms", "left on"),
        ("xteink-x4", "22 34, 20", "power off"),
        ("xteink-x4", "01 DF 01 00, 22 F7, 20", "gate count and wiring"),
        ("xteink-x4", "11 03, 24 00", "against the direction"),
        ("xteink-x4", "4F 01 DF, 24 00", "cursor is outside"),
        ("xteink-x4", "24 00, 20", "middle of a row"),
        ("heltec-e290", "22 FF, 20", "without a partial waveform"),
        ("heltec-e290", "32" + "11" * 153, "not known to suit"),
        ("heltec-e290", "44 01 01, 45 00 00 00 00, 24 00 00", "more bytes"),
        ("heltec-e290", "10 01, 12", "deep sleep"),
        ("heltec-e290", "12, idle, 22 F7, 20", "built-in sensor"),
    ],
)
def test_an_ssd_complains_of_abuse(board, script, complaint):
    bench, _ = ssd(board)
    bench.run(script)
    assert complaint in bench.complaints


def test_an_ssd_stays_busy_in_deep_sleep():
    bench, _ = ssd("xteink-x4")
    with pytest.raises(TimeoutError):
        bench.run("10 01, idle")
    bench.run("reset, idle")


def test_the_e290_loses_its_memory_but_not_its_picture_when_the_processor_resets():
    bench, image = ssd("heltec-e290")
    bench.circuit.reset(bench.now)
    assert same(bench.picture(), image)
    for pin in (8, 3, 4, 5):
        bench.out(pin, 1)
    bench.circuit.spi_open(1, 4_000_000, 2, 1, None, 0, 0)
    bench.run("12")
    assert "has no power" in bench.complaints
    bench.out(18, 1)
    bench.run(E290_START + ", 22 F7, 20")
    assert "never written" in bench.complaints
