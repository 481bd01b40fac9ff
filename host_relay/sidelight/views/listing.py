"""Paging and fitting rows for the list shape."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msgspec import Struct

from sidelight.views.page import View
from sidelight.views.sheet import WIDEST_TEXT, Sheet, Ticking, fitted
from sidelight.views.text import clean, drawable
from sidelight_layouts.shapes import list as shape
from sidelight_layouts.shapes.wrap import wrap

Item = TypeVar("Item")

_WIDE = 36  # in ems: from here a row's every field fits on one line


class Row(Struct, kw_only=True):
    title: str
    action: str | None = None
    style: int = 0
    depth: int = 0
    mark: int | None = None
    right: Ticking = ""  # beside the title
    detail: str = ""
    aside: str = ""  # beside the detail, if there is room
    is_path: bool = False  # of the detail


class Listing:
    def __init__(self, sheet: Sheet, brief: bool = False) -> None:
        """`brief` rows have so little to say that a wide panel gives each one line."""
        self._sheet = sheet
        panel = self._panel = sheet.panel
        wide = panel.area[2] >= _WIDE * panel.body.size
        one, two = shape.grid(panel, 1)[3], shape.grid(panel, 2)[3]
        cramped = two < 4 and one > two and not panel.round
        self.lines = 1 if (brief and wide) or cramped else 2
        _, self._width, _, self.capacity = shape.grid(panel, self.lines)

    def view(
        self,
        items: Sequence[Item],
        to_row: Callable[[Item], Row],
        follow: bool = False,
        dropped: int = 0,
        keys: list[list[str]] | None = None,
    ) -> View:
        """Word only the page in sight. `dropped` items came before these and are gone.

        `keys` are two buttons. They stay below the rows, or come first where rows are scarce.
        """
        pinned = keys is not None and self.capacity >= 4
        leading = [keys] if keys and not pinned else []
        size, total = self.capacity - pinned, len(leading) + len(items)
        first, offset = divmod(dropped, size)
        pages = -(-(total + offset) // size)
        index = self._sheet.turn_to(pages, follow, first)
        following = follow and index == pages - 1
        start = max(0, total - size if following else index * size - offset)
        in_sight = items[max(0, start - len(leading)) : start + size - len(leading)]
        worded = [to_row(item) for item in in_sight]
        column = self._column(worded)
        rows: list[Any] = [] if start else leading
        rows += [self._fit(row, column) for row in worded]
        if pinned:
            rows += [None] * (size - len(rows)) + [keys]
        view = {"shape": "list", "lines": self.lines, "rows": rows}
        return view | {"column": column} if column else view

    def _column(self, rows: list[Row]) -> int:
        """Where details start on one-line rows, so that they line up."""
        font, most = self._panel.label, self._width // 3
        titles = [row.title for row in rows if row.detail and self.lines == 1]
        widths = [font.width(fitted(title, font, most)) + self._panel.pad for title in titles]
        return max(widths, default=0)

    def _fit(self, row: Row, column: int) -> list[Any]:
        panel, lines = self._panel, self.lines
        first, second = shape.faces(panel, lines, row.style)
        depth = min(row.depth, self._width // (8 * panel.pad))
        left = panel.pad if row.mark is None else shape.indent(panel, lines, depth)
        room = self._width - left - panel.pad
        right, aside = row.right, row.aside

        def taken(text: Ticking) -> int:
            return panel.body.width(self._sheet.read(text)) + panel.pad if text else 0

        if taken(right) > room // 2:
            right = ""
        title_room = room - taken(right)
        room = title_room if lines == 1 else room
        if taken(aside) > (room // 3 if lines == 1 else room // 2 if row.detail else room):
            aside = ""
        room -= taken(aside)
        title, detail = row.title, row.detail
        if lines == 1:
            title_room = column - panel.pad if detail else room
            room -= column
        elif row.style & shape.PROSE:
            text = drawable(clean(title[:600]))
            title, detail = [*wrap(text, first, min(title_room, WIDEST_TEXT), 2), ""][:2]
        title, detail = fitted(title, first, title_room), fitted(detail, second, room, row.is_path)
        return [row.action, row.style, depth, row.mark, title, right, detail, aside]
