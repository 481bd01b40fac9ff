"""The menu: the screens that belong to no session, and the deck's filters."""

from sidelight.views import words
from sidelight.views.deck import FILTERS, filtered
from sidelight.views.limits import current_limits
from sidelight.views.page import Context, Page, Route
from sidelight.views.sheet import Sheet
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
    return sheet.finish({"shape": "menu", "items": items[start:][:size]}, "Menu", gist=counts)
