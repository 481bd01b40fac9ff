"""The panel: its size, and the type and spacing that suit it."""

from math import sqrt

from sidelight_layouts.font import Font

_TOUCH_MM = 7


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
        # Imported here so that a board can drop them.
        from sidelight_layouts.style import font_names, is_large, spacing
        from sidelight_layouts.theme import colors

        self.width, self.height, self.dpi, self.kind = width, height, dpi, kind
        self.round, self.touch = round, touch
        self.one_bit = kind == "epaper"
        self.colors = colors(kind, theme)
        names = font_names(width, height, dpi, kind)
        self.fonts = [Font(name, number) for number, name in enumerate(names)]
        if not self.fonts:
            return
        self.small, self.body, self.label, self.strong, self.title, self.huge, self.mono = (
            self.fonts
        )
        large = is_large(width, height, dpi, kind)
        self.margin, self.gap, self.pad, self.radius, self.stroke = spacing(large, self.one_bit)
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
