"""How many rows of a list fit, and in what type."""

from sidelight_layouts.panel import Panel

_MOST_ROWS = 14


class Plan:
    """For rows of one or two `lines`. `count` of them fit."""

    def __init__(self, panel: Panel, lines: int) -> None:
        least = panel.label.height + (lines - 1) * panel.body.height + panel.gap + panel.pad // 2
        least = max(least + 2 * panel.stroke * panel.one_bit, panel.finger)
        height = panel.area[3]
        # The margin below gives way if that makes room for another row.
        count = (height + (0 if panel.round else min(panel.margin, 4))) // least
        self.count = count = max(1, min(count, _MOST_ROWS))
        pitch = max(least, min(height // count, least * (9 if panel.round else 12) // 8))
        x, self.width = panel.span(panel.head, count * pitch)
        tall = pitch >= panel.strong.height + panel.body.height + panel.pad + panel.gap
        is_grand = lines == 2 and tall and self.width > 24 * panel.strong.size
        self.title = panel.fonts.index(panel.strong if is_grand else panel.label)
        self.grid = [x, self.width, pitch, lines, self.title]  # as a view carries it
