"""Where the deck's rows go. The relay asks too, to page and word them."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidelight_layouts.panel import Panel

_MOST_ROWS = 10
_ENOUGH_ROWS = 5  # the footer gives way rather than page fewer


class Plan:
    """For a deck of `count` sessions in all.

    `board` is the area of the limits and the week on a large panel; `foot` is the height of the
    one line that stands in for it elsewhere, or 0 when the rows need the room. A row has
    `lines` 1, 2, or 3 when it has room for `more` under those.
    """

    def __init__(self, panel: "Panel", count: int) -> None:
        self.x, self.y, width, height = panel.area
        gap, pad, strong, body = panel.gap, panel.pad, panel.strong, panel.body
        self.board: tuple[int, int, int, int] | None = None
        self.foot = 0
        if width >= 36 * body.size and height >= 14 * body.height:
            side = width // 4
            self.board = (self.x + width - side, self.y + gap // 2, side, height - gap // 2)
            width -= side + pad + gap
        elif width >= 22 * body.size and height >= 28 * body.height:
            side = 9 * body.height + pad
            self.board = (self.x + gap, self.y + height - side, width - 2 * gap, side)
            height -= side + pad + gap
        else:
            self.foot = panel.small.height + gap + (gap if height > 8 * body.height else 0)
        height += gap
        two_lines = strong.height + body.height + gap + 2 * panel.stroke * panel.one_bit
        least = (
            two_lines
            if width < 16 * body.size
            else strong.height + gap + pad // 4 + panel.one_bit * panel.stroke
        )
        least = max(least, panel.finger)
        # The gap under the last row is the margin's to spare.
        bare, footed = max(1, height // least), max(1, (height - self.foot) // least)
        if not self.board and (height + panel.margin - gap) // least > bare:
            height, bare = height + panel.margin - gap, bare + 1
        self.columns = 2 if count > footed and bare < 4 and width >= 18 * strong.size else 1
        rows = footed
        if height - self.foot < least or footed * self.columns < min(count, _ENOUGH_ROWS):
            rows = bare
            self.foot *= height - self.foot >= bare * least
        self.per_page = min(_MOST_ROWS, rows * self.columns)
        rows = max(1, -(-min(count, self.per_page) // self.columns))
        self.rows, self.width = rows, (width + gap) // self.columns - gap
        self.narrow = self.width < 16 * body.size
        roomy = panel.title.height + body.height + 2 * pad + gap
        most = roomy + pad // 2
        if count <= 2:
            most = panel.huge.height + 6 * (body.height + gap) + 3 * pad
        self.pitch = (height - self.foot) // rows
        if self.pitch > max(least, most) * 4 // 3:  # a little over is better than a ragged gap
            self.pitch = max(least, most)
        self.height = self.pitch - gap
        self.lines = 1 if self.pitch < two_lines else 2
        if count <= 2 and self.pitch >= roomy + body.height - pad:
            self.lines = 3
        self.name = strong
        if self.width >= 11 * panel.title.size and (self.pitch >= roomy or self.lines == 3):
            self.name = panel.huge if self.pitch >= most and count <= 2 else panel.title
        self.mark = panel.title if self.lines > 1 and not self.narrow else strong
        if panel.one_bit and self.name is not strong and not self.narrow and gap > 4:
            self.mark = panel.huge
        self.inset = pad * 3 // 4 + panel.one_bit if self.narrow else pad
        self.mark_x = self.inset * 3 // 4 + panel.one_bit * gap // 2
        self.text_x = self.mark_x + self.mark.size + self.inset
        self.room = self.width - self.text_x - self.inset
        self.inline = self.lines == 1 and self.room >= 17 * body.size  # the detail beside the name
        spare = self.height - self.name.height - body.height - pad - gap
        self.more = spare // (body.height + 1) if self.lines == 3 else 0
        self.more_x = self.inset if self.narrow else self.text_x
        self.more_room = self.width - self.more_x - self.inset

    def name_room(self, panel: "Panel", time: int) -> int:
        """What is left for a name beside a time of this width."""
        if self.inline:
            return max(self.room // 3, min(self.room // 2, 6 * self.name.size))
        return self.room if self.narrow and self.lines > 1 else self.room - time - panel.pad
