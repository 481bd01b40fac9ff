"""Each usage limit, the last seven days, and cost by model."""

import re
from typing import Any

from sidelight.fleet.model import Limit, Spend
from sidelight.usage.summary import Week
from sidelight.views import words
from sidelight.views.page import Context, Page, Route
from sidelight.views.sheet import Sheet, fitted
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.gauges import CHART, GAUGE, TABLE, columns, least_height
from sidelight_layouts.theme import FAILED, NEEDS_YOU, TEXT

Card = list[Any]

_NEARLY_USED = 85  # percent
_MOST_MODELS = 8
_MOST_CARDS = 10  # in a column


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    panel, week = sheet.panel, ctx.week
    # A reading from before its window reset says nothing of the present.
    limits = [each for each in ctx.limits if each.resets_at is None or each.resets_at > ctx.now]
    gauges = [_gauge(sheet, limit) for limit in limits]
    if week is None:
        costs = [[TABLE, "7 days", words.UNKNOWN, [["Reading history", ""]]]]
    else:
        costs = [_chart(week), *_models(panel, week)]
    across = columns(panel)[0]
    stacks = _stack(panel, gauges + costs)
    if across == 2:  # limits beside costs, unless that takes another page
        apart = _stack(panel, gauges or [_no_limits()]) + _stack(panel, costs)
        stacks = apart if len(apart) <= len(stacks) + len(stacks) % 2 else stacks
    start = sheet.turn_to(-(-len(stacks) // across)) * across
    view = {"shape": "gauges", "columns": stacks[start : start + across]}
    today = f"today {words.money(week.today)}" if week else ""
    infos = (f"{today} at list prices", today) if week else ()
    return sheet.finish(view, "Usage", *infos, gist=(len(gauges), week is None))


def _stack(panel: Panel, cards: list[Card]) -> list[list[Card]]:
    stacks: list[list[Card]] = []
    used = 0
    for card in cards:
        needed = least_height(panel, card[0], len(card[3]))
        used += needed
        if not stacks or used > panel.area[3] or len(stacks[-1]) == _MOST_CARDS:
            stacks.append([])
            used = needed
        stacks[-1].append(card)
    return stacks


def _gauge(sheet: Sheet, limit: Limit) -> Card:
    panel, used = sheet.panel, limit.used_percent
    color = FAILED if used >= 100 else NEEDS_YOU if used >= _NEARLY_USED else TEXT
    room = columns(panel)[1] - 2 * panel.pad
    window, percent = words.window(limit.window_minutes), words.percent(used)
    whose = words.limit_name(limit).removesuffix(window)
    name = fitted(whose, panel.label, room - panel.label.width(f" {window}  {percent}"))
    read = sheet.ago(limit.read_at)
    if room < 11 * panel.small.size and not sheet.ctx.epaper:
        read = sheet.since(limit.read_at)
    resets = f"resets {sheet.when(limit.resets_at)}" if limit.resets_at else ""
    if panel.small.width(f"{resets}  {sheet.read(read)}") > room:
        resets = re.sub(r"(resets \D+) [\d:]+", r"\1", resets)  # the day alone
    facts = [max(0, min(100, round(used))), color, resets, read]
    return [GAUGE, f"{name} {window}".strip(), percent, facts]


def _no_limits() -> Card:
    return [TABLE, "Limits", words.UNKNOWN, [["None reported", ""]]]


def _chart(week: Week) -> Card:
    most = max(spend.priced_usd for spend in week.days.values()) or 1
    days = [
        [words.weekday(day.weekday())[0], round(100 * spend.priced_usd / most), _whole(spend)]
        for day, spend in week.days.items()
    ]
    return [CHART, "7 days", words.money(_total(list(week.days.values()))), days]


def _whole(spend: Spend) -> str:
    if spend.priced_usd < 0.5:
        return "?" if spend.unpriced_tokens else "<$1" if spend.priced_usd else ""
    return f"${spend.priced_usd:,.0f}{'+' * bool(spend.unpriced_tokens)}"


def _models(panel: Panel, week: Week) -> list[Card]:
    by_name: dict[str, Spend] = {}
    for id, spend in week.models.items():
        name = words.model(id) or "unknown"
        by_name[name] = by_name.get(name, Spend()).plus(spend)
    shares = sorted(by_name.items(), key=lambda share: -share[1].priced_usd)
    if len(shares) > _MOST_MODELS:
        rest = [spend for _, spend in shares[_MOST_MODELS - 1 :]]
        shares[_MOST_MODELS - 1 :] = [(f"{len(rest)} others", _total(rest))]
    room = columns(panel)[1]
    rows = [[fitted(name, panel.body, room), words.money(spend)] for name, spend in shares]
    size = max(1, (panel.area[3] - least_height(panel, TABLE)) // panel.body.height)
    return [[TABLE, "By model", "", rows[at : at + size]] for at in range(0, len(rows), size)]


def _total(spends: list[Spend]) -> Spend:
    total = Spend()
    for spend in spends:
        total = total.plus(spend)
    return total
