"""ST7789, 240 x 320.

Checked against: CircuitPython's four boards; TFT_eSPI offsets; Sunton. In doubt: Sunton alone uses
SPI mode 3 on the two-port board.
"""

from sidelight_fw.drivers.lcd import Lcd


class Driver(Lcd):
    def setup(self, tuning: str) -> str:
        return "13"  # normal mode; its defaults serve for the rest
