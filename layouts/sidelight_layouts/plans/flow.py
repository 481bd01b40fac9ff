"""Where the flow's cards and its strip of calls go."""

from sidelight_layouts.panel import Panel

Box = tuple[int, int, int, int]


class Plan:
    """Where things go, for so many subagent cards. `fits` is false on a panel too small."""

    def __init__(self, panel: Panel, cards: int) -> None:
        self._panel = panel
        self.x, self.y, self.width, height = panel.area
        gap, pad = panel.gap, panel.pad
        self.y += gap // 2
        height -= gap // 2
        self.pitch = panel.small.size + pad // 4 + panel.one_bit
        self.dots = (self.width - 2 * pad + self.pitch // 3) // self.pitch
        self.line = max(panel.mono.height, panel.body.height) + 1
        self.stacked = panel.height > panel.width
        reach = panel.finger - gap
        full = max(reach, self.pitch + self.line + 3 * pad // 2)
        strong, label = panel.strong, panel.label
        for lines, font, strip in (
            (3, strong, full), (3, label, full), (2, strong, full), (2, label, self.pitch),
        ):  # fmt: skip
            edges = pad * (lines + (font is strong)) // 4 + 2 * panel.stroke * panel.one_bit
            self.card = max(reach, font.height + (lines - 1) * panel.body.height + edges)
            self.drop = gap if self.stacked or not cards else pad + pad // 2 * (strip == full)
            spare = height - self.card - gap - strip - (cards and self.drop + self.card)
            # A stack gives up its third lines before it pages.
            others = (min(cards, 3) - 1) * (self.card + gap) if self.stacked and cards else 0
            if spare >= (others if lines == 3 else 0):
                break
        self.fits, self.lines, self.font, self.bare = spare >= 0, lines, font, strip != full
        self._main_line = 0
        if self.stacked:
            self.per_page = 1 + max(0, spare) // (self.card + gap)
            rows = min(cards, self.per_page)
            spare -= max(0, rows - 1) * (self.card + gap)
            if lines == 2 and spare >= panel.body.height:  # too narrow for bars beside its title
                self._main_line = panel.body.height
                spare -= self._main_line
        else:
            self.per_page = max(1, (self.width + gap) // (panel.body.size * (5 + 2 * lines)))
            rows = min(cards, 1)
            self.drop += min(pad, spare // 3) * rows
            spare -= min(pad, spare // 3) * rows
        extra = min(pad * 3 // 4, spare // (rows + 2))
        self.card += extra
        self.strip = strip + spare - extra * (rows + 1)
        self.recent = max(0, min(12, (self.strip - self.pitch - 3 * pad // 2) // self.line))
        self.bare = self.bare and (not self.recent or self.strip < reach)
        self.strip_y = self.y + height - self.strip
        self.advisor = panel.strong.size * 11 // 2 if self.width >= 22 * panel.body.size else 0

    @property
    def style(self) -> list[int]:
        """As a view carries it."""
        font = self._panel.fonts.index(self.font)
        return [self.lines, font, self.pitch, self.line, 3 if self._main_line else self.lines]

    @property
    def strip_box(self) -> Box:
        return self.x, self.strip_y, self.width, self.strip

    @property
    def advisor_box(self) -> Box:
        return self.x + self.width - self.advisor, self.y, self.advisor, self.card + self._main_line

    def main_box(self, advised: bool) -> Box:
        taken = self.advisor + 2 * self._panel.pad if advised else 0
        return self.x, self.y, self.width - taken, self.card + self._main_line

    def card_box(self, index: int, count: int) -> Box:
        """For one of the `count` cards on a page."""
        gap, top = self._panel.gap, self.y + self.card + self._main_line + self.drop
        if self.stacked:
            indent = 5 * self._panel.pad // 2
            return self.x + indent, top + index * (self.card + gap), self.width - indent, self.card
        pitch = (self.width + 2 * gap) // count
        width = self.width - index * pitch if index == count - 1 else pitch - 2 * gap
        return self.x + index * pitch, top, width, self.card
