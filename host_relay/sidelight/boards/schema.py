"""The shape of a board in boards.toml. Sizes and axes are those at rotation 0."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

VERSION = 1

Kind = Literal["lcd", "epaper", "matrix"]
Rotation = Literal[0, 90, 180, 270]
Mcu = Literal["esp32", "esp32s3", "esp32c3"]
DisplayChip = Literal[
    "ili9341",
    "ili9342c",
    "ili9342e",
    "st7789",
    "st7796",
    "gc9a01",
    "uc8179",
    "ssd1677",
    "ssd1680",
    "ws2812",
]
TouchChip = Literal["xpt2046", "cst816", "ft6336", "gt911", "cst328", "cst226", "cst3530"]
Role = Literal["next", "select", "back"]

# A description finishes the sentence "It must be ...".
Pin = Annotated[int, Meta(ge=0, le=48)]
Pixels = Annotated[int, Meta(ge=1, le=2048)]
Megahertz = Annotated[float, Meta(ge=0.1, le=80)]
_Count = Annotated[int, Meta(ge=0, le=4095)]
Pair = Annotated[tuple[_Count, _Count], Meta(description="two whole numbers from 0 to 4095")]
Pins = Annotated[list[Pin], Meta(description="a list of pin numbers, like [4, 12]")]
UsbIds = Annotated[
    list[Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{4}:[0-9a-fA-F]{4}\Z")]],
    Meta(description='a list like ["1a86:7523"]'),
]
Build = Annotated[
    str,
    Meta(
        pattern=r"^[A-Z0-9_]+(-[A-Z0-9_]+)?\Z",
        description='a MicroPython build, like "ESP32_GENERIC" or "ESP32_GENERIC_S3-SPIRAM_OCT"',
    ),
]


class Display(Struct, kw_only=True, frozen=True):
    """SPI mode 0. An LED matrix has only `data` and `snake`."""

    chip: DisplayChip
    width: Pixels
    height: Pixels
    spi: Literal[1, 2] = 1
    mhz: Megahertz = 20
    sck: Pin | None = None
    mosi: Pin | None = None
    miso: Pin | None = None
    cs: Pin | None = None
    dc: Pin | None = None
    reset: Pin | None = None
    busy: Pin | None = None
    offset: Pair = (0, 0)  # the column and row address of the top left pixel
    memory: Pair | None = None  # columns and rows, where the chip is strapped to fewer
    mirrored: bool = False  # the glass shows memory right to left, so upright needs MX
    color_order: Literal["rgb", "bgr"] = "rgb"
    invert: bool = False
    tuning: Literal["standard", "cyd", "depg0290bs"] = "standard"  # voltages or waveform
    data: Pin | None = None
    snake: bool = True  # odd rows of a matrix run backwards

    @property
    def kind(self) -> Kind:
        if self.chip in ("uc8179", "ssd1677", "ssd1680"):
            return "epaper"
        return "matrix" if self.chip == "ws2812" else "lcd"


class Touch(Struct, kw_only=True, frozen=True):
    """The XPT2046 is on SPI, shared if `spi` is the display's; the others are on I2C."""

    chip: TouchChip
    spi: Literal[1, 2] | None = None
    sck: Pin | None = None
    mosi: Pin | None = None
    miso: Pin | None = None
    cs: Pin | None = None
    sda: Pin | None = None
    scl: Pin | None = None
    reset: Pin | None = None
    irq: Pin | None = None
    swap_axes: bool = False  # the chip's x is the glass's y
    # What the chip reads at the left and right edges, and at the top and bottom. Default: pixels.
    x_range: Pair | None = None
    y_range: Pair | None = None
    phantom_x: Pair | None = None  # columns in which touches are ignored


class Button(Struct, kw_only=True, frozen=True):
    pin: Pin
    active_high: bool = False
    adc: Pair | None = None  # on a resistor ladder: pressed from the first up to the second


class Buttons(Struct, kw_only=True, frozen=True):
    next: Button | None = None
    select: Button | None = None
    back: Button | None = None

    def by_role(self) -> dict[Role, Button]:
        roles: dict[Role, Button | None]
        roles = {"next": self.next, "select": self.select, "back": self.back}
        return {role: button for role, button in roles.items() if button}


class Backlight(Struct, kw_only=True, frozen=True):
    pin: Pin
    pwm: bool = True
    hertz: Annotated[int, Meta(ge=100, le=50_000)] = 5000
    least_duty: Annotated[int, Meta(ge=1, le=99)] = 2  # in percent; less cannot be read
    active_low: bool = False


class Led(Struct, kw_only=True, frozen=True):
    pins: Pins  # red, green and blue, or one
    active_low: bool = False


class Battery(Struct, kw_only=True, frozen=True):
    pin: Pin
    divider: Annotated[float, Meta(ge=1, le=20)] = 2
    enable: Pin | None = None  # high while measuring


class Power(Struct, kw_only=True, frozen=True):
    """`axp` is the M5Stack Core2's AXP192 or AXP2101, which feeds, resets and lights its LCD."""

    chip: Literal["axp", "sy6970"]
    sda: Pin
    scl: Pin


class Board(Struct, kw_only=True, frozen=True):
    id: str
    name: Annotated[str, Meta(pattern=r"\S", description="a name in quotes")]
    mcu: Mcu
    build: Build
    display: Display
    dpi: Annotated[int, Meta(ge=1, le=1000)]
    rotation: Rotation = 0  # until the user chooses
    round: bool = False
    usb: UsbIds = field(default_factory=list)
    flash_baud: Annotated[int, Meta(ge=9600, le=2_000_000)] = 460_800
    family: str | None = None  # boards that only their panels tell apart
    hold_high: Pins = field(default_factory=list)  # driven before anything else
    hold_low: Pins = field(default_factory=list)
    power: Power | None = None
    backlight: Backlight | None = None
    touch: Touch | None = None
    buttons: Buttons = Buttons()
    buzzer: Pin | None = None
    led: Led | None = None
    battery: Battery | None = None
    status: Literal["untested", "experimental", "simulated", "hardware"] = "untested"
    notes: str = ""
    warning: str = ""  # shown before flashing, which then needs a backup
    sources: list[str] = field(default_factory=list)

    @property
    def kind(self) -> Kind:
        return self.display.kind

    @property
    def width(self) -> int:
        return self.size(self.rotation)[0]

    @property
    def height(self) -> int:
        return self.size(self.rotation)[1]

    def size(self, rotation: int) -> tuple[int, int]:
        """Turning by 90 takes the point (x, y) of a W x H glass to (y, W - 1 - x)."""
        width, height = self.display.width, self.display.height
        return (height, width) if rotation % 180 else (width, height)
