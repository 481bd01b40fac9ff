"""A day's tasks, what they cost, and how long their agents waited for the user."""

from msgspec.structs import replace

from sidelight.content import words
from sidelight.content.parts import Elapsed
from sidelight.content.states import LIVE
from sidelight.content.text import cut, cut_phrase
from sidelight.content.today import TaskRow, day
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Page, route_to
from sidelight.frontends.board.screens.sheet import Sheet, Ticking, fitted
from sidelight.frontends.marks import state_index
from sidelight_layouts.shapes.list import BARE, URGENT


def build(sheet: Sheet) -> Page:
    today, listing = day(sheet.ctx, sheet.route.filter), Listing(sheet)
    waits = today.waits[0 if listing.lines == 2 and listing.ems >= 15 else -1]
    rows: list[Row | TaskRow] = [Row(style=BARE, title=today.count, right=today.cost, detail=waits)]
    rows += today.rows
    room = (listing.width - sheet.panel.gap) // 2 - sheet.panel.label.size - 2 * sheet.panel.pad
    keys = [
        [sheet.link(action, route_to(other.link)), fitted(other.title, sheet.panel.body, room)]
        for action, other in zip(("before", "after"), today.neighbours, strict=False)
    ]
    view = listing.view(
        len(rows),
        lambda part: [it if isinstance(it, Row) else _row(sheet, listing, it) for it in rows[part]],
        keys=keys or None,
    )
    return sheet.finish(
        view, today.title, change_key=[(it.ending, it.outcome) for it in today.rows]
    )


def _row(sheet: Sheet, listing: Listing, task: TaskRow) -> Row:
    (name,) = sheet.fit_names([task.name], sheet.panel.label, listing.width // 2)
    is_wide, cost = listing.ems > 26, task.cost if listing.lines == 1 else ""
    took: Ticking = cost
    if not isinstance(task.took, Elapsed):
        took = words.join(task.took, cost)
    elif not sheet.ctx.epaper:
        took = sheet.ticking(replace(task.took, after=cost and f" · {cost}"))
    ending = task.ending if is_wide or task.state not in ("done", *LIVE) else ""
    detail = words.join(task.started, name, task.outcome or ending, task.waited if is_wide else "")
    if task.outcome and not is_wide:  # it matters more than when
        detail = words.join(name, task.outcome)
    return Row(
        action=sheet.follow(task.id, task.link),
        style=URGENT * (task.state == "needs_you"),
        mark=state_index(task.state),
        title=task.title or name,
        right=took,
        detail=detail if listing.lines == 2 else "",
        shorten=cut_phrase if listing.ems >= 15 and not task.outcome else cut,
        aside=task.cost,
    )
