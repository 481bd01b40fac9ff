"""Each usage limit, the last seven days, and cost by model."""

import re
from itertools import islice
from typing import Any

from sidelight.content import words
from sidelight.fleet.model import Limit, Spend
from sidelight.frontends.board.screens.limits import current_limits, limit_color
from sidelight.frontends.board.screens.page import Context, Page, Route
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight.usage.summary import Week, summed, total
from sidelight_layouts.panel import Panel
from sidelight_layouts.plans.gauges import Need, Plan
from sidelight_layouts.shapes.gauges import CHART, GAUGE, TABLE

Card = list[Any]

_MOST_MODELS = 8


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    panel, week = sheet.panel, ctx.week
    plan = Plan(panel)
    gauges = [_gauge(sheet, plan, limit) for limit in current_limits(ctx)]
    if week is None:
        costs = [[TABLE, "7 days", words.UNKNOWN, [["Reading history", ""]]]]
    else:
        costs = [_chart(week), *_models(panel, plan, week)]
    stacks = _stack(plan, gauges + costs)
    if plan.across == 2:  # limits beside costs, unless that takes another page
        apart = _stack(plan, gauges or [_no_limits()]) + _stack(plan, costs)
        stacks = apart if len(apart) <= len(stacks) + len(stacks) % 2 else stacks
    start = sheet.turn_to(-(-len(stacks) // plan.across)) * plan.across
    shown = stacks[start : start + plan.across]
    boxes = iter(plan.boxes([_needs(stack) for stack in shown]))
    view = {"shape": "gauges", "cards": [[*card, next(boxes)] for each in shown for card in each]}
    today = f"today {words.money(week.today)}" if week else ""
    infos = (f"{today} at list prices", today) if week else ()
    return sheet.finish(view, "Usage", *infos, change_key=(len(gauges), week is None))


def _needs(cards: list[Card]) -> list[Need]:
    return [(card[0], len(card[3])) for card in cards]


def _stack(plan: Plan, cards: list[Card]) -> list[list[Card]]:
    rest = iter(cards)
    return [list(islice(rest, size)) for size in plan.stacks(_needs(cards))]


def _gauge(sheet: Sheet, plan: Plan, limit: Limit) -> Card:
    panel, used = sheet.panel, limit.used_percent
    room = plan.width - 2 * panel.pad
    window, percent = words.window(limit.window_minutes), words.percent(used)
    whose = words.limit_name(limit).removesuffix(window)
    name = fitted(whose, panel.label, room - panel.label.width(f" {window}  {percent}"))
    read = sheet.ago(limit.read_at)
    narrow = room < 11 * panel.small.size
    if sheet.ctx.epaper and not narrow:  # a bare time would pass for the reset's
        read = f"read {sheet.ctx.when(limit.read_at)}"
    elif narrow and not sheet.ctx.epaper:
        read = sheet.since(limit.read_at)
    resets = f"resets {sheet.ctx.when(limit.resets_at)}" if limit.resets_at else ""
    if panel.small.width(f"{resets}  {sheet.read(read)}") > room:
        resets = re.sub(r"(resets \D+) [\d:]+", r"\1", resets)  # the day alone
    facts = [max(0, min(100, round(used))), limit_color(limit), resets, read]
    return [GAUGE, f"{name} {window}".strip(), percent, facts]


def _no_limits() -> Card:
    return [TABLE, "Limits", words.UNKNOWN, [["None reported", ""]]]


def _chart(week: Week) -> Card:
    most = max(spend.priced_usd for spend in week.days.values()) or 1
    days = [
        [words.weekday(day.weekday())[0], round(100 * spend.priced_usd / most), _whole(spend)]
        for day, spend in week.days.items()
    ]
    return [CHART, "7 days", words.money(total(week.days.values())), days]


def _whole(spend: Spend) -> str:
    if spend.priced_usd < 0.5:
        return "?" if spend.unpriced_tokens else "<$1" if spend.priced_usd else ""
    return f"${spend.priced_usd:,.0f}{'+' * bool(spend.unpriced_tokens)}"


def _models(panel: Panel, plan: Plan, week: Week) -> list[Card]:
    by_name = summed((words.model(id) or "unknown", spend) for id, spend in week.models.items())
    shares = sorted(by_name.items(), key=lambda share: -share[1].priced_usd)
    if len(shares) > _MOST_MODELS:
        rest = [spend for _, spend in shares[_MOST_MODELS - 1 :]]
        shares[_MOST_MODELS - 1 :] = [(f"{len(rest)} others", total(rest))]
    rows = [[fitted(name, panel.body, plan.width), words.money(spend)] for name, spend in shares]
    size = plan.rows
    return [[TABLE, "By model", "", rows[at : at + size]] for at in range(0, len(rows), size)]
