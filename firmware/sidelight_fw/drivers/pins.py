"""Pins and buses, opened without a glitch.

Checked against: MicroPython `ports/esp32`, at the 1.29 preview. In doubt: changes between the
preview and the release.
"""

import time

from machine import SPI, Pin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def output(number: "int | None", level: int) -> "Any":
    """None for a line that the board lacks."""
    return None if number is None else Pin(number, Pin.OUT, value=level)


def hold_levels(board: "dict[str, Any]") -> None:
    """Latch the power, silence the buzzer, and keep other chips off the display's bus."""
    for number in board["hold_high"]:
        output(number, 1)
    for number in board["hold_low"] + [board.get("buzzer")]:
        output(number, 0)
    output(board.get("touch", {}).get("cs"), 1)


def pulse_reset(number: "int | None", wait_ms: int, low_ms: int = 10) -> None:
    pin = output(number, 1)
    if pin is not None:
        time.sleep_ms(10)
        pin(0)
        time.sleep_ms(low_ms)
        pin(1)
        time.sleep_ms(wait_ms)


def open_spi(wiring: "dict[str, Any]", megahertz: float) -> SPI:
    # Left unnamed, MISO would take a default pin that may be in use.
    miso: Any = Pin(wiring["miso"]) if "miso" in wiring else None
    return SPI(
        wiring["spi"],
        baudrate=int(megahertz * 1_000_000),
        polarity=0,
        phase=0,
        sck=Pin(wiring["sck"]),
        mosi=Pin(wiring["mosi"]),
        miso=miso,
    )
