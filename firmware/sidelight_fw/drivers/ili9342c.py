"""ILI9342C, 320 x 240.

Checked against: M5GFX; ESPHome; owners' Cheap Yellow Display projects. In doubt: on that board,
owners disagree on inversion and touch axes.
"""

from sidelight_fw.drivers.lcd import Lcd


class Driver(Lcd):
    def setup(self, tuning: str) -> str:
        return (
            "C8FF9342 "  # unlock
            "C01212 C103 C5F2 B0E0 F6010000 B608821D04 "  # power, interface and scan
            "E0000C1104110837894C060C0A2E340F E1000B11051309336748070E0B2E330F"  # gamma
        )
