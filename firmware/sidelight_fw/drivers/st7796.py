"""ST7796, 320 x 480.

Checked against: TFT_eSPI; ESPHome; CircuitPython or arduino-esp32 for pins. In doubt: the 3.5-inch
boards' pins were read in Sunton's files alone.
"""

from sidelight_fw.drivers.lcd import Lcd


class Driver(Lcd):
    def setup(self, tuning: str) -> str:
        return (
            "F0C3 F096 "  # unlock
            "B401 B680023B "  # scan
            "E8408A00002919A533 C106 C2A7 C518 "  # power
            "E0F0090B0604152F54423C1714181B E1E0090B0604032B43423B1614171B "  # gamma
            "F03C F069"  # lock
        )
