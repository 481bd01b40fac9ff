"""The menu: the screens that belong to no session, and the deck's filters."""

from sidelight.content import words
from sidelight.frontends.board.screens.deck import FILTERS, filtered
from sidelight.frontends.board.screens.limits import current_limits
from sidelight.frontends.board.screens.page import Context, Page, Route
from sidelight.frontends.board.screens.sheet import Sheet
from sidelight_layouts.shapes.menu import capacity


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    used = [each.used_percent for each in current_limits(ctx)]
    screens = {
        "timeline": words.clock(ctx.local(ctx.timeline[-1].at)) if ctx.timeline else "",
        "usage": words.percent(max(used)) if used else "",
        "today": words.money(ctx.week.today) if ctx.week else "",
    }
    items = [[sheet.link(name, Route(name)), name.title(), screens[name], 0] for name in screens]
    counts = {only: len(filtered(ctx, only)) for only in FILTERS}
    for only, (label, _, _) in FILTERS.items():
        action = sheet.link(only or "all", Route(filter=only))
        items.append([action, label, str(counts[only]), int(only == route.filter)])
    columns, rows = capacity(ctx.panel)
    size = columns * rows
    start = sheet.turn_to(-(-len(items) // size)) * size
    return sheet.finish({"shape": "menu", "items": items[start:][:size]}, "Menu", change_key=counts)
