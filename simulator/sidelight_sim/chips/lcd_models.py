"""What sets the LCD controllers apart: memory, clock, vendor commands and their locks."""

from dataclasses import dataclass

from sidelight_sim.chips.base import Size, parameter_counts

_MIPI = "00 01 10 11 13 20 21 26:1 28 29 2A:4 2B:4 34 35:0-1 36:1 38 3A:1 51:1 53:1 55:1 "


@dataclass(frozen=True)
class LcdModel:
    memory: Size
    fastest_hertz: int
    counts: dict[int, range]
    # The `locked` commands work only while the last `key_commands` and their data spell `key`.
    key: bytes = b""
    key_commands: bytes = b""
    locked: frozenset[int] = frozenset()
    needed: frozenset[int] = frozenset()  # no picture is known to come without these
    loads_in: float = 0.0  # seconds after a reset in which it overwrites the locked registers


def _commands(table: str) -> frozenset[int]:
    return frozenset(parameter_counts(table))


_ILI9341 = (
    "B0:1 B1:2 B4:1 B6:3-4 B7:1 C0:1 C1:1 C5:2 C7:1 CB:5 CF:3 E0:15 E1:15 E8:3 EA:2 ED:4 EF:3 "
    "F2:1 F6:3 F7:1"
)
_ILI9342C = "B0:1 B1:2 B4:1 B6:3-4 B7:1 C0:2 C1:1 C5:1 E0:15 E1:15 F6:3"
_ILI9342E = "B1:1 B7:4 C8:1 C9:1 CA:1 CB:1 D5:1 E4:15 E5:15"
_ST7789 = "B0:2 B2:5 B7:1 BB:1 C0:1 C2:1-2 C3:1 C4:1 C5:1 C6:1 D0:2 D6:1 E0:14 E1:14"
_ST7796 = "B0:1 B1:2 B4:1 B5:4 B6:3 B7:1 C0:2 C1:1 C2:1 C5:1 E0:14 E1:14 E8:8"
_GC9A01 = (
    "62:12 63:12 64:7 66:10 67:10 74:7 84:1 85:1 86:1 87:1 88:1 89:1 8A:1 8B:1 8C:1 8D:1 8E:1 "
    "8F:1 90:4 98:2 AE:1 B6:2 BC:1 BD:1 BE:1 C3:1 C4:1 C9:1 CD:1 DF:3 E1:2 E8:1 EB:1 ED:2 F0:6 "
    "F1:6 F2:6 F3:6 FF:3"
)

LCD_MODELS = {
    # Ilitek rates its chips at 10 MHz; 40 is what the boards are sold running.
    "ili9341": LcdModel((240, 320), 40_000_000, parameter_counts(_MIPI + _ILI9341)),
    "ili9342c": LcdModel(
        (320, 240),
        40_000_000,
        parameter_counts(_MIPI + "C8:3 " + _ILI9342C),
        key=bytes.fromhex("C8 FF 93 42"),
        key_commands=b"\xc8",
        locked=_commands(_ILI9342C),
    ),
    "ili9342e": LcdModel(
        (320, 240),
        40_000_000,
        parameter_counts(_MIPI + "DD:1 " + _ILI9342E),
        key=bytes.fromhex("DD 01"),
        key_commands=b"\xdd",
        locked=_commands(_ILI9342E),
        loads_in=0.120,
    ),
    "st7789": LcdModel((240, 320), 62_500_000, parameter_counts(_MIPI + _ST7789)),
    "st7796": LcdModel(
        (320, 480),
        66_000_000,
        parameter_counts(_MIPI + "F0:1 " + _ST7796),
        key=bytes.fromhex("F0 C3 F0 96"),
        key_commands=b"\xf0",
        locked=_commands(_ST7796),
    ),
    "gc9a01": LcdModel(
        (240, 240),
        100_000_000,
        parameter_counts(_MIPI + "FE EF 70:9 " + _GC9A01),
        key=bytes.fromhex("FE EF"),
        key_commands=b"\xfe\xef",
        locked=_commands(_GC9A01),
        needed=_commands(_GC9A01),
    ),
}
