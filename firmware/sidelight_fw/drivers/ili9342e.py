"""ILI9342E, 320 x 240. Its own registers differ from the ILI9342C's.

Checked against: A copy of M5GFX's list in another project; a review of its reset timing. In doubt:
the original was not seen.
"""

from sidelight_fw.drivers.lcd import Lcd


class Driver(Lcd):
    def setup(self, tuning: str) -> str:
        return (
            "DD01 "  # unlock
            "D500 B122 C838 CB1C C91A CA1A B75A411119 "  # frame rate and power
            "E40408110612073A7647070F0A111905 E5020307061207365F4806100C161409"  # gamma
        )
