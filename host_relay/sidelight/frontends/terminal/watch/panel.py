"""The one widget: a heading over rows that scroll, with a cursor."""

import time
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, zip_longest

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from sidelight.frontends.terminal.watch.drawing import BLANK, SPACE, Ink, Line, Row, Span, paint

FIRST, LAST = 0, -1  # as a cursor, these stay at that end while rows come and go
_WHEEL_LINES = 3


class Panel(Widget):
    """It paints only the lines in sight, and sends only those that changed."""

    ALLOW_SELECT = False

    class Moved(Message):
        """The mouse scrolled it, or chose a row."""

        def __init__(self, panel: "Panel", clicks: int) -> None:
            super().__init__()
            self.panel = panel
            self.clicks = clicks

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.rows: Sequence[Row] = ()
        self.cursor: str | int = FIRST  # a row's key, or an end
        self.is_active = False
        self.follows = False  # whether reaching the end makes the cursor stay there
        self.ink = Ink()
        self.stopped_at: float | None = None  # of its clocks
        self._heading: Sequence[Line] = ()
        self._starts = [0]  # each row's first line, then the number of lines
        self._index = 0
        self._top = 0
        self._strips: list[Strip] = []

    @property
    def chosen(self) -> Row | None:
        return self.rows[self._index] if self.rows else None

    @property
    def lines_needed(self) -> int:
        return len(self._heading) + self._starts[-1] - (self.rows[-1].gap if self.rows else 0)

    def show(self, heading: Sequence[Line], rows: Sequence[Row] = ()) -> None:
        """The chosen row keeps its place on the screen, wherever it moves in the list."""
        offset = self._starts[self._index] - self._top
        was_at_top = self._top == 0 and not self.follows and offset < self._height
        self._heading, self.rows = heading, rows
        self._starts = [0, *accumulate(len(row.lines) + row.gap for row in rows)]
        self._find_cursor()
        if not was_at_top:
            self._top = self._starts[self._index] - offset
        elif self._starts[self._index] != offset:
            self._reveal()
        self.repaint()

    def choose(self, cursor: str | int) -> None:
        self.cursor = cursor
        self._find_cursor()
        self._reveal()
        self.repaint()

    def reset(self, cursor: str | int) -> None:
        """For the list that is about to be shown."""
        self.cursor, self._index, self._top = cursor, 0, 0

    def pin(self) -> None:
        """Stay with this row, and no longer with an end."""
        if self.chosen and self.chosen.key:
            self.cursor = self.chosen.key

    def step(self, by: int) -> None:
        """To the next row, once all of this one has been in sight."""
        if not self.rows:
            return
        above = self._top - self._starts[self._index]
        below = self._end_of(self._index) - self._top - self._height
        if (above if by < 0 else below) > 0:
            self.scroll_lines(by, keep_cursor=True)
            return
        self._set_index(self._index + by)
        self._reveal(from_below=by < 0)
        self._follow_at_end()
        self.repaint()

    def page(self, by: int) -> None:
        before = self._top
        self.scroll_lines(by * max(1, self._height - 2))
        if self._top == before:
            self.step(by * len(self.rows))

    def to_end(self, end: int) -> None:
        self._top = 0 if end == FIRST else self._starts[-1]
        self.cursor = end
        self._find_cursor()
        if not self.follows:
            self.pin()
        self.repaint()

    def scroll_lines(self, by: int, keep_cursor: bool = False) -> None:
        self._top = max(0, min(self._top + by, self._starts[-1] - self._height))
        first, last = self._row_at(self._top), self._row_at(self._top + self._height - 1)
        self._set_index(self._index if keep_cursor else max(first, min(self._index, last)))
        if self.follows and by > 0 and self._top + self._height >= self._starts[-1]:
            self._set_index(len(self.rows))
        self._follow_at_end()
        self.repaint()

    def repaint(self) -> None:
        width, now = self.size.width, self.stopped_at or time.time()
        lowest = self._starts[-1] - self._height
        self._top = max(0, lowest if self.cursor == LAST else min(self._top, lowest))
        strips = [paint(line, width, self.ink, now) for line in self._heading]
        for y in range(self._height):
            line, cursor = self._line(self._top + y)
            strips.append(paint(line, width, self.ink, now, (cursor, self._scroll_bar(y))))
        for y, (old, new) in enumerate(zip_longest(self._strips, strips)):
            if old is not new:
                self.refresh(Region(0, y, width, 1))
        self._strips = strips

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width)

    def on_resize(self) -> None:
        self._reveal()
        self.repaint()

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(_WHEEL_LINES)
        self.post_message(self.Moved(self, 0))

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-_WHEEL_LINES)
        self.post_message(self.Moved(self, 0))

    def on_click(self, event: events.Click) -> None:
        if 0 <= (y := event.y - len(self._heading)) < self._starts[-1] - self._top:
            self._set_index(self._row_at(self._top + y))
            self.repaint()
            self.post_message(self.Moved(self, event.chain))

    @property
    def _height(self) -> int:
        return max(0, self.size.height - len(self._heading))

    def _row_at(self, line: int) -> int:
        return bisect_right(self._starts, line) - 1

    def _end_of(self, index: int) -> int:
        return self._starts[index] + len(self.rows[index].lines)

    def _set_index(self, index: int) -> None:
        self._index = max(0, min(index, len(self.rows) - 1))
        self.pin()

    def _find_cursor(self) -> None:
        if isinstance(self.cursor, int):
            self._index = self.cursor % len(self.rows) if self.rows else 0
        else:  # if its row has gone, the one that took its place
            found = (index for index, row in enumerate(self.rows) if row.key == self.cursor)
            self._set_index(next(found, self._index))

    def _follow_at_end(self) -> None:
        is_last = self.rows and self._index == len(self.rows) - 1
        if self.follows and is_last and self._end_of(self._index) <= self._top + self._height:
            self.cursor = LAST

    def _reveal(self, from_below: bool = False) -> None:
        if self.rows and self._height:
            start, end = self._starts[self._index], self._end_of(self._index) - self._height
            if start < end:  # taller than the panel
                self._top = end if from_below else max(start, min(self._top, end))
            else:
                self._top = max(end, min(self._top, start))

    def _line(self, number: int) -> tuple[Line, Span]:
        index = self._row_at(number)
        if index >= len(self.rows) or number >= self._end_of(index):
            return BLANK, SPACE
        row = self.rows[index]
        line = row.lines[number - self._starts[index]]
        if index != self._index or not row.key:
            return line, SPACE
        if line.fill == "card" and not self.follows:
            line = line._replace(fill="chosen")
        if self.is_active:
            return line, Span("▐", "text")
        return line, SPACE if self.follows else Span("▐", "track")

    def _scroll_bar(self, y: int) -> Span:
        total, height = self._starts[-1], self._height
        if total <= height + 1:
            return SPACE
        size = max(1, height * height // total)
        start = round(self._top * (height - size) / (total - height))
        return Span("▐", "track") if start <= y < start + size else SPACE
