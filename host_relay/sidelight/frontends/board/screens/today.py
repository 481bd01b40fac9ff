"""A day's tasks, what they cost, and how long their agents waited for the user."""

from msgspec.structs import replace

from sidelight.content import words
from sidelight.content.parts import Elapsed
from sidelight.content.states import LIVE
from sidelight.content.text import cut, cut_phrase
from sidelight.content.today import TaskRow, day
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.marks import state_index
from sidelight.frontends.board.screens.page import Page
from sidelight.frontends.board.screens.sheet import Sheet, Ticking
from sidelight_layouts.shapes.list import BARE, URGENT


def build(sheet: Sheet) -> Page:
    today, listing = day(sheet.ctx), Listing(sheet)
    waits = today.waits[0 if listing.lines == 2 and listing.ems >= 15 else -1]
    rows: list[Row | TaskRow] = [Row(style=BARE, title=today.count, right=today.cost, detail=waits)]
    rows += today.rows
    view = listing.view(
        len(rows),
        lambda part: [it if isinstance(it, Row) else _row(sheet, listing, it) for it in rows[part]],
    )
    return sheet.finish(view, today.title, change_key=[task.ending for task in today.rows])


def _row(sheet: Sheet, listing: Listing, task: TaskRow) -> Row:
    (name,) = sheet.fit_names([task.name], sheet.panel.label, listing.width // 2)
    is_wide, cost = listing.ems > 26, task.cost if listing.lines == 1 else ""
    took: Ticking = cost
    if not isinstance(task.took, Elapsed):
        took = words.join(task.took, cost)
    elif not sheet.ctx.epaper:
        took = sheet.ticking(replace(task.took, after=cost and f" · {cost}"))
    ending = task.ending if is_wide or task.state not in ("done", *LIVE) else ""
    detail = words.join(task.started, name, ending, task.waited if is_wide else "")
    return Row(
        action=sheet.follow(task.id, task.link),
        style=URGENT * (task.state == "needs_you"),
        mark=state_index(task.state),
        title=task.title or name,
        right=took,
        detail=detail if listing.lines == 2 else "",
        shorten=cut_phrase if listing.ems >= 15 else cut,
        aside=task.cost,
    )
