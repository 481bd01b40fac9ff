"""What surrounds a request's text: the header, the labels, and the summary of a long one."""

from collections.abc import Sequence
from typing import Any

from sidelight.acts import Offer
from sidelight.content import words
from sidelight.content.actions import GO
from sidelight.content.request import FullRequest
from sidelight.content.text import Cut, cut, cut_path, cut_phrase
from sidelight.frontends.board.screens.page import Context, View
from sidelight.frontends.board.screens.sheet import Sheet, Ticking, fitted
from sidelight_layouts.local import COUNTDOWN, TIMER
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.request import (
    CODE,
    HEADING,
    NOTE,
    PROSE,
    Plan,
    font_for,
    head_lines,
    option_height,
)
from sidelight_layouts.theme import FAILED

_WIDEST_TIME = "00:00"


def head(sheet: Sheet, request: FullRequest, offer: Offer | None, key: str | None) -> View:
    """The fullest note that leaves the title its place, beside it or else beneath it."""
    ctx, panel = sheet.ctx, sheet.panel
    title, notes = sheet.session_name(request.session), _notes(ctx, request, offer)
    if key == "menu":
        notes = _menu_notes(sheet, request, offer)
    widest = [note if isinstance(note, str) else note[2] + _WIDEST_TIME for note in notes]
    top = head_lines(panel)
    beside = panel.width - 2 * panel.margin - panel.strong.size - 3 * panel.pad
    beside -= min(panel.strong.width(title), panel.width * 2 // 5)
    stacked = top is not None and (panel.round or panel.body.width(widest[1]) > beside)
    font, room = panel.body, beside
    if top is not None and stacked:
        font = panel.small
        room = panel.span(top + panel.label.height + 2, font.height)[1] - panel.pad
    fits = [font.width(text) <= room for text in widest]
    note = notes[fits.index(True) if any(fits) else -1]
    if ctx.frozen:
        note = sheet.read(note)
    extras = {"key": key, "stacked": int(stacked)}
    return {"title": title, "note": note} | {name: value for name, value in extras.items() if value}


def labels(panel: Panel, plan: Plan, request: FullRequest) -> View:
    """The lines above and below the text. A failure elsewhere takes the description's place."""
    room = plan.width - 2 * plan.inset
    beside_pager = room - panel.small.width("99/99") - panel.small.size - panel.gap
    name, detail = fitted(request.tool, plan.font, beside_pager), request.description
    view: View = {}
    if plan.has_foot:
        who = fitted(request.agent or request.client, panel.small, room * 2 // 3)
        spare = room - panel.small.width(f" · {who}")
        view["foot"] = words.join(fitted(request.folder, panel.small, spare, cut_path), who)
    else:
        detail = request.agent or detail
    spare = room - plan.font.width(name) - panel.pad
    if not request.failures:
        return view | {"tool": [name, fitted(detail, panel.body, spare)]}
    spare -= room - beside_pager
    who, _, what = request.failures.rpartition(" ")
    who = fitted(who, panel.body, spare - panel.body.width(f" {what}"))
    return view | {"tool": [name, fitted(f"{who} {what}", panel.body, spare), FAILED]}


def summary(
    panel: Panel, plan: Plan, request: FullRequest, length: str, go: str | None
) -> list[Any]:
    """Its size, as much of its outline as fits, and a way to the terminal."""
    room, height = plan.width - 2 * plan.inset, plan.bottom - plan.top
    button = option_height(panel, plan, 1)
    has_button = go and height - button >= 3 * plan.pitch
    most = min(10, (height - button * bool(has_button)) // plan.pitch)
    title = words.join(request.tool, request.failures or request.agent)
    lines: list[tuple[str, str, Cut]] = [(HEADING, title, cut_phrase)]
    for block in request.outline[: max(0, most - 2)]:
        is_path = block.style == "field" and ": " not in block.text
        style = CODE if block.style in ("field", "code") else PROSE
        lines.append((style, block.text, cut_path if is_path else cut))
    lines.append((NOTE, words.join(request.size, length), cut_phrase))
    rows: list[Any] = [
        style + fitted(text, font_for(panel, style), room, shorten)
        for style, text, shorten in lines[:most]
    ]
    fits = panel.label.width(GO) <= room - panel.label.size - plan.inset
    return [*rows, [go, 0, [HEADING + (GO if fits else "Terminal")]]] if has_button else rows


def button_label(panel: Panel, plan: Plan, texts: Sequence[str]) -> str:
    """The first that fits the main button."""
    room = plan.main[2] - 4 * panel.stroke - 2
    return next((text for text in texts if panel.label.width(text) <= room), texts[-1])


def _menu_notes(sheet: Sheet, request: FullRequest, offer: Offer | None) -> list[Ticking]:
    befores = [words.join("Options", request.place), "Options", "Options"]
    if offer is None or offer.deadline is None or sheet.ctx.epaper:
        return list(befores)
    return [[sheet.ctx.stamp(offer.deadline), COUNTDOWN, f"{it} · ", ""] for it in befores]


def _notes(ctx: Context, request: FullRequest, offer: Offer | None) -> list[Ticking]:
    """Three, each no longer than the one before."""
    count = request.place
    lead = f"{count} · " if count else ""
    if offer and offer.deadline is not None:
        brief = f"+{request.others} Terminal " if count else "Terminal "
        if ctx.epaper:
            until = f"{ctx.local(offer.deadline):%H:%M:%S}"
            return [f"{lead}Use terminal · waits until {until}", f"{brief}· {until}", brief.strip()]
        befores = (
            f"{lead}Use terminal · ",
            f"{lead}Terminal " if lead else "Use terminal · ",
            brief,
        )
        return [[ctx.stamp(offer.deadline), COUNTDOWN, before, ""] for before in befores]
    if ctx.epaper:
        since = f"since {ctx.when(request.opened_at)}"
        return [lead + since, count or since, count or since]
    waited = [ctx.stamp(request.opened_at), TIMER, lead, ""]
    return [waited, count or waited, count or waited]
