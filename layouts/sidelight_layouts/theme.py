"""Colours by role. A drawing names roles, and only the painter looks up their values."""

# A state's index is also its colour, for marks and for text.
NEEDS_YOU, FAILED, REFUSED, WORKING, DONE, IDLE, UNKNOWN, ENDED = range(8)
BACKGROUND, CARD, PRESSED, TRACK = range(8, 12)
TEXT, MUTED = range(12, 14)
ALERT, ALERT_PRESSED, ON_FILL = range(14, 17)  # ON_FILL is text on ALERT
ADDED, REMOVED = range(17, 19)  # tints to put behind text
BLACK, WHITE, RED, GREEN, BLUE = range(19, 24)  # the same in every theme, for the test card

_PURE = (0x000000, 0xFFFFFF, 0xFF0000, 0x00FF00, 0x0000FF)


def colors(kind: str, name: "str | None") -> "tuple[int, ...]":
    """The value of each role, as 0xRRGGBB."""
    # fmt: off
    if kind == "epaper":
        ink, paper = (0xFFFFFF, 0) if name == "dark" else (0, 0xFFFFFF)
        return (ink,) * 8 + (
            paper, paper, paper, ink, ink, ink, ink, ink, paper, paper, paper,
            0, 0xFFFFFF, 0, 0, 0,
        )
    if kind == "matrix":  # LEDs wash pastels out to white
        return (
            0xFF8800, 0xFF0000, 0xA020FF, 0x0060FF, 0x00E020, 0x606060, 0x606060, 0x303030,
            0, 0, 0, 0x303030, 0xFFFFFF, 0x606060, 0xFF8800, 0xFF8800, 0, 0, 0,
        ) + _PURE
    if name == "light":
        return (
            0x8A5000, 0xB81C1C, 0x7036C8, 0x1456C0, 0x0C6832, 0x545C68, 0x545C68, 0x545C68,
            0xE7EBEF, 0xFFFFFF, 0xD6DFE7, 0xC4CAD4, 0x101318, 0x505864,
            0xFFB224, 0xFFD27A, 0x101318, 0xCFEFD8, 0xFBDCDA,
        ) + _PURE
    return (
        0xFFB224, 0xFF7870, 0xC9A0FF, 0x5CA8FF, 0x46CC7C, 0x9CA6B4, 0x9CA6B4, 0x9CA6B4,
        0x080C10, 0x181C21, 0x293039, 0x394152, 0xF4F6F8, 0xA5AEBD,
        0xFFB224, 0xFFD27A, 0x080C10, 0x143C26, 0x481C1C,
    ) + _PURE
    # fmt: on
