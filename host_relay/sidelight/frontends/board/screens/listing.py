"""Paging and fitting rows for the list shape."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from sidelight.content.text import Cut, cut, one_line
from sidelight.frontends.board.screens.page import View
from sidelight.frontends.board.screens.sheet import WIDEST_TEXT, Sheet, Ticking, drawable, fitted
from sidelight_layouts.plans.list import Plan
from sidelight_layouts.shapes import list as shape
from sidelight_layouts.shapes.wrap import wrap

_LEAST_TEXT = 7  # ems that a text keeps before a note beside it is dropped
_WIDE = 36  # in ems: from here a row's every field fits on one line


class Row(Struct, kw_only=True):
    title: str
    action: str | None = None
    style: int = 0
    depth: int = 0
    mark: int | None = None
    right: Ticking = ""  # beside the title
    detail: str = ""
    aside: str = ""  # beside the detail, on rows of two lines
    shorten: Cut = cut  # the detail


class Listing:
    def __init__(self, sheet: Sheet, brief: bool = False) -> None:
        """`brief` rows have so little to say that a wide panel gives each one line."""
        self._sheet = sheet
        panel = self._panel = sheet.panel
        wide = panel.area[2] >= _WIDE * panel.body.size
        one, two = Plan(panel, 1).count, Plan(panel, 2).count
        cramped = two < 4 and one > two and not panel.round
        self.lines = 1 if (brief and wide) or cramped else 2
        self._plan = Plan(panel, self.lines)
        self.width, self.capacity = self._plan.width, self._plan.count
        self.ems = self.width // panel.body.size

    def view(
        self,
        count: int,
        rows_in: Callable[[slice], list[Row]],
        follow: bool = False,
        dropped: int = 0,
        keys: list[list[str]] | None = None,
    ) -> View:
        """Of `count` rows, ask for those in sight. `dropped` ones came before these and are gone.

        `keys` are two buttons. They stay below the rows, or come first where rows are scarce.
        """
        pinned = keys is not None and self.capacity >= 4
        leading = [keys] if keys and not pinned else []
        size, total = self.capacity - pinned, len(leading) + count
        first, offset = divmod(dropped, size)
        pages = -(-(total + offset) // size)
        index = self._sheet.turn_to(pages, pages - 1 if follow else 0, first, backwards=follow)
        following = follow and index == pages - 1
        start = max(0, total - size if following else index * size - offset)
        in_sight = rows_in(slice(max(0, start - len(leading)), start + size - len(leading)))
        for row in in_sight:
            row.depth = min(row.depth, self.width // (8 * self._panel.pad))
        self._drop_crowding_notes(in_sight)
        column = self._column(in_sight)
        rows: list[Any] = [] if start else leading
        rows += [self._fit(row, column) for row in in_sight]
        if pinned:
            rows += [None] * (size - len(rows)) + [keys]
        view = {"shape": "list", "grid": self._plan.grid, "rows": rows}
        return view | {"column": column} if column else view

    def _column(self, rows: list[Row]) -> int:
        """Where details start on one-line rows, so that they line up."""
        font, most = self._panel.label, self.width // 3
        titles = [row.title for row in rows if row.detail and self.lines == 1]
        widths = [font.width(fitted(title, font, most)) + self._panel.pad for title in titles]
        return max(widths, default=0)

    def _drop_crowding_notes(self, rows: list[Row]) -> None:
        """From every row or none, since a column with gaps reads as missing values."""
        least = _LEAST_TEXT * self._panel.body.size
        rights = asides = True
        for row in rows:
            room = self._room(row)
            first, second = shape.fonts_for(self._panel, self._plan.title, row.style)
            if row.right:
                wanted = first.width(fitted(row.title, first, least))
                rights &= room - self._taken(row.right) >= wanted
            if row.aside:
                wanted = second.width(fitted(row.detail, second, least))
                asides &= self.lines == 2 and room - self._taken(row.aside) >= wanted
        for row in rows:
            row.right, row.aside = row.right if rights else "", row.aside if asides else ""

    def _room(self, row: Row) -> int:
        panel = self._panel
        left = panel.pad if row.mark is None else shape.indent(panel, self.lines, row.depth)
        return self.width - left - panel.pad

    def _taken(self, note: Ticking) -> int:
        return self._panel.body.width(self._sheet.read(note)) + self._panel.pad if note else 0

    def _fit(self, row: Row, column: int) -> list[Any]:
        first, second = shape.fonts_for(self._panel, self._plan.title, row.style)
        title_room = self._room(row) - self._taken(row.right)
        room = self._room(row) - self._taken(row.aside)
        title, detail = row.title, row.detail
        if self.lines == 1 and detail:
            title_room, room = min(title_room, column - self._panel.pad), title_room - column
        elif self.lines == 2 and row.style & shape.PROSE:
            title, detail = [
                *wrap(drawable(one_line(title)), first, min(title_room, WIDEST_TEXT), 2),
                "",
            ][:2]
        title, detail = fitted(title, first, title_room), fitted(detail, second, room, row.shorten)
        return [row.action, row.style, row.depth, row.mark, title, row.right, detail, row.aside]
