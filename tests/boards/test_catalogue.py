import json

import pytest

from sidelight.boards.catalogue import (
    any_size_board,
    find_board,
    load_boards,
    shipped_boards,
    user_boards_path,
)
from sidelight.errors import UserError
from tests.support.commands import sidelight

OWN_BOARD = """\
version = 1

[boards.mine]
name = "Breadboard"
mcu = "esp32"
build = "ESP32_GENERIC"
dpi = 143
rotation = 90
backlight.pin = 32

[boards.mine.display]
chip = "st7789"
width = 240
height = 320
sck = 25
mosi = 26
cs = 5
dc = 4
"""


def save(content):
    user_boards_path().parent.mkdir(parents=True, exist_ok=True)
    user_boards_path().write_bytes(content if isinstance(content, bytes) else content.encode())


def test_the_json_gives_each_board_as_it_is_held():
    boards = {each["id"]: each for each in json.loads(sidelight("boards", "--json").output)}
    outline = {id: (each["width"], each["height"], each["kind"]) for id, each in boards.items()}
    assert outline["cyd"] == (320, 240, "lcd")
    assert outline["trmnl"] == (800, 480, "epaper")
    assert outline["tc001"] == (32, 8, "matrix")
    assert boards["cyd"]["touch"]["cs"] == 33


def test_every_shipped_board_has_sources_and_claims_no_hardware():
    table = sidelight("boards").output
    for board in shipped_boards().values():
        assert len(board.sources) >= 2, board.id
        assert board.status in ("simulated", "experimental")
        assert board.name in table


def test_a_user_adds_a_board():
    save(OWN_BOARD)
    board = find_board(" Mine ")
    assert (board.width, board.height, board.status) == (320, 240, "untested")
    assert "Breadboard" in sidelight("boards").output


def test_an_override_changes_only_what_it_names():
    save("[boards.cyd]\ndisplay.mhz = 26\nbuzzer = false\n")
    board, shipped = find_board("cyd"), shipped_boards()["cyd"]
    assert (board.display.mhz, board.buzzer) == (26, None)
    assert (board.display.sck, board.touch, board.name) == (14, shipped.touch, shipped.name)
    assert (shipped.display.mhz, shipped.buzzer) == (40, 26)


def test_a_board_like_another_does_not_inherit_its_standing():
    save('[boards.plain]\nlike = "CYD"\ntouch = false\n')
    board = find_board("plain")
    assert (board.touch, board.display.chip, board.status) == (None, "ili9341", "untested")


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + OWN_BOARD.encode(),
        OWN_BOARD.replace("\n", "\r\n"),
        OWN_BOARD.replace("\n", "  \n\n").rstrip(),
        OWN_BOARD.replace("st7789", "ST7789").replace("mine", "Mine").replace('"esp32"', '"ESP32"'),
    ],
)
def test_the_file_may_be_saved_as_editors_save_it(saved):
    save(OWN_BOARD)
    clean = find_board("mine")
    save(saved)
    assert find_board("mine") == clean


@pytest.mark.parametrize(
    ("board", "change", "message"),
    [
        ("cyd", 'display.chip = "ssd1306"', 'display.chip must be "ili9341", '),
        ("cyd", "display.dc = 21", "backlight.pin is pin 21, which is already used by display.dc"),
        ("cyd", "display.dc = 35", "display.dc is pin 35, which is input-only on the esp32"),
        ("cyd", "display.dc = 24", "display.dc is pin 24, which the esp32 does not have"),
        ("cyd", "display.dc = 7", "display.dc is pin 7, which is wired to the esp32's flash"),
        ("cyd", "display.dc = 1", "display.dc is pin 1, which carries the esp32's USB link"),
        ("cyd", 'build = "ESP32_GENERIC-SPIRAM"', "led.pins is pin 16, which ESP32_GENERIC-SPIRAM"),
        ("t-display", "display.mhz = 40", "display.mhz is 40, which crashes an ESP32"),
        ("core2", "display.miso = 38", "display.mhz is 40, which crashes an ESP32"),
        ("cyd", "display.cs = false", "display.cs is missing, and the ili9341 needs it"),
        ("cyd", "display.width = 320", "display.width is 320, but the ili9341 holds 240 x 320"),
        ("cyd", "touch.spi = 1", "touch.sck must equal display.sck"),
        ("cyd", "touch.x_range = [9, 9]", "touch.x_range must have two different ends"),
        ("cyd", "battery.pin = 22", "battery.pin is pin 22, which cannot measure a voltage"),
        ("cyd", "led.pins = [4, 16]", "led.pins must list one pin, or three"),
        ("cyd", "hold_high = 4", "hold_high must be a list of pin numbers"),
        ("cyd", "touch = 3", "touch must be a table"),
        ("cyd", "dpi = false", "dpi is missing"),
        ("cyd", "bakclight.pin = 5", "bakclight. Did you mean boards.cyd.backlight?"),
        ("trmnl", 'display.tuning = "depg0290bs"', "display.tuning is meant for the ssd1680"),
        ("trmnl", "display.width = 796", "display.width and its offset must be multiples of 8"),
        ("xteink-x4", "display.spi = 2", "display.spi is 2, but the esp32c3 has only SPI 1"),
        ("cyd", 'build = "ESP32_GENERIC_S3"', "build is for the esp32s3, but mcu is esp32"),
        ("trmnl", "buzzer = 35", "buzzer is pin 35, which SEEED_XIAO_ESP32S3 uses for its PSRAM"),
        ("cyd", "display.width = 1", "display.width is 1, and must be 64 or more"),
        ("trmnl", "display.invert = true", "display.invert has no effect on the uc8179"),
        ("heltec-e290", "display.offset = [8, 2]", "display.offset has no effect on the ssd1680"),
        ("sunton-35r", "touch.sda = 22", "touch.sda is for I2C, and the xpt2046 is on SPI"),
        ("core2", "touch.scl = 32", "touch.sda and touch.scl must equal power.sda and power.scl"),
        ("xteink-x4", "buttons.next.adc = [900, 0]", "buttons.next.adc must go from a lower"),
        ("core2", "backlight.pin = 32", "backlight is lit by the axp power chip"),
        ("cyd", 'name = ""', "name must be a name in quotes"),
        ("new", 'like = "nothing"', "like is 'nothing', which is no shipped or earlier board"),
    ],
)
def test_a_fault_is_named_with_its_key_and_cause(board, change, message):
    save(f"[boards.{board}]\n{change}\n")
    output = sidelight("boards", code=1).output
    assert f"boards.{board}.{message}" in output
    assert str(user_boards_path()) in output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[boards.cyd\n", "not valid TOML"),
        (OWN_BOARD.encode("utf-16"), "not UTF-8"),
        ("version = 2\n", "version 2"),
        ('version = "1"\n', "version must be a whole number"),
        ("[cyd]\ndpi = 1\n", r"goes under \[boards.ID\]"),
        ('[boards."../up"]\nlike = "cyd"\n', "letters, digits"),
        ("[boards.cyd]\n[boards.CYD]\n", "twice"),
    ],
    ids=range(7),
)
def test_a_file_that_is_not_a_list_of_boards_is_refused(content, message):
    save(content)
    with pytest.raises(UserError, match=message):
        load_boards()


def test_a_mistyped_id_gets_a_suggestion():
    with pytest.raises(UserError, match="Did you mean trmnl"):
        find_board("trmnal")


def test_a_simulated_size_has_limits():
    assert any_size_board(500, 100).size(90) == (100, 500)
    with pytest.raises(UserError, match="from 64 to 1024"):
        any_size_board(5000, 100)
