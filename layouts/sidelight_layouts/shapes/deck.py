"""Every session at a glance: a headline, a row for each, and the limits."""

from sidelight_layouts.canvas import RIGHT
from sidelight_layouts.font import MENU
from sidelight_layouts.frame import key, pager, two_lines
from sidelight_layouts.shapes.deck_status import power, timed
from sidelight_layouts.theme import (
    ALERT,
    BACKGROUND,
    CARD,
    MUTED,
    NEEDS_YOU,
    ON_FILL,
    TEXT,
    UNKNOWN,
    WORKING,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas

_STATE = 0  # of a row
_STATES = ("need you", "failed", "refused", "working", "done", "idle", "unknown")


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    local = canvas.local
    for index, name in enumerate(view["rows"]):
        row, is_dim = view[name], name in view.get("dim", ())
        canvas.part(_row, view["grid"], index, name, row, view.get(name + "+"), is_dim)
        if not index and row[_STATE] == NEEDS_YOU:
            canvas.flush()
    limits, today, warning = view.get("limits", ()), view.get("today"), view.get("warning")
    if "empty" in view:
        from sidelight_layouts.shapes.notice import message

        area, title, hint = view["empty"]
        canvas.part(message, area, None, title, [hint])
    if "board" in view:
        from sidelight_layouts.shapes.deck_board import board

        canvas.part(board, view["board"], limits, today, view.get("week"))
    note, tint = view.get("note"), view.get("tint", MUTED)
    if "foot" in view:
        canvas.part(_footer, view["foot"], limits, today, warning)
    elif warning:
        note, tint = f"{warning} · {note}" if note else warning, NEEDS_YOU
    facts = (view["n"], view.get("filter"), note, view.get("page"), local.link, local.battery)
    canvas.part(_header, tint if note else MUTED, *facts)


def _header(
    canvas: "Canvas",
    tint: int,
    counts: list[int],
    only: "str | None",
    note: "str | None",
    page: "Any",
    link: "str | None",
    battery: "int | None",
) -> None:
    panel = canvas.panel
    head, pad, small, icon = panel.head, panel.pad, panel.small, panel.strong
    pieces = [f"{count} {word}" for count, word in zip(counts, _STATES) if count]
    if counts[NEEDS_YOU] == 1:
        pieces[0] = "1 needs you"
    state = min([state for state in range(WORKING + 2) if counts[state]] or [-1])
    title = "All quiet" if sum(counts) else "Sidelight"
    if state >= 0 or counts[UNKNOWN]:  # what is unknown may not be quiet
        title = pieces.pop(0 if state >= 0 else -1)
    color = state if 0 <= state < WORKING else TEXT
    if only:
        pieces = [only]
    cramped = panel.width < 14 * small.size
    right = pager(canvas, page, counted=not cramped)
    if page and cramped:
        pieces.insert(0, f"{page[0] + 1}/{page[1]}")
    key(canvas, 0, right if page else panel.width, "menu")
    head -= panel.gap // 2
    right -= icon.size + (2 if page else max(0, 2 - panel.margin))
    canvas.mark(right, (head - icon.size) // 2, MENU, icon, MUTED)
    if not cramped:
        right = power(canvas, right - panel.gap, head // 2, link, battery)
    x = panel.margin + panel.gap
    for font in (panel.huge if panel.one_bit else panel.title, panel.title, icon, panel.label):
        room = right - x - font.width(title) - pad
        if font.height + 2 <= head and room >= -pad:
            break
    warns = tint != MUTED
    if note and two_lines(panel, small, small) is None:
        pieces, note = ([note] if warns or panel.one_bit else []) + pieces, None
    fits = small.width(pieces[0] if pieces else "") <= room and small.width(note or "") <= room
    if not fits and (pieces or note) and two_lines(panel, icon, small) is not None:
        for font in (panel.title, icon, panel.label):
            y = two_lines(panel, font, small)
            if y is not None and font.width(title) <= right - x:
                break
        canvas.text(x, y or 0, right - x, title, font, color)
        if note:
            pieces.insert(0 if warns or (panel.one_bit and not only) else 1, note)
        words = _joined(pieces, small, right - x)
        canvas.text(x, (y or 0) + font.height, right - x, words, small, tint)
        return
    y = font.centred(0, head)
    x += canvas.text(x, y, right - x, title, font, color) + pad
    if not fits and room < 5 * small.size:
        return
    y += font.ascent - small.ascent - (font.cap - small.cap) // 2
    font = small
    if note and pieces:
        font = panel.body if head > 2 * (panel.body.height + pad) else small
        y = two_lines(panel, font, small) or 0
    if pieces:
        canvas.text(x, y, room, _joined(pieces, font, room), font, MUTED if note else tint, RIGHT)
        y += font.height
    canvas.text(x, y, room, note, small, tint, RIGHT)


def _joined(pieces: list[str], font: "Any", room: int) -> str:
    """As many as fit whole."""
    words = pieces[0] if pieces else ""
    for piece in pieces[1:]:
        if font.width(f"{words} · {piece}") > room:
            break
        words += " · " + piece
    return words


def _row(
    canvas: "Canvas", grid: "Any", index: int, action: str, row: "Any", more: "Any", is_dim: bool
) -> None:
    panel = canvas.panel
    x, y, width, height, columns, lines, font, mark, side, mark_x, text_x, more_x, inset, column = (
        grid
    )
    font, mark, side = panel.fonts[font], panel.fonts[mark], panel.fonts[side]
    state, name, detail, time, cost = row
    body, pad = panel.body, panel.pad
    x += index % columns * (width + panel.gap)
    y += index // columns * (height + panel.gap)
    alert = state == NEEDS_YOU
    ink, soft, tint = (ON_FILL, ON_FILL, ON_FILL) if alert else (TEXT, MUTED, MUTED)
    fill = ALERT if alert else CARD
    if is_dim and not alert:
        ink, fill = MUTED, BACKGROUND
    canvas.card(x, y, width, height, action, fill)
    time, end = timed(state, time), x + width - inset
    tall = font.height + body.height
    lead = min(pad // 2, (height - tall) // 4)
    accents = (font.ascent - font.cap) // 2  # seldom used, so the eye centres without them
    top = font.centred(y, height) if lines == 1 else y + max(0, height - tall - lead - accents) // 2
    middle = y + (height - mark.size) // 2
    if more:
        from sidelight_layouts.shapes.deck_roomy import details

        top, lead = details(canvas, x + more_x, y, end - x - more_x, height, tall, more, alert)
        middle = top + font.ascent - (font.cap + mark.size) // 2
        tint = state if NEEDS_YOU < state <= WORKING else ink
    canvas.mark(x + mark_x, middle, state, mark, ON_FILL if alert else None)
    left, base = x + text_x, top + font.ascent
    room = end - left - canvas.width(time, side) - pad
    if lines > 1 and font.width(name) > room and side is not body:  # the name matters more
        room = end - left
    else:
        canvas.text(
            left, base - side.ascent, end - left, time, side, ink if lines > 1 else soft, RIGHT
        )
    canvas.text(left, top, column or room, name, font, ink)
    if lines == 1:
        canvas.text(left + column, base - body.ascent, room - column, detail, body, soft)
        return
    top += font.height + lead
    left, room = x + more_x, width - more_x - inset
    used = canvas.text(left, top + body.ascent - side.ascent, room, cost, side, soft, RIGHT)
    canvas.text(left, top, room - (used and used + pad), detail, body, tint)


def _footer(canvas: "Canvas", foot: "Any", limits: "Any", today: "Any", warning: "Any") -> None:
    panel = canvas.panel
    font, pad = panel.small, panel.pad
    height, bar = foot
    x = panel.margin + panel.gap + 1
    room, top = panel.width - 2 * x, panel.height - height - panel.margin // 2
    y = min(font.centred(top, height), panel.height - font.height - 1)
    canvas.text(x, y + font.ascent - panel.label.ascent, room, today, panel.label, TEXT, RIGHT)
    canvas.text(x, y, room, warning, font, NEEDS_YOU)
    thick = font.size // 2 + panel.one_bit * 2
    for label, percent, color in limits:
        x += canvas.text(x, y, room, label, font, MUTED if color == TEXT else color) + pad * 3 // 4
        if bar:
            canvas.bar(x, y + font.ascent - (font.cap + thick + 1) // 2, bar, thick, percent, color)
        x += bar + pad * 5 // 4
