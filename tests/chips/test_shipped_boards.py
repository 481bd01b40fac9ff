"""The shipped boards' wiring, copied from their sources a second time and not from boards.toml."""

import pytest

from sidelight.boards.catalogue import load_boards
from sidelight_sim.chips.facts import SHIPPED

N = None
CYD = {"cyd", "cyd-usbc", "cyd-st7789", "cyd-ili9342"}
# SPI bus, SCK, MOSI, MISO, CS, D/C, reset, and the backlight or BUSY.
DISPLAYS = {
    **dict.fromkeys(CYD, (1, 14, 13, 12, 15, 2, N, 21)),
    "sunton-35c": (1, 14, 13, 12, 15, 2, N, 27),
    "sunton-35r": (1, 14, 13, 12, 15, 2, N, 27),
    "waveshare-2": (1, 39, 38, 40, 45, 42, N, 1),
    "waveshare-2.8": (1, 40, 45, 46, 42, 41, 39, 5),
    "waveshare-2.8-v2": (1, 40, 45, 46, 42, 41, 39, 5),
    "waveshare-1.28": (1, 10, 11, 12, 9, 8, 14, 2),
    "t-display-s3-pro": (1, 18, 17, 8, 39, 9, 47, 48),
    "core2": (2, 18, 23, N, 5, 15, N, N),
    "core2-e": (2, 18, 23, N, 5, 15, N, N),
    "stickc-plus2": (1, 13, 15, N, 5, 14, 12, 27),
    "t-display": (2, 18, 19, N, 5, 16, 23, 4),
    "trmnl": (1, 7, 9, N, 44, 10, 38, 4),
    "xteink-x4": (1, 8, 10, N, 21, 4, 5, 6),
    "heltec-e290": (1, 2, 1, N, 3, 4, 5, 6),
}
TOUCH = {
    **{
        it: {"chip": "xpt2046", "sck": 25, "mosi": 32, "miso": 39, "cs": 33, "irq": 36}
        for it in CYD
    },
    "sunton-35c": {"chip": "gt911", "sda": 33, "scl": 32, "reset": 25, "irq": 21},
    "sunton-35r": {"chip": "xpt2046", "sck": 14, "mosi": 13, "miso": 12, "cs": 33, "irq": 36},
    "waveshare-2": {"chip": "cst816", "sda": 48, "scl": 47, "reset": N, "irq": 46},
    "waveshare-2.8": {"chip": "cst328", "sda": 1, "scl": 3, "reset": 2, "irq": 4},
    "waveshare-2.8-v2": {"chip": "cst3530", "sda": 1, "scl": 3, "reset": 2, "irq": 4},
    "waveshare-1.28": {"chip": "cst816", "sda": 6, "scl": 7, "reset": 13, "irq": 5},
    "t-display-s3-pro": {"chip": "cst226", "sda": 5, "scl": 6, "reset": 13, "irq": N},
    "core2": {"chip": "ft6336", "sda": 21, "scl": 22, "reset": N, "irq": 39},
    "core2-e": {"chip": "ft6336", "sda": 21, "scl": 22, "reset": N, "irq": 39},
}
# Processor, buttons, buzzer, LED, and the battery's pin with the one that enables it.
OTHERS = {
    **{it: ("esp32", {0}, 26, [4, 16, 17], N) for it in {*CYD, "sunton-35c", "sunton-35r"}},
    "waveshare-2": ("esp32s3", set(), N, N, (5, N)),
    "waveshare-2.8": ("esp32s3", {0}, N, N, (8, N)),
    "waveshare-2.8-v2": ("esp32s3", {0}, N, N, (8, N)),
    "waveshare-1.28": ("esp32s3", {0}, N, N, (1, N)),
    "t-display-s3-pro": ("esp32s3", {0, 12, 16}, N, N, N),
    "core2": ("esp32", set(), N, N, N),
    "core2-e": ("esp32", set(), N, N, N),
    "stickc-plus2": ("esp32", {35, 37, 39}, 2, [19], (38, N)),
    "t-display": ("esp32", {0, 35}, N, N, (34, 14)),
    "trmnl": ("esp32s3", {2, 3, 5}, N, [21], (1, 6)),
    "xteink-x4": ("esp32c3", {1, 2}, N, N, (0, N)),
    "heltec-e290": ("esp32s3", {0, 21}, N, [45], (7, 46)),
    "tc001": ("esp32", {14, 26, 27}, 15, N, N),
}


def test_every_shipped_board_is_stated_here_and_in_the_models():
    assert set(load_boards()) == set(OTHERS) == set(SHIPPED)


@pytest.mark.parametrize("board_id", SHIPPED)
def test_the_pins_are_those_of_the_sources(board_id):
    board = load_boards()[board_id]
    at = board.display
    if board.kind == "matrix":
        assert at.data == 32
    else:
        last = board.backlight.pin if board.backlight else at.busy
        assert (at.spi, at.sck, at.mosi, at.miso, at.cs, at.dc, at.reset, last) == DISPLAYS[
            board_id
        ]
    touch = TOUCH.get(board_id)
    assert (board.touch and {name: getattr(board.touch, name) for name in touch}) == touch
    assert OTHERS[board_id] == (
        board.mcu,
        {button.pin for button in board.buttons.by_role().values()},
        board.buzzer,
        board.led and board.led.pins,
        board.battery and (board.battery.pin, board.battery.enable),
    )
