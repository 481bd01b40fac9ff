"""A board's parts, built from its board.json. Only the drivers that it names are imported.

Backlights were checked against: M5GFX; LovyanGFX; CircuitPython. In doubt: M5GFX drives the StickC
Plus2 at 256 Hz and from 16%, which we follow. CircuitPython uses 50 kHz.
"""

import machine
from machine import PWM, Pin

from sidelight_fw.drivers.buttons import Buttons
from sidelight_fw.drivers.pins import hold_levels, open_spi, output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _driver(name: str) -> "Any":
    return getattr(__import__("sidelight_fw.drivers." + name).drivers, name)


class Hardware:
    def __init__(self, board: "dict[str, Any]", settings: "dict[str, Any]") -> None:
        hold_levels(board)
        self._rotation = board["rotation"]
        self._buzzer_pin = board.get("buzzer")
        self._buzzer: PWM | None = None
        self.has_buzzer = self._buzzer_pin is not None
        self._i2c: dict[int, machine.I2C] = {}
        self._open_lights(board.get("backlight"), board.get("led"))
        self.buttons = Buttons(board)

        power, battery = board.get("power"), board.get("battery")
        self._power = _driver(power["chip"]).Driver(self._open_i2c(power)) if power else None
        self._gauge = _driver("battery").Divider(battery) if battery else self._power

        display = board["display"]
        spi = None if board["kind"] == "matrix" else open_spi(display, display["mhz"])
        self.display = _driver(display["chip"]).Driver(display, spi)
        self.touch = self._open_touch(board["touch"], display, spi) if "touch" in board else None
        self.configure(settings)

    def configure(self, settings: "dict[str, Any]") -> None:
        turns = settings.get("rotation", self._rotation) // 90
        self.display.configure(turns, settings)
        if self.touch:
            resistive = hasattr(self.touch, "read_raw")
            self.touch.configure(turns, settings.get("calibration") if resistive else None)

    def set_brightness(self, percent: int) -> None:
        light = self._backlight
        if isinstance(light, PWM):
            # Squared, since eyes notice low steps most.
            least = self._least_duty
            duty = percent and least + (65535 - least) * percent * percent // 10_000
            light.duty_u16(65535 - duty if self._backlight_dark else duty)
        elif light is not None:
            light(bool(percent) != self._backlight_dark)
        else:
            for part in (self._power, self.display):
                if part and hasattr(part, "set_brightness"):
                    part.set_brightness(percent)

    def tone(self, hertz: int) -> None:
        if self._buzzer:
            self._buzzer.deinit()
            self._buzzer = None
            output(self._buzzer_pin, 0)  # left high or floating, it hums or heats
        if hertz and self._buzzer_pin is not None:
            self._buzzer = PWM(Pin(self._buzzer_pin), freq=hertz, duty_u16=32768)

    def set_led(self, red: bool, green: bool, blue: bool) -> None:
        levels = (red, green, blue) if len(self._leds) == 3 else (red or green or blue,)
        for pin, level in zip(self._leds, levels):
            pin(bool(level) != self._led_dark)

    def battery_percent(self) -> "int | None":
        try:
            return self._gauge.battery_percent() if self._gauge else None
        except OSError:
            return None

    def _open_lights(self, backlight: "Any", led: "Any") -> None:
        """Each starts at the level at which it is dark."""
        self._backlight: PWM | Pin | None = None
        self._backlight_dark = dark = bool(backlight and backlight["active_low"])
        if backlight:
            self._backlight = pin = Pin(backlight["pin"], Pin.OUT, value=dark)
            if backlight["pwm"]:
                self._least_duty = backlight["least_duty"] * 656
                self._backlight = PWM(pin, freq=backlight["hertz"], duty_u16=65535 * dark)
        self._led_dark = dark = bool(led and led["active_low"])
        self._leds = [Pin(number, Pin.OUT, value=dark) for number in led["pins"]] if led else []

    def _open_i2c(self, wiring: "dict[str, Any]") -> "machine.I2C":
        buses, sda = self._i2c, wiring["sda"]
        if sda not in buses:
            buses[sda] = machine.I2C(len(buses), sda=Pin(sda), scl=Pin(wiring["scl"]), freq=400_000)
        return buses[sda]

    def _open_touch(self, wiring: "dict[str, Any]", display: "dict[str, Any]", spi: "Any") -> "Any":
        driver = _driver(wiring["chip"]).Driver
        if "sda" in wiring:
            return driver(wiring, display, self._open_i2c(wiring))
        return driver(wiring, display, spi if wiring["spi"] == display["spi"] else None)
