"""The deck: every session, most urgent first."""

from collections import Counter

from msgspec.structs import replace

from sidelight.acts import Answer
from sidelight.content.text import clean
from sidelight.fleet.model import Session, State
from sidelight.fleet.order import by_urgency, is_listed
from sidelight.frontends.board.screens import deck_rows, deck_totals
from sidelight.frontends.board.screens.page import Context, Page, Route, View
from sidelight_layouts.panel import Panel
from sidelight_layouts.plans.deck import Plan

# Label, states, and what to say when there are none.
FILTERS: dict[str | None, tuple[str, set[State], str]] = {
    None: ("All", set(State), "No sessions"),
    "live": ("Live", {State.NEEDS_YOU, State.WORKING}, "Nothing is running"),
    "idle": ("Idle", {State.DONE, State.IDLE, State.UNKNOWN}, "Nothing is idle"),
    "ended": ("Ended", {State.ENDED}, "Nothing has ended"),
    "problems": ("Problems", {State.FAILED, State.REFUSED}, "No problems"),
}


def build(route: Route, ctx: Context) -> Page:
    panel = ctx.panel
    fleet = filtered(ctx, None)
    tally = Counter(session.state for session in fleet)
    counts = [tally[state] for state in State]
    if panel.kind == "matrix":
        return Page(view={"shape": "matrix", "n": counts}, route=route)
    only = route.filter if route.filter in FILTERS else None
    listed = filtered(ctx, only) if only else fleet
    plan = Plan(panel, len(listed), bool(ctx.warning))
    per_page = 1 if panel.round else plan.per_page
    pages = max(1, -(-len(listed) // per_page))
    number = min(route.page or 0, pages - 1)
    shown = listed[number * per_page :][:per_page]
    route = Route(filter=only, page=number or None)
    view: View = {
        "shape": "dial" if panel.round else "deck",
        "n": counts,
        "rows": [str(session.number) for session in shown],
        **deck_rows.rows(shown, listed, ctx, panel, plan),
    }
    warning = clean((ctx.warning or "")[:100])
    totals = deck_totals.totals(ctx, panel, plan, warning)
    extras = totals | {
        "page": pages > 1 and [number, pages],
        "filter": only and f"{FILTERS[only][0]} only",
        "empty": not shown and [_room_for_words(panel, plan, totals), *_empty(only, ctx, panel)],
        "warning": warning,
    }
    if panel.round and only:
        extras["note"] = extras.pop("filter")
    view |= {key: value for key, value in extras.items() if value}
    links: dict[str, Route | Answer] = {str(each.number): _opening(each) for each in shown}
    links["menu"] = Route("menu", filter=only)
    links["next"] = replace(route, page=(number + 1) % pages or None)
    links["prev"] = replace(route, page=(number - 1) % pages or None)
    links["back"] = Route()
    waiting = [each for each in fleet if each.state == State.NEEDS_YOU]
    return Page(
        view=view,
        route=route,
        links=links,
        urgent=frozenset(each.requests[0].id for each in waiting if each.requests),
        change_key=(counts, deck_rows.change_key(view), ctx.warning, ctx.loading),
    )


def filtered(ctx: Context, only: str | None) -> list[Session]:
    """In the deck's order. Nothing is claimed of a session whose machine has gone quiet."""
    sessions = (
        replace(each, state=State.UNKNOWN, since=each.stale_since)
        if each.stale_since is not None and each.state != State.ENDED
        else each
        for each in ctx.sessions.values()
        if only == "ended" or is_listed(each, ctx.now)
    )
    return by_urgency(each for each in sessions if each.state in FILTERS[only][1])


def _opening(session: Session) -> Route:
    if session.state == State.NEEDS_YOU and session.requests:
        return Route("request", session.key, item=session.requests[0].id)
    return Route("flow", session.key)


def _room_for_words(panel: Panel, plan: Plan, totals: View) -> list[int]:
    x, y, width, height = panel.area
    if not plan.board:
        height -= plan.foot
    elif totals["board"] and plan.board[0] > x + panel.gap:
        width = plan.width
    elif totals["board"]:
        height = plan.board[1] - y
    return [x, y, width, height]


def _empty(only: str | None, ctx: Context, panel: Panel) -> list[str]:
    if ctx.loading:
        return ["Reading sessions…", "One moment"]
    hint = "Start an agent" if panel.round else "Start an agent to see it here"
    return [FILTERS[only][2], "The menu has the rest" if only else hint]
