"""The M5Stack Core2's power chip: an AXP192, or from version 1.1 an AXP2101.

Checked against: M5GFX; M5Unified. In doubt: the AXP192's "cell fitted" bit was not checked.
"""

import time

from micropython import const

from sidelight_fw.drivers.battery import percent_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import I2C

_ADDRESS = const(0x34)
_CHIP_ID = const(0x03)
_AXP192 = const(0x03)
_AXP2101 = const(0x4A)


class Driver:
    """Powers the LCD and the touch chip, and takes them out of reset."""

    def __init__(self, i2c: "I2C") -> None:
        self._i2c = i2c
        chip = self._read(_CHIP_ID)
        if chip not in (_AXP192, _AXP2101):  # a guess could cut the processor's own supply
            raise OSError("unknown power chip " + hex(chip))
        self._older = chip == _AXP192
        self.set_brightness(0)
        if self._older:
            self._change(0x95, 0x72, 0x84)  # GPIO4, the reset line, is an output
            self._change(0x28, 0xFF, 0xF0)  # LDO2 gives 3.3 V
            self._change(0x12, 0xFF, 0x04)  # and is on
        else:
            self._change(0x90, 0x7B, 0x08)  # ALDO4 is on
            self._change(0x80, 0xFF, 0x05)  # and DCDC1 and DCDC3,
            self._change(0x82, 0, 0x12)  # both at 3.3 V
            self._change(0x84, 0, 0x6A)
        reset = 0x96 if self._older else 0x90
        self._change(reset, 0xFD, 0)
        time.sleep_ms(10)
        self._change(reset, 0xFF, 0x02)
        time.sleep_ms(120)

    def set_brightness(self, percent: int) -> None:
        """The backlight has a supply of its own, and dims with its voltage."""
        level = max(1, percent * 255 // 100)
        switch, bit = (0x12, 0x02) if self._older else (0x90, 0x10)
        if percent and self._older:
            self._change(0x27, 0x80, 0x48 + level // 8)
        elif percent:
            self._change(0x96, 0, (level + 0x281) // 0x20)
        self._change(switch, 0xFF ^ bit, bit if percent else 0)

    def battery_percent(self) -> "int | None":
        if self._older:
            if self._read(0x01) & 0x20:  # a cell is fitted
                return percent_at((self._read(0x78) << 4 | self._read(0x79) & 15) * 11 // 10)
        elif self._read(0x00) & 0x08:
            return min(100, self._read(0xA4))
        return None

    def _read(self, register: int) -> int:
        return self._i2c.readfrom_mem(_ADDRESS, register, 1)[0]

    def _change(self, register: int, keep: int, add: int) -> None:
        """The bits kept include those that feed the processor."""
        self._i2c.writeto_mem(_ADDRESS, register, bytes((self._read(register) & keep | add,)))
