"""The deck's limits and costs, in whichever form its panel has room for."""

from typing import Any

from sidelight.content import words
from sidelight.content.deck import Deck
from sidelight.content.usage import LimitGauge, day_costs
from sidelight.frontends.board.screens.page import View
from sidelight.frontends.board.screens.sheet import Sheet
from sidelight.frontends.marks import color
from sidelight_layouts.plans.deck import Plan

_MOST_LIMITS = 4
_LONGEST_NAME = 40


def warns(deck: Deck) -> bool:
    """Whether the rows must leave a line free."""
    return bool(deck.warning or any(gauge.tint for gauge in deck.limits))


def totals(sheet: Sheet, deck: Deck, plan: Plan) -> View:
    """A view's keys, some of them empty."""
    ctx, panel = sheet.ctx, sheet.panel
    gauges, today, warning = deck.limits[:_MOST_LIMITS], deck.today, deck.warning
    stamp = f"as of {words.clock(ctx.local(ctx.now))}" if ctx.epaper else ""
    if plan.board and not panel.round:
        limits = [[it.name[:_LONGEST_NAME], it.percent, color(it.tint), _pace(it)] for it in gauges]
        board = (limits or today) and plan.board
        return {
            "board": board,
            "limits": limits,
            "today": today,
            "week": _week(sheet),
            "note": stamp,
        }
    limits = [_brief(gauge, gauges[0]) for gauge in gauges]
    if today and not limits and not warning:  # alone, a sum does not say what it is
        today = f"Today {today}"
    if panel.round or not plan.foot:
        brief = words.join(*(str(limit[0]) for limit in limits[:1]), today)
        if gauges and gauges[0].tint:  # it keeps its colour without its bar
            alert = words.join(str(limits[0][0]), stamp)
            if warning:  # which is amber, and takes the note with it
                return {"board": None, "note": alert}
            if ctx.has("note_tint") and not panel.round:
                return {"board": None, "note": alert, "tint": color(gauges[0].tint)}
            return {"board": None, "warning": alert}
        return {"board": None, "note": stamp or ("" if warning else brief)}
    room = panel.width - 2 * (panel.margin + panel.gap + 1)
    if warning:
        limits = []
        if gauges and gauges[0].tint:
            today = f"{gauges[0].window} {gauges[0].percent}%"
        if panel.small.width(warning) + panel.pad + panel.label.width(today) > room:
            today = ""
    count, bar = plan.gauges_in_foot([str(limit[0]) for limit in limits], today)
    return {"foot": [plan.foot, bar], "limits": limits[:count], "today": today, "note": stamp}


def _brief(gauge: LimitGauge, first: LimitGauge) -> list[Any]:
    name = gauge.window if gauge.owner == first.owner else gauge.name[:_LONGEST_NAME]
    return [f"{name} {gauge.percent}%", gauge.percent, color(gauge.tint)]


def _pace(gauge: LimitGauge) -> str:
    return gauge.runs_out.replace("about ", "~") or gauge.resets


def _week(sheet: Sheet) -> list[Any] | None:
    days = day_costs(sheet.ctx)
    if len(days) != 7 or not any(day.percent for day in days):
        return None
    return ["".join(day.weekday[0] for day in days), *(day.percent for day in days)]
