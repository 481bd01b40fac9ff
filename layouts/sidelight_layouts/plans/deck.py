"""Where the deck's rows and limits go."""

from sidelight_layouts.frame import two_lines as header_lines
from sidelight_layouts.panel import Panel

_MOST_ROWS = 10
_ENOUGH_ROWS = 5  # the footer gives way rather than page fewer
_MOST_DETAILS = 12


class Plan:
    """For a deck of `count` sessions in all.

    `board` is the area of the limits and the week on a large panel; `foot` is the height of the
    one line that stands in for it elsewhere, or 0 when the rows need the room. A row has
    `lines` 1, 2, or 3 when it has room for `more` under those. With `warns`, there is a line for
    a warning. `details` is how many more lines the rows have to show.
    """

    def __init__(
        self, panel: Panel, count: int, warns: bool = False, details: int = _MOST_DETAILS
    ) -> None:
        self._panel = panel
        self.x, self.y, width, height = panel.area
        self.board: tuple[int, int, int, int] | None = None
        self.foot = 0
        width, height = self._place_limits(width, height)
        needs_foot = warns and header_lines(panel, panel.small, panel.small) is None
        self._place_rows(count, width, height + panel.gap, needs_foot, details)
        self._place_text()

    def grid(self, column: int) -> list[int]:
        """As a view carries it. `column` is where the detail starts on a row of one line."""
        fonts = [self._panel.fonts.index(font) for font in (self.name, self.mark, self.side)]
        rows = [self.x, self.y + self._panel.gap // 2, self.width, self.height, self.columns]
        return [
            *rows,
            self.lines,
            *fonts,
            self.mark_x,
            self.text_x,
            self.more_x,
            self.inset,
            column,
        ]

    def name_room(self, time: int) -> int:
        """What is left for a name beside a time of this width."""
        if self.inline:
            return max(self.room // 3, min(self.room // 2, 6 * self.name.size))
        return self.room if self.narrow and self.lines > 1 else self.room - time - self._panel.pad

    def gauges_in_foot(self, labels: list[str], today: str) -> tuple[int, int]:
        """How many of them fit beside today's cost, and how long their bars are."""
        panel = self._panel
        font, pad = panel.small, panel.pad
        room = panel.width - 2 * (panel.margin + panel.gap + 1) - panel.label.width(today)
        for count in range(len(labels), 0, -1):
            bar = (room - sum(map(font.width, labels[:count]))) // count - 2 * pad
            if bar >= (2 if count > 1 else 1) * font.size:
                return count, min(9 * font.size // 2, bar)
        return int(bool(labels) and font.width(labels[0]) + pad <= room), 0

    def _place_limits(self, width: int, height: int) -> tuple[int, int]:
        """Return what is left for the rows."""
        panel = self._panel
        gap, pad, body = panel.gap, panel.pad, panel.body
        if width >= 36 * body.size and height >= 14 * body.height:
            side = width // 4
            self.board = (self.x + width - side, self.y + gap // 2, side, height - gap // 2)
            return width - side - pad - gap, height
        if width >= 22 * body.size and height >= 28 * body.height:
            side = 9 * body.height + pad
            self.board = (self.x + gap, self.y + height - side, width - 2 * gap, side)
            return width, height - side - pad - gap
        self.foot = panel.small.height + gap + (gap if height > 8 * body.height else 0)
        return width, height

    def _place_rows(
        self, count: int, width: int, height: int, needs_foot: bool, details: int
    ) -> None:
        panel = self._panel
        gap, pad, strong, body = panel.gap, panel.pad, panel.strong, panel.body
        one_line = strong.height + gap + pad // 4 + panel.one_bit * panel.stroke
        # Capitals are centred, and tails must clear the outline of the focus.
        tails = strong.cap + 2 * (strong.height - strong.ascent + panel.stroke) + gap - 1
        one_line = max(one_line, tails)
        two_lines = strong.height + body.height + gap + (2 * panel.stroke if panel.one_bit else 1)
        least = max(two_lines if width < 16 * body.size else one_line, panel.finger)
        bare, footed = max(1, height // least), max(1, (height - self.foot) // least)
        # The gap under the last row is the margin's to spare.
        if not self.board and not needs_foot and (height + panel.margin - gap) // least > bare:
            height, bare = height + panel.margin - gap, bare + 1
        self.columns = 2 if count > footed and bare < 4 and width >= 18 * strong.size else 1
        rows, crowded = footed, footed * self.columns < min(count, _ENOUGH_ROWS)
        if height - self.foot < least or (crowded and not needs_foot):
            rows = bare
            self.foot *= height - self.foot >= bare * least
        self.per_page = min(_MOST_ROWS, rows * self.columns)
        rows = max(1, -(-min(count, self.per_page) // self.columns))
        self.width = (width + gap) // self.columns - gap
        roomy = self._roomy()
        self.pitch = (height - self.foot) // rows
        has_more = count <= 2 and self.pitch >= roomy + body.height - pad
        most = max(least, roomy + pad // 2)
        if has_more:
            most = max(most, panel.huge.height + (details + 1) * (body.height + gap) + 3 * pad)
        self._is_grand = has_more and self.pitch >= roomy + 4 * (body.height + gap)
        if 2 * self.pitch > most * max(3, rows):  # a little over is better than a ragged gap
            self.pitch = most
        self.height = self.pitch - gap
        self.lines = 3 if has_more else 1 if self.pitch < two_lines else 2

    def _place_text(self) -> None:
        panel = self._panel
        gap, pad, strong, body = panel.gap, panel.pad, panel.strong, panel.body
        self.narrow = self.width < 16 * body.size
        self.name = strong
        if self.lines == 3 and self.width >= 10 * panel.title.size:
            self.name = panel.huge if self._is_grand else panel.title
        elif self.pitch >= self._roomy() and self.width >= 11 * panel.title.size:
            self.name = panel.title
        self.mark = panel.title if self.lines > 1 and not self.narrow else strong
        if panel.one_bit and self.name is not strong and not self.narrow and gap > 4:
            self.mark = panel.huge
        self.side = panel.small if panel.one_bit or self.narrow else body
        self.inset = pad * 3 // 4 + panel.one_bit if self.narrow else pad
        self.mark_x = self.inset * 3 // 4 + panel.one_bit * gap // 2
        self.text_x = self.mark_x + self.mark.size + self.inset
        self.room = self.width - self.text_x - self.inset
        self.inline = self.lines == 1 and self.room >= 17 * body.size  # the detail beside the name
        spare = self.height - self.name.height - body.height - pad - gap
        line = body.height + (gap if spare > 4 * body.height else 1)
        self.more = min(_MOST_DETAILS, spare // line) if self.lines == 3 else 0
        self.more_x = self.inset if self.narrow and self.more else self.text_x
        self.more_room = self.width - self.more_x - self.inset

    def _roomy(self) -> int:
        """The pitch from which a name is set in larger type."""
        panel = self._panel
        return panel.title.height + panel.body.height + 2 * panel.pad + panel.gap
