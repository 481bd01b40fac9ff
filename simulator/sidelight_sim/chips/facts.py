"""What each shipped board physically is, stated apart from boards.toml so that its mistakes show.

Whatever a user has added or overridden is believed instead.
"""

from dataclasses import dataclass, field, replace

from sidelight.boards.catalogue import shipped_boards
from sidelight.boards.schema import Board
from sidelight.boards.wiring import MEMORY
from sidelight_sim.chips.base import Point, Size
from sidelight_sim.chips.panel import Panel


@dataclass(frozen=True)
class Axes:
    """What the touch chip reads at the left and right edges, and at the top and bottom."""

    across: Point | None = None  # None: pixels
    down: Point | None = None
    swapped: bool = False

    def reading(self, point: Point, panel: Panel) -> Point:
        x, y = (
            at if ends is None else round(ends[0] + (ends[1] - ends[0]) * (at + 0.5) / pixels)
            for at, ends, pixels in zip(point, (self.across, self.down), panel.size, strict=True)
        )
        return (y, x) if self.swapped else (x, y)


@dataclass(frozen=True)
class Facts:
    controller: str
    panel: Panel
    axes: Axes = Axes()
    memory: Size | None = None  # None: all that the controller has
    stores_partial_waveform: bool = True
    snake: bool = True
    must_be_high: dict[int, str] = field(default_factory=dict)  # and what happens otherwise
    panel_power: int | None = None
    backlight_counts_pulses: bool = False
    backlight_fastest_hertz: int = 50_000
    backlight_least_duty: float = 0.01


_SD = "the SD card on the same bus may be selected"
_LATCH = "the board switches off on battery"
_RESISTIVE = Axes((3800, 240), (200, 3700))
_CYD = Panel(240, 320, mirrored=True, bgr=True)
_SUNTON = Panel(320, 480, mirrored=True, bgr=True)
_IPS = Panel(240, 320, inverted=True)
_CORE2 = Panel(320, 240, bgr=True, inverted=True)
_STICK = Panel(135, 240, left=52, top=40, inverted=True)

SHIPPED = {
    "cyd": Facts("ili9341", _CYD, _RESISTIVE),
    "cyd-usbc": Facts("ili9341", replace(_CYD, inverted=True), _RESISTIVE),
    "cyd-st7789": Facts("st7789", Panel(240, 320), _RESISTIVE),
    "cyd-ili9342": Facts(
        "ili9342c", Panel(320, 240, bgr=True), Axes((200, 3700), (240, 3800), swapped=True)
    ),
    "sunton-35c": Facts("st7796", _SUNTON),
    "sunton-35r": Facts("st7796", _SUNTON, _RESISTIVE),
    "waveshare-2": Facts("st7789", _IPS, must_be_high={41: _SD}),
    "waveshare-2.8": Facts("st7789", _IPS, must_be_high={7: _LATCH}),
    "waveshare-2.8-v2": Facts("st7789", _IPS, must_be_high={7: _LATCH}),
    "waveshare-1.28": Facts("gc9a01", Panel(240, 240, mirrored=True, bgr=True, inverted=True)),
    "t-display-s3-pro": Facts(
        "st7796",
        Panel(222, 480, left=49, mirrored=True, bgr=True, inverted=True),
        must_be_high={14: _SD},
        backlight_counts_pulses=True,
    ),
    "core2": Facts("ili9342c", _CORE2, must_be_high={4: _SD}),
    "core2-e": Facts("ili9342e", _CORE2, must_be_high={4: _SD}),
    "stickc-plus2": Facts(
        "st7789",
        _STICK,
        must_be_high={4: _LATCH},
        backlight_fastest_hertz=256,
        backlight_least_duty=40 / 255,
    ),
    "t-display": Facts("st7789", _STICK),
    "trmnl": Facts("uc8179", Panel(800, 480)),
    "xteink-x4": Facts(
        "ssd1677", Panel(800, 480, flipped=True), must_be_high={12: _SD, 13: _LATCH}
    ),
    "heltec-e290": Facts(
        "ssd1680",
        Panel(128, 296, left=8),
        stores_partial_waveform=False,
        must_be_high={8: "the LoRa radio may be selected"},
        panel_power=18,
    ),
    "tc001": Facts("ws2812", Panel(32, 8)),
}


def facts_of(board: Board) -> Facts:
    facts = _believed(board)
    shipped, known = shipped_boards().get(board.id), SHIPPED.get(board.id)
    if shipped is None or known is None:
        return facts
    if board.display == shipped.display:
        facts = replace(
            facts,
            controller=known.controller,
            panel=known.panel,
            memory=known.memory,
            stores_partial_waveform=known.stores_partial_waveform,
            snake=known.snake,
        )
    if board.touch == shipped.touch and board.display == shipped.display:
        facts = replace(facts, axes=known.axes)
    if board.hold_high == shipped.hold_high:
        facts = replace(facts, must_be_high=known.must_be_high, panel_power=known.panel_power)
    if board.backlight == shipped.backlight:
        facts = replace(
            facts,
            backlight_counts_pulses=known.backlight_counts_pulses,
            backlight_fastest_hertz=known.backlight_fastest_hertz,
            backlight_least_duty=known.backlight_least_duty,
        )
    return facts


def _believed(board: Board) -> Facts:
    display, touch = board.display, board.touch
    left, top = display.offset
    if display.mirrored:  # the table counts from the panel's left, which is the memory's end
        left = (display.memory or MEMORY[display.chip])[0] - display.width - left
    panel = Panel(
        display.width,
        display.height,
        left,
        top,
        mirrored=display.mirrored,
        flipped=display.chip == "ssd1677",
        bgr=display.color_order == "bgr",
        inverted=display.invert,
    )
    return Facts(
        display.chip,
        panel,
        Axes(touch.x_range, touch.y_range, touch.swap_axes) if touch else Axes(),
        memory=display.memory,
        stores_partial_waveform=display.tuning != "depg0290bs",
        snake=display.snake,
        must_be_high=dict.fromkeys(board.hold_high, "the board's table is not obeyed"),
    )
