"""ST7789, 240 x 320."""

from sidelight_fw.drivers.lcd import Lcd


class Driver(Lcd):
    def setup(self, tuning: str) -> str:
        return "13"  # normal mode; its defaults serve for the rest
