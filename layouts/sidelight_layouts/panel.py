"""The glass: its size, and the type and spacing that suit it."""

from math import sqrt

from sidelight_layouts.font import Font
from sidelight_layouts.theme import colors

_TOUCH_MM = 7


def font_names(width: int, height: int, dpi: int, kind: str) -> "list[str]":
    """The small, body, label, strong, title, huge and mono faces, whichever way up."""
    if kind == "matrix":
        return []
    # fmt: off
    if kind == "epaper":
        if _is_large(width, height, dpi):
            return [
                "ink16", "ink19", "inkbold19", "inkbold24", "inkbold28", "inkbold42", "inkmono18",
            ]
        return ["ink10", "ink11", "inkbold11", "inkbold12", "inkbold15", "inkbold24", "inkmono12"]
    if _is_large(width, height, dpi):
        return ["sans15", "sans17", "bold16", "bold22", "bold28", "bold36", "mono17"]
    return ["sans12", "sans13", "bold13", "bold16", "bold22", "bold28", "mono13"]
    # fmt: on


def _is_large(width: int, height: int, dpi: int) -> bool:
    short = min(width, height)
    return short >= 300 or (dpi >= 190 and short >= 220 and max(width, height) >= 400)


class Panel:
    """Lengths are pixels. `area` is the x, y, width and height that is free under the header."""

    def __init__(
        self,
        width: int,
        height: int,
        dpi: int,
        kind: str = "lcd",
        round: bool = False,
        touch: bool = False,
        theme: "str | None" = None,
    ) -> None:
        self.width, self.height, self.dpi, self.kind = width, height, dpi, kind
        self.round, self.touch = round, touch
        self.one_bit = kind == "epaper"
        self.colors = colors(kind, theme)
        self.fonts = [Font(name) for name in font_names(width, height, dpi, kind)]
        if not self.fonts:
            return
        self.small, self.body, self.label, self.strong, self.title, self.huge, self.mono = (
            self.fonts
        )
        large = _is_large(width, height, dpi)
        spacing: tuple[int, int, int, int, int]
        if self.one_bit:
            spacing = (16, 8, 14, 10, 2) if large else (1, 2, 4, 3, 1)
        else:
            spacing = (6, 4, 11, 8, 2) if large else (4, 3, 8, 6, 2)
        # Around the glass, between cards, inside a card; a card's corners; lines.
        self.margin, self.gap, self.pad, self.radius, self.stroke = spacing
        short = min(width, height)
        # The least side of a target, which includes the gap between cards.
        self.finger = min((dpi * _TOUCH_MM * 10 + 253) // 254, short // 3) if touch else 0
        tall = self.huge if self.one_bit and large else self.title if height >= 200 else self.strong
        self.head = max(self.finger, tall.height + 2 * self.gap + self.margin)
        if height >= 200:  # room for a second, small line
            self.head = max(self.head, self.strong.height + self.small.height + self.gap + 1)
        bottom = height - self.margin
        if round:
            self.head = max(self.head, height * 3 // 10)
            bottom = height * 27 // 32
        x, room = self.span(self.head, bottom - self.head)
        self.area = (x, self.head, room, bottom - self.head)

    def span(self, y: int, height: int) -> tuple[int, int]:
        """The x and width that a strip may use, inside the margins and any circle."""
        inset = self.margin
        if self.round:
            radius = min(self.width, self.height) // 2 - inset // 2
            far = max(self.height // 2 - y, y + height - self.height // 2)
            inset = self.width // 2 - int(sqrt(max(0, radius * radius - far * far)))
        return inset, self.width - 2 * inset
