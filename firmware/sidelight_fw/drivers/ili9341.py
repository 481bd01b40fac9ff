"""ILI9341, 240 x 320.

Checked against: ESPHome `mipi_spi`; CircuitPython; TFT_eSPI rotations; Sunton's PlatformIO boards.
In doubt: ESPHome runs the Cheap Yellow Display at 40 MHz and Sunton's files at 24. If the picture
is noisy, set `display.mhz = 26`.
"""

from sidelight_fw.drivers.lcd import Lcd

_TIMING = "CF00C130 ED64031281 E8850078 CB392C003402 F720 EA0000 B6088227 F200 2601 "
# Power, frame rate and gamma. Later Cheap Yellow Displays look washed out on the standard ones.
_TUNINGS = {
    "standard": "C023 C110 C53E28 C786 B10018 "
    "E00F312B0C0E084EF1370710030E0900 E1000E1403110731C148080F0C31360F",
    "cyd": "C010 C100 C53030 C7B7 B1001A "
    "E00F2A28080E0854A9430A0F00000000 E10015170711062B563C05100F3F3F0F",
}


class Driver(Lcd):
    def setup(self, tuning: str) -> str:
        return _TIMING + _TUNINGS[tuning]
