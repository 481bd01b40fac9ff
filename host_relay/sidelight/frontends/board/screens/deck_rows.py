"""The deck's rows: a session in one or two lines, or in more when it has the panel to itself."""

from typing import Any

from msgspec.structs import replace

from sidelight.content import words
from sidelight.content.actions import steering_note
from sidelight.content.deck import Deck, SessionRow
from sidelight.content.session import Overview, overview
from sidelight.content.text import ELLIPSIS, cut_command, cut_phrase
from sidelight.frontends.board.screens.deck_totals import warns
from sidelight.frontends.board.screens.page import View
from sidelight.frontends.board.screens.sheet import WIDEST_TEXT, Sheet, drawable, fitted
from sidelight.frontends.marks import state_index
from sidelight_layouts.panel import Panel
from sidelight_layouts.plans.deck import Plan
from sidelight_layouts.shapes import dial
from sidelight_layouts.shapes.deck_status import timed
from sidelight_layouts.shapes.wrap import wrap


def rows(sheet: Sheet, deck: Deck, shown: list[SessionRow], plan: Plan) -> View:
    """Keyed by the session's number, so that a row which moves is not sent again."""
    ctx, panel = sheet.ctx, sheet.panel
    if panel.round:
        return {str(row.number): _on_the_dial(sheet, row) for row in shown}
    overviews = [overview(ctx, row.key) for row in shown if plan.more]
    more = [_more(session, panel, plan) for session in overviews]
    if more:  # rows are no taller than what they hold
        plan = Plan(panel, deck.total, warns(deck), max(map(len, more)))
    times = [_time(sheet, row) for row in shown]
    side, pad = plan.side, panel.pad
    widest = max((side.width(str(time)) for time in times if ctx.epaper), default=0)
    widest = widest or side.width("00m ago")
    for font in (plan.name, panel.title, panel.strong):  # smaller type is better than a cut name
        plan.name = font if font.size < plan.name.size else plan.name
        names = sheet.fit_names([row.name for row in shown], plan.name, plan.name_room(widest))
        if plan.lines < 3 or ELLIPSIS not in "".join(names):
            break
    column = max(map(plan.name.width, names), default=0) + 2 * pad if plan.inline else 0
    view: View = {"grid": plan.grid(column)}
    for index, row in enumerate(shown):
        aside = _aside(row, panel, plan, steering_note(ctx.controls.get(row.key)))
        room = plan.more_room - (side.width(aside) + pad if aside else 0)
        if plan.lines == 1:
            room = plan.room - column - widest - pad
        detail = _doing(row, panel, min(room, WIDEST_TEXT), with_client=not aside)
        if more:
            view[f"{row.number}+"] = more[index]
            prompt = overviews[index].prompt
            if prompt and row.doing.subject.startswith(prompt):  # it is given in full below
                detail = words.state(row.state).capitalize()
        if plan.lines == 1 and not plan.inline:
            detail = ""
        view[str(row.number)] = [state_index(row.state), names[index], detail, times[index], aside]
    return view


def change_key(view: View) -> list[Any]:
    """The rows without their times, costs and gauges."""
    more = [line for key in view["rows"] for line in view.get(key + "+", ())]
    lines = [line for line in more if isinstance(line, str) or len(line) == 2]
    return [view[key][:3] for key in view["rows"]] + lines


def _on_the_dial(sheet: Sheet, row: SessionRow) -> list[Any]:
    panel = sheet.panel
    room, state, time = dial.name_room(panel), state_index(row.state), _time(sheet, row)
    (name,) = sheet.fit_names([row.name], panel.strong, room)
    if row.doing.kind == "run" and row.state == "needs_you":
        return [state, name, fitted(row.doing.subject, panel.mono, room, cut_command), time, "", 1]
    return [state, name, _doing(row, panel, room, with_client=False), time, ""]


def _doing(row: SessionRow, panel: Panel, room: int, with_client: bool) -> str:
    client = row.client if with_client and room >= 14 * panel.body.size else ""
    before = drawable(f"{client} · {row.doing.before}" if client else row.doing.before)
    doing = replace(row.doing, before=before, subject=drawable(row.doing.subject))
    return doing.fitted(room, panel.body.width)


def _aside(row: SessionRow, panel: Panel, plan: Plan, pending: str) -> str:
    if plan.lines == 1 or plan.narrow:
        return ""
    is_wide = plan.lines == 2 and plan.room >= 24 * panel.body.size
    model = fitted(row.model, plan.side, plan.room // 4) if is_wide else ""
    client = "" if row.client == model else row.client
    if model and client and plan.room < 32 * panel.body.size:
        model = ""
    return words.join(pending or ("muted" if row.muted else client), model, row.cost)


def _time(sheet: Sheet, row: SessionRow) -> int | str:
    stamp = sheet.ctx.stamp(row.time.since)
    if sheet.ctx.epaper:
        return sheet.read(sheet.ticking(row.time))
    return sheet.read(list(timed(state_index(row.state), stamp))) if sheet.ctx.frozen else stamp


def _more(session: Overview, panel: Panel, plan: Plan) -> list[Any]:
    """Further lines, gauges and subagents: as many as fit, most telling first."""
    font, room, prompt = panel.body, min(plan.more_room, WIDEST_TEXT), drawable(session.prompt)
    gauges = [[gauge.label, gauge.percent, gauge.value] for gauge in session.gauges]
    most = min(3, max(1, plan.more - 1 - len(gauges)))
    lines = wrap(prompt, font, room, most) if prompt else []
    more: list[Any] = [fitted(line, font, room) for line in lines]
    more += [fitted(session.about, font, room, cut_phrase), *gauges]
    room -= font.size + panel.pad
    for tile in [tile for tile in session.tiles if tile.kind == "agents"][: plan.more]:
        title = tile.title[:40] + f" ×{tile.count}" * (tile.count > 1)
        text = fitted(words.join(title, tile.doing.text), font, room, cut_phrase)
        more.append([state_index(tile.state or "idle"), text])
    return more[: plan.more]
