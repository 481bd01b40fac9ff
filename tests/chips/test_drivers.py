"""Every board's drivers against the chip models."""

from contextlib import suppress
from itertools import count

import pytest
from msgspec.structs import replace
from PIL import ImageOps

from sidelight.boards.catalogue import any_size_board, find_board
from sidelight_sim.chips.facts import SHIPPED
from tests.chips.bench import ink_pattern, pattern, same, within_circle
from tests.chips.in_process import Rig

PAPERS = ["trmnl", "xteink-x4", "heltec-e290"]
MADE_UP = {
    "lcd": (500, 301, "lcd"),
    "epaper": (400, 300, "epaper"),
    "large epaper": (808, 70, "epaper"),
    "matrix": (16, 12, "matrix"),
}


def rig_for(monkeypatch, name, **options):
    board = any_size_board(*MADE_UP[name]) if name in MADE_UP else find_board(name)
    return Rig(monkeypatch, board, **options)


def shows_upright(rig):
    size = rig.circuit.size
    wanted = ink_pattern(size) if rig.board.kind == "epaper" else pattern(size)
    rig.show(wanted)
    return same(rig.picture(), within_circle(wanted) if rig.board.round else wanted)


def feels_fingers(rig):
    width, height = rig.circuit.size
    slack = 1 if rig.board.touch.chip == "xpt2046" else 0
    return all(
        rig.set_finger(point) == pytest.approx(point, abs=slack) and rig.set_finger(None) is None
        for point in ((0, 0), (width - 1, height - 1), (width // 5, height * 3 // 4))
    )


@pytest.mark.parametrize("name", [*SHIPPED, *MADE_UP])
def test_every_board_draws_upright_and_feels_fingers_in_each_rotation(monkeypatch, name):
    rig = rig_for(monkeypatch, name)
    for rotation in (0, 90, 180, 270):
        display = rig.start(rotation=rotation).display
        assert (display.width, display.height) == rig.circuit.size
        assert shows_upright(rig), rotation
        assert not rig.board.touch or feels_fingers(rig), rotation
        assert rig.complaints == []


@pytest.mark.parametrize("name", SHIPPED)
def test_every_boards_buttons_lights_buzzer_and_battery_work(monkeypatch, name):
    rig = rig_for(monkeypatch, name)
    hardware, circuit, board = rig.start(), rig.circuit, rig.board
    for role, bit in {"next": 1, "select": 2, "back": 4}.items():
        for down in (True, False):
            circuit.press(role, down)
            hardware.buttons.read()
            assert hardware.buttons.read() == (bit if down and role in circuit.buttons else 0)
    assert circuit.led == (0, 0, 0)
    hardware.set_led(True, False, False)
    assert circuit.led[0] == (255 if board.led else 0)
    for hertz in (880, 0):
        hardware.tone(hertz)
        assert circuit.tone == (hertz if hardware.has_buzzer else 0)
    rig.wait(1)
    charge = pytest.approx(66, abs=2) if board.battery or board.power else None
    assert hardware.battery_percent() == charge
    assert rig.complaints == []


@pytest.mark.parametrize(
    ("name", "axp_kind"),
    [*((it, "axp192") for it in SHIPPED if it not in PAPERS), ("core2", "axp2101")],
)
def test_lit_boards_start_dark_then_dim_sleep_and_wake(monkeypatch, name, axp_kind):
    rig = rig_for(monkeypatch, name, axp_kind=axp_kind)
    hardware = rig.start()
    assert rig.picture().getbbox() is None
    assert shows_upright(rig)
    lit = rig.picture()
    levels = []
    for percent in (0, 1, 50, 100):
        hardware.set_brightness(percent)
        levels.append(rig.circuit.brightness)
    assert 0 == levels[0] < levels[1] <= levels[2] <= levels[3] > 0.95
    hardware.display.sleep(True)
    assert rig.picture().getbbox() is None
    hardware.display.sleep(False)
    assert same(rig.picture(), lit)
    assert rig.complaints == []


@pytest.mark.parametrize("name", PAPERS)
@pytest.mark.parametrize("full_only", [False, True])
def test_paper_follows_partial_and_full_refreshes_and_is_left_off(monkeypatch, name, full_only):
    rig = rig_for(monkeypatch, name)
    rig.start(full_refresh_only=full_only)
    first = ink_pattern(rig.circuit.size)
    images = [first, ImageOps.mirror(first), ImageOps.flip(first)] * 2
    for index, image in enumerate(images):
        rig.show(image, full=index == 3)
        rig.wait(60)
        assert same(rig.picture(), image)
    fulls = [True] * 6 if full_only else [True, False, False, True, False, False]
    assert [refresh.full for refresh in rig.circuit.refreshes] == fulls
    assert rig.complaints == []


@pytest.mark.slow
@pytest.mark.parametrize("name", PAPERS)
def test_paper_stopped_at_any_point_is_left_off_and_recovers(monkeypatch, name):
    rig = rig_for(monkeypatch, name)
    display = rig.start().display
    first = ink_pattern(rig.circuit.size)
    for steps in count(1, 7):
        rig.show(first, full=True)
        refresh, finished = rig.refresh(ImageOps.mirror(first), False), True
        with suppress(StopIteration):
            for _ in range(steps):
                next(refresh)
                rig.wait(0.02)
            finished = False
        display.power_off()
        rig.wait(60)
        rig.show(ImageOps.flip(first))
        assert same(rig.picture(), ImageOps.flip(first)), steps
        assert rig.complaints == [], steps
        if finished:
            break


def test_the_older_core2s_set_up_does_not_suit_the_newer_panel(monkeypatch):
    board = replace(find_board("core2"), id="core2-e")
    monkeypatch.setattr("sidelight_sim.chips.facts.shipped_boards", lambda: {"core2-e": board})
    rig = Rig(monkeypatch, board)
    rig.start()
    assert "ILI9342E: command C0 is not one that it knows" in rig.complaints


@pytest.mark.parametrize("name", PAPERS)
def test_paper_is_switched_off_when_the_board_restarts_in_mid_refresh(monkeypatch, name):
    rig = rig_for(monkeypatch, name)
    rig.start()
    image = ink_pattern(rig.circuit.size)
    rig.show(image)
    for _ in rig.refresh(ImageOps.mirror(image), False):
        rig.wait(0.02)
        if len(rig.circuit.refreshes) == 2:
            break
    rig.start()
    rig.wait(60)
    assert rig.complaints == []


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("cyd", {"mirrored": False}),
        ("cyd", {"color_order": "rgb"}),
        ("cyd", {"invert": True}),
        ("t-display", {"offset": (53, 40)}),
        ("heltec-e290", {"offset": (0, 0)}),
        ("tc001", {"snake": False}),
    ],
)
def test_a_mistake_in_the_shipped_table_shows(monkeypatch, name, mistake):
    board = find_board(name)
    board = replace(board, display=replace(board.display, **mistake))
    monkeypatch.setattr("sidelight_sim.chips.facts.shipped_boards", lambda: {name: board})
    rig = Rig(monkeypatch, board)
    rig.start()
    assert not shows_upright(rig)


def test_a_mistake_in_the_shipped_touch_axes_shows(monkeypatch):
    board = find_board("cyd")
    board = replace(board, touch=replace(board.touch, x_range=(240, 3800)))
    monkeypatch.setattr("sidelight_sim.chips.facts.shipped_boards", lambda: {"cyd": board})
    rig = Rig(monkeypatch, board)
    rig.start()
    assert not feels_fingers(rig)


def test_the_sy6970_gives_no_charge_that_was_read_on_usb(monkeypatch):
    rig = rig_for(monkeypatch, "t-display-s3-pro")
    rig.circuit.supply(usb=True)
    hardware = rig.start()
    charges = []
    for usb in (True, False, False, True):
        rig.circuit.supply(usb)
        rig.wait(60)
        charges.append(hardware.battery_percent())
    assert charges == [None, None, pytest.approx(66, abs=2), None]


def test_a_cst3530_report_that_fails_its_checksum_is_not_believed(monkeypatch):
    rig = rig_for(monkeypatch, "waveshare-2.8-v2")
    rig.start(rotation=0)
    assert rig.set_finger((20, 30)) == (20, 30)
    read = rig.circuit.i2c_read

    def with_a_bit_flipped(*arguments):
        report = bytearray(read(*arguments))
        report[4] ^= 0x80
        return bytes(report)

    monkeypatch.setattr(rig.circuit, "i2c_read", with_a_bit_flipped)
    assert rig.set_finger((20, 30)) == (20, 30)
    rig.wait(1)
    assert rig.set_finger((20, 30)) is None


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_mirrored_panel_may_lie_off_centre_in_its_chips_memory(monkeypatch, rotation):
    board = find_board("cyd")
    display = replace(board.display, width=200, height=300, offset=(10, 4))
    rig = Rig(monkeypatch, replace(board, id="mine", display=display))
    rig.start(rotation=rotation)
    assert shows_upright(rig)


def test_the_2_inch_waveshare_ignores_only_the_strip_where_phantoms_are_reported(monkeypatch):
    rig = rig_for(monkeypatch, "waveshare-2")
    rig.start(rotation=0)
    assert [x for x in range(240) if rig.set_finger((x, 50)) is None] == list(range(120, 131))
