"""The menu: the screens that belong to no session, and the deck's filters."""

from sidelight.content import words
from sidelight.content.deck import filters
from sidelight.content.usage import usage
from sidelight.frontends.board.screens.page import Page, Route
from sidelight.frontends.board.screens.sheet import Sheet
from sidelight_layouts.shapes.menu import capacity


def build(sheet: Sheet) -> Page:
    ctx = sheet.ctx
    used, choices = usage(ctx), filters(ctx)
    screens = {
        "timeline": words.clock(ctx.local(ctx.timeline[-1].at)) if ctx.timeline else "",
        "usage": f"{max(limit.percent for limit in used.limits)}%" if used.limits else "",
        "today": used.today if used.days else "",
    }
    items = [[sheet.link(name, Route(name)), name.title(), screens[name], 0] for name in screens]
    for choice in choices:
        action = sheet.link(choice.id or "all", Route(filter=choice.id))
        items.append(
            [action, choice.label, str(choice.count), int(choice.id == sheet.route.filter)]
        )
    columns, rows = capacity(ctx.panel)
    size = columns * rows
    start = sheet.turn_to(-(-len(items) // size)) * size
    view = {"shape": "menu", "items": items[start:][:size]}
    return sheet.finish(view, "Menu", change_key=choices)
