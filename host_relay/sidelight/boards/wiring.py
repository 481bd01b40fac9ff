"""Wiring that fits the schema and still cannot work, refused before it reaches a board."""

from collections.abc import Iterator
from typing import NamedTuple

from sidelight.boards.schema import Board, Display, Touch

# Columns and rows of each chip's memory.
MEMORY = {
    "ili9341": (240, 320),
    "ili9342c": (320, 240),
    "ili9342e": (320, 240),
    "st7789": (240, 320),
    "st7796": (320, 480),
    "gc9a01": (240, 240),
    "uc8179": (800, 600),
    "ssd1677": (960, 680),
    "ssd1680": (176, 296),
    "ws2812": (64, 64),
}
SMALLEST_SIDE = {"lcd": 64, "epaper": 64, "matrix": 8}
_NEEDS = {
    "lcd": ("sck", "mosi", "cs", "dc"),
    "epaper": ("sck", "mosi", "cs", "dc", "reset", "busy"),
    "matrix": ("data",),
}
_BUS_LINES = ("sck", "mosi", "miso", "sda", "scl")
_TUNED_CHIP = {"cyd": "ili9341", "depg0290bs": "ssd1680"}
_PINS = {
    "esp32": {*range(24), 25, 26, 27, *range(32, 40)},
    "esp32s3": {*range(22), *range(26, 49)},
    "esp32c3": {*range(22)},
}
# The C3's 12 and 13 are free where the flash is wired for two data lines.
_FLASH_PINS = {"esp32": range(6, 12), "esp32s3": range(26, 33), "esp32c3": range(14, 18)}
_PSRAM_PINS = {
    "ESP32_GENERIC-SPIRAM": range(16, 18),
    "ESP32_GENERIC_S3-SPIRAM_OCT": range(33, 38),
    "SEEED_XIAO_ESP32S3": range(33, 38),
}
_GENERIC_BUILDS = {
    "ESP32_GENERIC": "esp32",
    "ESP32_GENERIC_S3": "esp32s3",
    "ESP32_GENERIC_C3": "esp32c3",
}
_CONSOLE_PINS = {"esp32": (1, 3), "esp32s3": (19, 20), "esp32c3": (18, 19)}
_ADC_PINS = {
    "esp32": {0, 2, 4, *range(12, 16), 25, 26, 27, *range(32, 40)},
    "esp32s3": {*range(1, 21)},
    "esp32c3": {*range(5)},
}
_ESP32_INPUT_ONLY = range(34, 40)
_ESP32_NATIVE_SPI = {1: (14, 13, 12), 2: (18, 23, 19)}
_ESP32_ROUTED_MHZ = 32  # clocks round to the nearest 80/n; from here on that may be 40

Fault = tuple[str, str]  # a key, and the rest of a sentence about it


class _Use(NamedTuple):
    key: str
    pin: int
    direction: str  # "in", "out" or "adc"
    bus: str | None = None  # uses of one bus line may share a pin


def faults(board: Board) -> Iterator[Fault]:
    built_for = _GENERIC_BUILDS.get(board.build.partition("-")[0], board.mcu)
    if built_for != board.mcu:
        yield "build", f"is for the {built_for}, but mcu is {board.mcu}"
    yield from _display_faults(board)
    if board.touch:
        yield from _touch_faults(board, board.touch)
        yield from _i2c_faults(board, board.touch)
    if board.backlight and board.power and board.power.chip == "axp":
        yield "backlight", "is lit by the axp power chip. Set it to false"
    if board.led and len(board.led.pins) not in (1, 3):
        yield "led.pins", "must list one pin, or three for red, green and blue"
    if board.buttons.by_role() and not board.buttons.next:
        yield "buttons.next", "is missing, and the other buttons need it to move the focus"
    for role, button in board.buttons.by_role().items():
        if button.adc and button.adc[0] >= button.adc[1]:
            yield f"buttons.{role}.adc", "must go from a lower reading to a higher one"
    yield from _pin_faults(board)


def _display_faults(board: Board) -> Iterator[Fault]:
    display = board.display
    for name in _NEEDS[board.kind]:
        if getattr(display, name) is None:
            yield f"display.{name}", f"is missing, and the {display.chip} needs it"
    for name in _unheeded(display):
        yield f"display.{name}", f"has no effect on the {display.chip}. Set it to false"
    columns, rows = display.memory or MEMORY[display.chip]
    sides = (("width", display.width, columns), ("height", display.height, rows))
    for (name, size, most), offset in zip(sides, display.offset, strict=True):
        if size < SMALLEST_SIDE[board.kind]:
            yield f"display.{name}", f"is {size}, and must be {SMALLEST_SIDE[board.kind]} or more"
        if size + offset > most:
            at = f" at offset {offset}" if offset else ""
            limit = f"the {display.chip} holds {columns} x {rows} at rotation 0"
            yield f"display.{name}", f"is {size}{at}, but {limit}"
    if board.kind == "epaper" and (display.width % 8 or display.offset[0] % 8):
        yield "display.width", "and its offset must be multiples of 8 on e-paper"
    tuned = _TUNED_CHIP.get(display.tuning, display.chip)
    if tuned != display.chip:
        yield "display.tuning", f"is meant for the {tuned}, not the {display.chip}"
    if board.kind != "matrix":
        yield from _bus_faults(board, "display", display)
        if board.mcu == "esp32" and display.mhz >= _ESP32_ROUTED_MHZ:
            yield from _clock_faults(display)


def _unheeded(display: Display) -> list[str]:
    shifts_columns = display.chip in ("ssd1677", "ssd1680")
    given = {
        "mirrored": display.mirrored,
        "invert": display.invert,
        "color_order": display.color_order != "rgb",
        "memory": display.memory,
        "offset": display.offset[1] or (display.offset[0] and not shifts_columns),
    }
    return [name for name, value in given.items() if value and display.kind != "lcd"]


def _clock_faults(display: Display) -> Iterator[Fault]:
    sck, mosi, miso = _ESP32_NATIVE_SPI[display.spi]
    if (display.sck, display.mosi) != (sck, mosi) or display.miso not in (miso, None):
        native = f"SPI {display.spi} is that fast only with sck {sck}, mosi {mosi} and miso {miso}"
        yield "display.mhz", f"is {display.mhz:g}, which crashes an ESP32: {native}. Use 26"


def _bus_faults(board: Board, key: str, device: Display | Touch) -> Iterator[Fault]:
    if board.mcu == "esp32c3" and device.spi == 2:
        yield f"{key}.spi", "is 2, but the esp32c3 has only SPI 1"


def _touch_faults(board: Board, touch: Touch) -> Iterator[Fault]:
    resistive = touch.chip == "xpt2046"
    needs = ("spi", "sck", "mosi", "miso", "cs", "x_range", "y_range")
    for name in needs if resistive else ("sda", "scl"):
        if getattr(touch, name) is None:
            yield f"touch.{name}", f"is missing, and the {touch.chip} needs it"
    for name in ("sda", "scl") if resistive else ():
        if getattr(touch, name) is not None:
            yield f"touch.{name}", "is for I2C, and the xpt2046 is on SPI. Set it to false"
    for name, ends in (("x_range", touch.x_range), ("y_range", touch.y_range)):
        if ends and ends[0] == ends[1]:
            yield f"touch.{name}", "must have two different ends"
    yield from _bus_faults(board, "touch", touch)
    if resistive and touch.spi == board.display.spi:
        for name in ("sck", "mosi", "miso"):
            if getattr(touch, name) != getattr(board.display, name):
                yield f"touch.{name}", f"must equal display.{name}, as both are on SPI {touch.spi}"


def _i2c_faults(board: Board, touch: Touch) -> Iterator[Fault]:
    if board.power is None or touch.sda is None:
        return
    shared = (touch.sda == board.power.sda, touch.scl == board.power.scl)
    if not all(shared) and (any(shared) or board.mcu == "esp32c3"):
        yield "touch.sda", "and touch.scl must equal power.sda and power.scl, to share their bus"


def _pin_faults(board: Board) -> Iterator[Fault]:
    users: dict[int, _Use] = {}
    for use in _uses(board):
        first = users.setdefault(use.pin, use)
        cause = _unusable(board, use)
        if not cause and first is not use and (use.bus is None or use.bus != first.bus):
            cause = f"is already used by {first.key}"
        if cause:
            yield use.key, f"is pin {use.pin}, which {cause}"


def _unusable(board: Board, use: _Use) -> str | None:
    if use.pin not in _PINS[board.mcu]:
        return f"the {board.mcu} does not have"
    if use.pin in _FLASH_PINS[board.mcu]:
        return f"is wired to the {board.mcu}'s flash"
    if use.pin in _PSRAM_PINS.get(board.build, ()):
        return f"{board.build} uses for its PSRAM"
    if use.pin in _CONSOLE_PINS[board.mcu]:
        return f"carries the {board.mcu}'s USB link"
    if use.direction == "out" and board.mcu == "esp32" and use.pin in _ESP32_INPUT_ONLY:
        return "is input-only on the esp32"
    if use.direction == "adc" and use.pin not in _ADC_PINS[board.mcu]:
        return f"cannot measure a voltage on the {board.mcu}"
    return None


def _uses(board: Board) -> Iterator[_Use]:
    for key, part in (("display", board.display), ("touch", board.touch), ("power", board.power)):
        for name in (*_BUS_LINES, "cs", "dc", "reset", "data", "busy", "irq"):
            pin = getattr(part, name, None)
            if pin is not None:
                line = f"{name}{getattr(part, 'spi', None) or ''}" if name in _BUS_LINES else None
                direction = "in" if name in ("miso", "busy", "irq") else "out"
                yield _Use(f"{key}.{name}", pin, direction, line)
    for role, button in board.buttons.by_role().items():
        direction, ladder = ("adc", "ladder") if button.adc else ("in", None)
        yield _Use(f"buttons.{role}.pin", button.pin, direction, ladder)
    if board.battery:
        yield _Use("battery.pin", board.battery.pin, "adc")
    outputs: dict[str, list[int] | list[int | None]] = {
        "backlight.pin": [board.backlight.pin] if board.backlight else [],
        "buzzer": [board.buzzer],
        "led.pins": board.led.pins if board.led else [],
        "battery.enable": [board.battery.enable] if board.battery else [],
        "hold_high": board.hold_high,
        "hold_low": board.hold_low,
    }
    for key, pins in outputs.items():
        yield from (_Use(key, pin, "out") for pin in pins if pin is not None)
