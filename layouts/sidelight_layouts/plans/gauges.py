"""How gauges, charts and tables share columns and pages."""

from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.gauges import CHART, TABLE, thickness

Need = tuple[int, int]  # a card's kind, and its rows if it is a table
Box = tuple[int, int, int, int, int]  # x, y, width, height, and how much of that is to spare

_MOST_CARDS = 10  # in a column


class Plan:
    """`across` columns, each `width` wide. A table holds up to `rows`."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        _, _, width, self._height = panel.area
        has_room = width + panel.gap >= 24 * panel.body.size
        self.across = 2 if has_room and width > self._height else 1
        self.width = (width + panel.gap) // self.across - panel.gap
        self.rows = max(1, (self._height - self._least(TABLE, 0)) // panel.body.height)

    def stacks(self, cards: list[Need]) -> list[int]:
        """How many of the cards go in each column."""
        sizes: list[int] = []
        used = 0
        for card in cards:
            used += self._least(*card)
            if not sizes or used > self._height or sizes[-1] == _MOST_CARDS:
                sizes.append(0)
                used = self._least(*card)
            sizes[-1] += 1
        return sizes

    def boxes(self, columns: list[list[Need]]) -> list[Box]:
        """For one page's cards, column by column."""
        panel = self._panel
        extras = [self._extra(cards) for cards in columns]
        if not any(kind == CHART for cards in columns for kind, _ in cards):
            extras = [min(extras)] * len(extras)  # like cards side by side are level
        boxes = []
        for number, cards in enumerate(columns):
            x, y = panel.area[0] + number * (self.width + panel.gap), panel.head + panel.gap // 2
            extra = extras[number]
            left_over = self._spare(cards) - extra * len(cards)
            for kind, rows in cards:
                height = self._least(kind, rows) + extra
                if kind == CHART:
                    height += min(left_over, self.width)
                boxes.append((x, y, self.width, height - panel.gap, extra))
                y += height
        return boxes

    def _extra(self, cards: list[Need]) -> int:
        has_chart = any(kind == CHART for kind, _ in cards)
        share = self._spare(cards) // (len(cards) + 2 * has_chart)
        return min(self._panel.pad * (2 if has_chart else 4), share)

    def _spare(self, cards: list[Need]) -> int:
        return self._height - sum(self._least(*card) for card in cards)

    def _least(self, kind: int, rows: int) -> int:
        """A card's height, with its gap."""
        panel = self._panel
        edges = panel.label.height + panel.pad // 2 + 2 * panel.stroke * panel.one_bit + panel.gap
        if kind == TABLE:
            return edges + rows * panel.body.height
        if kind == CHART:
            return min(self._height, edges + 4 * panel.small.height)
        return edges + thickness(panel) + 4 + panel.small.height
