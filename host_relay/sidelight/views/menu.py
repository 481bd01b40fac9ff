"""The menu: the screens that belong to no session, and the deck's filters."""

from msgspec.structs import replace

from sidelight.views import words
from sidelight.views.deck import FILTERS, filtered
from sidelight.views.fit import panel_of
from sidelight.views.limits import current_limits
from sidelight.views.page import Answer, Context, Page, Route, View
from sidelight_layouts.shapes.menu import capacity


def build(route: Route, ctx: Context) -> Page:
    used = [each.used_percent for each in current_limits(ctx)]
    latest = words.clock(ctx.local(ctx.timeline[-1].at)) if ctx.timeline else ""
    items = [
        ["timeline", "Timeline", latest, 0],
        ["usage", "Usage", words.percent(max(used)) if used else "", 0],
        ["today", "Today", words.money(ctx.week.today) if ctx.week else "", 0],
    ]
    links: dict[str, Route | Answer] = {
        name: Route(name) for name in ("timeline", "usage", "today")
    }
    for only, (label, _, _) in FILTERS.items():
        items.append(
            [only or "all", label, str(len(filtered(ctx, only))), int(only == route.filter)]
        )
        links[only or "all"] = Route(filter=only)
    columns, rows = capacity(panel_of(ctx.capacity))
    pages = -(-len(items) // (columns * rows))
    number = min(route.page or 0, pages - 1)
    view: View = {
        "shape": "menu",
        "title": "Menu",
        "items": items[number * columns * rows :][: columns * rows],
    }
    if pages > 1:
        view["page"] = [number, pages]
        links["next"] = replace(route, page=(number + 1) % pages)
        links["prev"] = replace(route, page=(number - 1) % pages)
    return Page(view=view, route=route, links=links)
