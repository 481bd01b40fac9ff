"""The deck: every session, most urgent first."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from sidelight.fleet.model import Limit, Session, State
from sidelight.fleet.order import by_urgency, is_listed, title_of
from sidelight.views import words
from sidelight.views.doing import doing, when
from sidelight.views.fit import panel_of
from sidelight.views.names import fitted_names
from sidelight.views.page import Answer, Context, Page, Route, View
from sidelight.views.text import clean, cut, drawable
from sidelight_layouts import theme
from sidelight_layouts.local import worded
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes import dial
from sidelight_layouts.shapes.deck_plan import Plan
from sidelight_layouts.shapes.deck_status import timed
from sidelight_layouts.shapes.wrap import wrap

# Label, states, and what to say when there are none.
FILTERS: dict[str | None, tuple[str, set[State], str]] = {
    None: ("All", set(State), "No sessions"),
    "live": ("Live", {State.NEEDS_YOU, State.WORKING}, "Nothing is running"),
    "idle": ("Idle", {State.DONE, State.IDLE, State.UNKNOWN}, "Nothing is idle"),
    "ended": ("Ended", {State.ENDED}, "Nothing has ended"),
    "problems": ("Problems", {State.FAILED, State.REFUSED}, "No problems"),
}
_MOST_LIMITS = 4
_HIGH_PERCENT = 85


def build(route: Route, ctx: Context) -> Page:
    panel = panel_of(ctx.capacity)
    fleet = filtered(ctx, None)
    tally = Counter(session.state for session in fleet)
    counts = [tally[state] for state in State]
    if panel.kind == "matrix":
        return Page(view={"shape": "matrix", "n": counts}, route=route)
    only = route.filter if route.filter in FILTERS else None
    listed = filtered(ctx, only) if only else fleet
    plan = Plan(panel, len(listed))
    per_page = 1 if panel.round else plan.per_page
    pages = max(1, -(-len(listed) // per_page))
    number = min(route.page or 0, pages - 1)
    shown = listed[number * per_page :][:per_page]
    route = Route(filter=only, page=number or None)
    rows = _rows(shown, listed, ctx, panel, plan)
    view: View = {
        "shape": "dial" if panel.round else "deck",
        "n": counts,
        "count": min(len(listed), plan.per_page + 1),  # more would plan the same
        "rows": [str(session.number) for session in shown],
        **rows,
    }
    extras = {
        "page": pages > 1 and [number, pages],
        "filter": only and f"{FILTERS[only][0]} only",
        "empty": not shown and _empty(only, ctx),
        "warning": ctx.warning and clean(ctx.warning[:100]),
        "note": ctx.epaper and f"as of {words.clock(ctx.local(ctx.now))}",
        "limits": _limits(ctx, named=bool(plan.board)),
        "today": ctx.week and words.money(ctx.week.today),
        "week": plan.board and _week(ctx),
    }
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
        gist=(counts, [rows[key][:3] for key in view["rows"]], ctx.warning, ctx.loading),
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


def _rows(
    shown: list[Session], listed: list[Session], ctx: Context, panel: Panel, plan: Plan
) -> dict[str, list[Any]]:
    """Keyed by the session's number, so that a row which moves is not sent again."""
    times = [_time(session, ctx) for session in shown]
    side = panel.small if panel.one_bit else panel.body
    widest = max((side.width(each) for each in times if ctx.epaper), default=side.width("00m ago"))
    room, font = plan.name_room(panel, widest), plan.name
    if panel.round:
        room, font = dial.name_room(panel), panel.strong
    names = fitted_names(shown, listed, room, font.width, ctx.privacy)
    rows: dict[str, list[Any]] = {}
    for session, name, time in zip(shown, names, times, strict=True):
        cost = words.money(session.spend) if session.spend else ""
        if plan.lines == 2 and plan.room >= 24 * panel.body.size:
            model = words.model(session.main.model) or session.client_name
            cost = words.join(cut(model, plan.room // 4, side.width), cost)
        activity, state = doing(session, ctx), words.state_index(session.state)
        room = plan.room - side.width(cost) - panel.pad
        if plan.narrow:
            room = plan.more_room if plan.more else plan.room
        if plan.lines == 1:
            room = plan.room - plan.name_room(panel, 0) - widest - 2 * panel.pad
        detail = activity.fitted(room, panel.body.width) if plan.lines > 1 or plan.inline else ""
        rows[str(session.number)] = row = [state, name, detail, time, cost]
        if panel.round:
            row[2], row[4] = activity.fitted(dial.name_room(panel), panel.body.width), ""
            if activity.kind == "run" and session.state == State.NEEDS_YOU:
                row[2] = cut(drawable(activity.subject), dial.name_room(panel), panel.mono.width)
                row.append("code")
        elif plan.more:
            task = _task(session, ctx)
            if task and activity.subject.startswith(task):  # it is given in full below
                row[2] = words.state(session.state).capitalize()
            rows[f"{session.number}+"] = _more(session, task, panel, plan)
    return rows


def _time(session: Session, ctx: Context) -> int | str:
    since = (
        session.requests[0].opened
        if session.state == State.NEEDS_YOU and session.requests
        else session.since
    )
    if ctx.epaper:
        lasts = session.state in (State.NEEDS_YOU, State.WORKING, State.IDLE, State.UNKNOWN)
        return f"{'since' if lasts else 'at'} {when(since, ctx)}"
    stamp = ctx.stamp(since)
    if ctx.frozen:
        return worded(timed(words.state_index(session.state), stamp), ctx.stamp(ctx.now))
    return stamp


def _task(session: Session, ctx: Context) -> str:
    task = session.turns[-1].prompt if session.turns else title_of(session)
    return "" if ctx.privacy else (task or "")[:300]


def _more(session: Session, task: str, panel: Panel, plan: Plan) -> list[Any]:
    """Further lines and gauges, most telling first."""
    main = session.main
    about = words.join(words.model(main.model) or session.client_name, main.effort, session.branch)
    gauges: list[Any] = []
    if session.tasks_total:
        done, total = session.tasks_done, session.tasks_total
        gauges.append(["Tasks", 100 * done // total, f"{done}/{total}"])
    if main.context_tokens and main.context_window:
        share = min(100, round(100 * main.context_tokens / main.context_window))
        gauges.append(["Context", share, f"{share}%"])
    task, room = drawable(clean(task)), plan.more_room
    lines = (
        wrap(task, panel.body, room, min(3, max(1, plan.more - 1 - len(gauges)))) if task else []
    )
    return [cut(line, room, panel.body.width) for line in (*lines, drawable(about[:100]))] + gauges


def _empty(only: str | None, ctx: Context) -> list[str]:
    if ctx.loading:
        return ["Reading sessions…", "One moment"]
    hint = "The menu has the rest" if only else "Start an agent to see it here"
    return [FILTERS[only][2], hint]


def _limits(ctx: Context, named: bool) -> list[list[Any]]:
    """A reading from before its window reset says nothing of the present."""
    limits: Sequence[Limit] = [
        each for each in ctx.limits if each.resets_at is None or each.resets_at > ctx.now
    ]
    fullest: dict[object, float] = {}
    for each in limits:
        owner = each.client, each.account
        fullest[owner] = max(fullest.get(owner, 0), each.used_percent)
    limits = sorted(
        limits,
        key=lambda each: (-fullest[each.client, each.account], each.client, each.window_minutes),
    )
    rows: list[list[Any]] = []
    for each in limits[:_MOST_LIMITS]:
        percent = int(words.percent(max(0.0, each.used_percent)).rstrip("%"))
        high = theme.FAILED if percent == 100 else theme.NEEDS_YOU
        name = words.limit_name(each)[:40]
        first = (each.client, each.account) == (limits[0].client, limits[0].account)
        row = [words.window(each.window_minutes) if first else name, percent]
        row.append(high if percent >= _HIGH_PERCENT else theme.TEXT)
        resets = f"resets {when(each.resets_at, ctx)}" if each.resets_at else ""
        rows.append([*row, name, resets] if named else row)
    return rows


def _week(ctx: Context) -> list[Any] | None:
    days = ctx.week.days if ctx.week else {}
    dearest = max((spend.priced_usd for spend in days.values()), default=0)
    if len(days) != 7 or dearest <= 0:
        return None
    letters = "".join(words.weekday(day.weekday())[0] for day in days)
    return [letters, *(round(100 * spend.priced_usd / dearest) for spend in days.values())]
