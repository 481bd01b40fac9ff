"""The deck's limits and costs, in whichever form its panel has room for."""

from typing import Any

from sidelight.content import words
from sidelight.frontends.board.screens.limits import current_limits, limit_color
from sidelight.frontends.board.screens.page import Context, View
from sidelight_layouts.panel import Panel
from sidelight_layouts.plans.deck import Plan

_MOST_LIMITS = 4


def totals(ctx: Context, panel: Panel, plan: Plan, warning: str) -> View:
    """A view's keys, some of them empty."""
    used = ctx.week and any(spend.tokens.total for spend in ctx.week.days.values())
    today = words.money(ctx.week.today) if ctx.week and used else ""
    stamp = f"as of {words.clock(ctx.local(ctx.now))}" if ctx.epaper else ""
    if plan.board and not panel.round:
        limits = _limits(ctx, in_full=True)
        board = (limits or today) and plan.board
        return {"board": board, "limits": limits, "today": today, "week": _week(ctx), "note": stamp}
    limits = _limits(ctx, in_full=False)
    if today and not limits and not warning:  # alone, a sum does not say what it is
        today = f"Today {today}"
    if panel.round or not plan.foot:
        brief = words.join(*(limit[0] for limit in limits[:1]), today)
        return {"board": None, "note": stamp or ("" if warning else brief)}
    room = panel.width - 2 * (panel.margin + panel.gap + 1)
    if warning:
        limits = []
        if panel.small.width(warning) + panel.pad + panel.label.width(today) > room:
            today = ""
    count, bar = plan.gauges_in_foot([limit[0] for limit in limits], today)
    return {"foot": [plan.foot, bar], "limits": limits[:count], "today": today, "note": stamp}


def _limits(ctx: Context, in_full: bool) -> list[list[Any]]:
    """The account that is nearest to a limit comes first."""
    limits = current_limits(ctx)
    fullest: dict[object, float] = {}
    for each in limits:
        owner = each.client, each.account
        fullest[owner] = max(fullest.get(owner, 0), each.used_percent)
    limits.sort(
        key=lambda each: (
            -fullest[each.client, each.account],
            each.client,
            each.account or "",
            each.window_minutes,
        )
    )
    rows: list[list[Any]] = []
    for each in limits[:_MOST_LIMITS]:
        percent, name = words.percent(max(0.0, each.used_percent)), words.limit_name(each)[:40]
        gauge = [int(percent.rstrip("%")), limit_color(each)]
        if in_full:
            resets = f"resets {ctx.when(each.resets_at)}" if each.resets_at else ""
            rows.append([name, *gauge, resets])
        else:
            first = (each.client, each.account) == (limits[0].client, limits[0].account)
            name = words.window(each.window_minutes) if first else name
            rows.append([f"{name} {percent}", *gauge])
    return rows


def _week(ctx: Context) -> list[Any] | None:
    days = ctx.week.days if ctx.week else {}
    dearest = max((spend.priced_usd for spend in days.values()), default=0)
    if len(days) != 7 or dearest <= 0:
        return None
    letters = "".join(words.weekday(day.weekday())[0] for day in days)
    return [letters, *(round(100 * spend.priced_usd / dearest) for spend in days.values())]
