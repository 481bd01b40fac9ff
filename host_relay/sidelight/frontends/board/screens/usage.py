"""Each usage limit, the last seven days, and cost by model."""

import re
from itertools import islice
from typing import Any

from sidelight.content import words
from sidelight.content.parts import Elapsed
from sidelight.content.usage import LimitGauge, Usage, usage
from sidelight.frontends.board.screens.page import Page
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight.frontends.marks import color
from sidelight_layouts.panel import Panel
from sidelight_layouts.plans.gauges import Need, Plan
from sidelight_layouts.shapes.gauges import CHART, GAUGE, TABLE

Card = list[Any]

_NO_LIMITS: Card = [TABLE, "Limits", words.UNKNOWN, [["None reported", ""]]]


def build(sheet: Sheet) -> Page:
    used, plan = usage(sheet.ctx), Plan(sheet.panel)
    gauges = [_gauge(sheet, plan, limit) for limit in used.limits]
    costs = _costs(sheet.panel, plan, used)
    stacks = _stack(plan, gauges + costs)
    if plan.across == 2:  # limits beside costs, unless that takes another page
        apart = _stack(plan, gauges or [_NO_LIMITS]) + _stack(plan, costs)
        stacks = apart if len(apart) <= len(stacks) + len(stacks) % 2 else stacks
    start = sheet.turn_to(-(-len(stacks) // plan.across)) * plan.across
    shown = stacks[start : start + plan.across]
    boxes = iter(plan.boxes([_needs(stack) for stack in shown]))
    cards = [[*card, next(boxes)] for stack in shown for card in stack]
    summaries = (f"today {used.today} at list prices", f"today {used.today}") if used.days else ()
    view = {"shape": "gauges", "cards": cards}
    return sheet.finish(view, "Usage", *summaries, change_key=(len(gauges), len(used.days)))


def _needs(cards: list[Card]) -> list[Need]:
    return [(card[0], len(card[3])) for card in cards]


def _stack(plan: Plan, cards: list[Card]) -> list[list[Card]]:
    rest = iter(cards)
    return [list(islice(rest, size)) for size in plan.stacks(_needs(cards))]


def _gauge(sheet: Sheet, plan: Plan, limit: LimitGauge) -> Card:
    panel, percent, resets = sheet.panel, f"{limit.percent}%", limit.resets
    room = plan.width - 2 * panel.pad
    owner = fitted(
        limit.owner, panel.label, room - panel.label.width(f" {limit.window}  {percent}")
    )
    is_narrow = room < 11 * panel.small.size
    read = sheet.ticking(Elapsed(limit.read_at, ago=sheet.ctx.epaper or not is_narrow))
    if sheet.ctx.epaper and not is_narrow:  # a bare time would pass for the reset's
        read = f"read {sheet.ctx.when(limit.read_at)}"
    day = re.sub(r"(resets \D+) [\d:]+", r"\1", resets)
    pairs = [(resets, read), (day, read)]  # in ever fewer words
    if limit.runs_out:
        soon, sooner = (limit.runs_out.replace("runs out about ", it) for it in ("out ~", "out "))
        pairs = [(limit.pace, read), (limit.runs_out, resets), (soon, resets), (sooner, day)]
        pairs += [(re.sub(r"(out \D+) [\d:]+", r"\1", sooner), day), (soon, "")]
    fitting = (it for it in pairs if panel.small.width(f"{it[0]}  {sheet.read(it[1])}") <= room)
    facts = [limit.percent, color(limit.tint), *next(fitting, pairs[-1])]
    return [GAUGE, f"{owner} {limit.window}".strip(), percent, facts]


def _costs(panel: Panel, plan: Plan, used: Usage) -> list[Card]:
    if not used.days:
        return [[TABLE, "7 days", used.week, [["Reading history", ""]]]]
    days = [[day.weekday[0], day.percent, day.rounded] for day in used.days]
    rows = [[fitted(model.name, panel.body, plan.width), model.cost] for model in used.models]
    tables = [rows[at : at + plan.rows] for at in range(0, len(rows), plan.rows)]
    return [[CHART, "7 days", used.week, days], *([TABLE, "By model", "", it] for it in tables)]
