"""GC9A01, 240 x 240 and round. Its maker documents few of these registers.

Checked against: TFT_eSPI; ESPHome; CircuitPython or arduino-esp32 for pins.
"""

from sidelight_fw.drivers.lcd import Lcd


class Driver(Lcd):
    def setup(self, tuning: str) -> str:
        return (
            "FE EF "  # unlock
            "EB14 8440 85FF 86FF 87FF 880A 8921 8A00 8B80 8C01 8D01 8EFF 8FFF "
            "B60000 "  # scan
            "9008080808 BD06 BC00 FF600104 C313 C413 C922 BE11 E1100E DF210C02 "
            "F045090808262A F143707236376F F245090808262A F343707236376F "  # gamma
            "ED1B0B AE77 CD63 700707040E0F09070803 E834 "
            "62180D71ED7070180F71EF7070 63181171F17070181371F37070 642829F101F10007 "
            "663C00CD67454510000000 67003C0000000154103298 7410858000004E00 983E07"
        )
