"""ILI9342C, 320 x 240."""

from sidelight_fw.drivers.lcd import Lcd


class Driver(Lcd):
    def setup(self, tuning: str) -> str:
        # Unlock, power, interface and scan.
        return "C8FF9342 C01212 C103 C5F2 B0E0 F6010000 B608821D04"
