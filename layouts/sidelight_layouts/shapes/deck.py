"""Every session at a glance: a headline, a row for each, and the limits."""

from sidelight_layouts.canvas import RIGHT
from sidelight_layouts.font import MENU
from sidelight_layouts.frame import key, pager, two_lines
from sidelight_layouts.shapes.deck_plan import Plan
from sidelight_layouts.shapes.deck_status import power, timed
from sidelight_layouts.theme import ALERT, CARD, MUTED, NEEDS_YOU, ON_FILL, TEXT, WORKING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas

_STATES = ("need you", "failed", "refused", "working", "done", "idle", "unknown")
_plans: "list[Any]" = [None, None]  # the last one and what it was for, so that rows can be kept


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    panel, local = canvas.panel, canvas.local
    if _plans[0] != (panel, view["count"]):
        _plans[:] = [(panel, view["count"]), Plan(panel, view["count"])]
    plan = _plans[1]
    for index, name in enumerate(view["rows"][: plan.per_page]):
        canvas.part(_row, plan, index, name, view[name], view.get(name + "+"))
    limits, today, warning = view.get("limits", ()), view.get("today"), view.get("warning")
    if "empty" in view:
        from sidelight_layouts.shapes.notice import message

        height = (plan.board[1] - plan.y if plan.board else 0) or panel.area[3] - plan.foot
        area = (plan.x, plan.y, plan.width, height if height > panel.pad else panel.area[3])
        canvas.part(message, area, None, view["empty"][0], view["empty"][1:])
    note = view.get("note")
    if plan.board:
        from sidelight_layouts.shapes.deck_board import board

        canvas.part(board, plan.board, limits, today, view.get("week"))
    if plan.foot:
        canvas.part(_footer, plan.foot, limits, today, warning)
    elif warning:
        note = f"{warning} · {note}" if note else warning
    elif not plan.board and not note:
        note = " · ".join([f"{each[0]} {each[1]}%" for each in limits[:1]] + [today] * bool(today))
    facts = (view["n"], view.get("filter"), note, view.get("page"), local.link, local.battery)
    canvas.part(_header, bool(warning) and not plan.foot, *facts)


def _header(
    canvas: "Canvas",
    warns: bool,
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
    title = pieces.pop(0) if state >= 0 else "All quiet" if sum(counts) else "Sidelight"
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
    right = power(canvas, right, head // 2, link, battery) if not cramped else right
    x = panel.margin + panel.gap
    for font in (panel.huge if panel.one_bit else panel.title, panel.title, icon, panel.label):
        room = right - x - font.width(title) - pad
        if font.height + 2 <= head and room >= -pad:
            break
    tint = NEEDS_YOU if warns else MUTED
    if note and two_lines(panel, small, small) is None:
        pieces, note = ([note] if warns or panel.one_bit else []) + pieces, None
    fits = small.width(pieces[0] if pieces else "") <= room and small.width(note or "") <= room
    if not fits and two_lines(panel, icon, small) is not None:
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


def _row(canvas: "Canvas", plan: Plan, index: int, action: str, row: "Any", more: "Any") -> None:
    panel = canvas.panel
    state, name, detail, time, cost = row[:5]
    x = plan.x + index % plan.columns * (plan.width + panel.gap)
    y, height = plan.y + index // plan.columns * plan.pitch + panel.gap // 2, plan.height
    font, body, small, pad, room = plan.name, panel.body, panel.small, panel.pad, plan.room
    alert = state == NEEDS_YOU
    ink, soft, tint = (ON_FILL, ON_FILL, ON_FILL) if alert else (TEXT, MUTED, MUTED)
    canvas.card(x, y, plan.width, height, action, ALERT if alert else CARD)
    side = small if panel.one_bit or plan.narrow else body
    time = timed(state, time)
    tall = font.height + body.height
    lead = min(pad // 2, (height - tall) // 4)
    accents = (font.ascent - font.cap) // 2  # seldom used, so the eye centres without them
    top = y + max(0, height - tall - lead - accents) // 2
    if plan.lines == 1:
        top = font.centred(y, height)
    middle = y + (height - plan.mark.size) // 2
    if plan.more:
        from sidelight_layouts.shapes.deck_roomy import details

        top, lead = details(canvas, plan, x, y, font.height + body.height, more or (), alert)
        middle = top + font.ascent - (font.cap + plan.mark.size) // 2
        tint = state if NEEDS_YOU < state <= WORKING else ink
    canvas.mark(x + plan.mark_x, middle, state, plan.mark, ON_FILL if alert else None)
    x += plan.text_x
    base = top + font.ascent
    if plan.lines == 1:
        taken = canvas.text(x, base - side.ascent, room, time, side, soft, RIGHT)
        column = plan.name_room(panel, taken)
        canvas.text(x, top, column, name, font, ink)
        if plan.inline:
            room -= column + taken + 2 * pad
            canvas.text(x + column + pad, base - body.ascent, room, detail, body, soft)
        return
    taken = canvas.width(time, side) + pad
    if plan.narrow and font.width(name) + taken > room:
        taken = 0
    else:
        canvas.text(x, base - side.ascent, room, time, side, ink, RIGHT)
    canvas.text(x, top, room - taken, name, font, ink)
    top += font.height + lead
    if not plan.narrow and cost:
        base, half = top + body.ascent - side.ascent, room // 2
        room -= canvas.text(x + room - half, base, half, cost, side, soft, RIGHT) + pad
    if plan.more and plan.narrow:
        x, room = x - plan.text_x + plan.more_x, plan.more_room
    canvas.text(x, top, room, detail, body, tint)


def _footer(canvas: "Canvas", height: int, limits: "Any", today: "Any", warning: "Any") -> None:
    panel = canvas.panel
    font, pad = panel.small, panel.pad
    x = panel.margin + panel.gap + 1
    room, top = panel.width - 2 * x, panel.height - height - panel.margin // 2
    y = min(font.centred(top, height), panel.height - font.height - 1)
    if not warning or font.width(warning) + canvas.width(today, panel.label) + pad <= room:
        base = y + font.ascent - panel.label.ascent
        room -= canvas.text(x, base, room, today, panel.label, TEXT, RIGHT) + pad
    if warning:
        canvas.text(x, y, room, warning, font, NEEDS_YOU)
        return
    labels = [f"{limit[0]} {limit[1]}%" for limit in limits]
    least = 2 * font.size + 2 * pad
    while labels and sum(map(font.width, labels)) + len(labels) * least - pad > room:
        if len(labels) == 1 and font.width(labels[0]) <= room:
            break
        labels.pop()
    spare = (room + pad - sum(map(font.width, labels))) // max(1, len(labels))
    bar, thick = min(9 * font.size // 2, spare - 2 * pad), font.size // 2 + panel.one_bit * 2
    for label, limit in zip(labels, limits):
        color = limit[2]
        x += canvas.text(x, y, room, label, font, MUTED if color == TEXT else color) + pad * 3 // 4
        if bar >= font.size:
            canvas.bar(
                x, y + font.ascent - (font.cap + thick + 1) // 2, bar, thick, limit[1], color
            )
        x += bar + pad * 5 // 4
