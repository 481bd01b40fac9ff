"""The deck: every session, most urgent first."""

from msgspec.structs import replace

from sidelight.acts import SessionAction
from sidelight.content.deck import FILTERS, deck, deck_page, headline
from sidelight.content.parts import Empty
from sidelight.frontends.board.screens import deck_rows, deck_totals
from sidelight.frontends.board.screens.page import Page, Route, View, route_to
from sidelight.frontends.board.screens.sheet import Sheet, drawable
from sidelight_layouts.panel import Panel
from sidelight_layouts.plans.deck import Plan


def build(sheet: Sheet) -> Page:
    ctx, panel = sheet.ctx, sheet.panel
    if panel.kind == "matrix":
        view: View = {"shape": "matrix", "n": list(headline(ctx).counts.values())}
        return Page(view=view, route=sheet.route)
    content = deck(ctx, sheet.route.filter, with_rows=False)
    counts, only = list(content.headline.counts.values()), content.filter
    plan = Plan(panel, content.total, deck_totals.warns(content))
    per_page = 1 if panel.round else plan.per_page
    pages = max(1, -(-content.total // per_page))
    number = min(sheet.route.page or 0, pages - 1)
    shown = deck_page(ctx, only, number, per_page)
    route = Route(filter=only, page=number or None)
    view = {
        "shape": "dial" if panel.round else "deck",
        "n": counts,
        "rows": [str(row.number) for row in shown],
        **deck_rows.rows(sheet, content, shown, plan),
    }
    reachable = [row for row in shown if row.reachable]
    totals = deck_totals.totals(sheet, content, plan)
    extras = (
        {"warning": drawable(content.warning)}
        | totals
        | {
            "page": pages > 1 and [number, pages],
            "filter": only and f"{FILTERS[only][0]} only",
            "empty": content.empty and _empty(panel, plan, totals, content.empty),
            "long": ctx.has("long_press") and [str(row.number) for row in reachable],
            "dim": ctx.has("dim_rows") and [str(row.number) for row in shown if row.recedes],
        }
    )
    if panel.round and only:
        extras["note"] = extras.pop("filter")
    view |= {key: value for key, value in extras.items() if value or key == "tint"}
    for row in shown:
        sheet.link(str(row.number), route_to(row.link))
    for row in reachable:
        sheet.link(f"long:{row.number}", SessionAction("go", row.key))
    sheet.link("menu", Route("menu", filter=only))
    sheet.link("next", replace(route, page=(number + 1) % pages or None))
    sheet.link("prev", replace(route, page=(number - 1) % pages or None))
    sheet.link("back", Route())
    sheet.route = route
    return sheet.page(view, (counts, deck_rows.change_key(view), content.warning, content.empty))


def _empty(panel: Panel, plan: Plan, totals: View, empty: Empty) -> list[object]:
    x, y, width, height = panel.area
    if not plan.board:
        height -= plan.foot
    elif totals["board"] and plan.board[0] > x + panel.gap:
        width = plan.width
    elif totals["board"]:
        height = plan.board[1] - y
    hint = empty.hint.removesuffix(" to see it here") if panel.round else empty.hint
    return [[x, y, width, height], empty.title, hint]
