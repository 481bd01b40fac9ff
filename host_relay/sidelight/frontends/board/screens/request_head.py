"""The request screen's header: the project, and a note that may be a key."""

from sidelight.acts import Offer
from sidelight.content.request import FullRequest
from sidelight.frontends.board.screens.page import Context, View
from sidelight.frontends.board.screens.sheet import Sheet, Ticking
from sidelight_layouts.local import COUNTDOWN, TIMER
from sidelight_layouts.shapes.request import head_lines

_WIDEST_TIME = "00:00"


def head(sheet: Sheet, request: FullRequest, offer: Offer | None, key: str | None) -> View:
    """The fullest note that leaves the title its place, beside it or else beneath it."""
    ctx, panel = sheet.ctx, sheet.panel
    title, notes = sheet.session_name(request.session), _notes(ctx, request, offer)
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


def _notes(ctx: Context, request: FullRequest, offer: Offer | None) -> list[Ticking]:
    """Three, each no longer than the one before."""
    count = request.place
    lead = f"{count} · " if count else ""
    if offer and offer.deadline is not None:
        if ctx.epaper:
            until = f"{ctx.local(offer.deadline):%H:%M:%S}"
            return [f"{lead}Use terminal · waits until {until}", f"Terminal · {until}", "Terminal"]
        befores = (f"{lead}Use terminal · ", "Use terminal · ", "Terminal ")
        return [[ctx.stamp(offer.deadline), COUNTDOWN, before, ""] for before in befores]
    if ctx.epaper:
        since = f"since {ctx.when(request.opened_at)}"
        return [lead + since, count or since, count or since]
    waited = [ctx.stamp(request.opened_at), TIMER, lead, ""]
    return [waited, count or waited, count or waited]
