"""A request: who asks, one page of what for, and two buttons. The relay has fitted every text."""

from sidelight_layouts.canvas import CENTRE, RIGHT
from sidelight_layouts.font import BACK, MENU, UP
from sidelight_layouts.shapes.button import button
from sidelight_layouts.theme import (
    ADDED,
    ALERT,
    CARD,
    DONE,
    FAILED,
    IDLE,
    MUTED,
    NEEDS_YOU,
    ON_FILL,
    REMOVED,
    TEXT,
    WORKING,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.font import Font
    from sidelight_layouts.panel import Panel

CODE, PROSE, HEADING, NOTE, PLUS, MINUS = "cphn+-"  # a line's first character


class Plan:
    """Where things go. It is the same whatever can be answered, so pages never break anew.

    A `dense` one gives its padding and its foot line to the text. With `menu`, a square button
    lies between the other two.
    """

    def __init__(self, panel: "Panel", dense: bool = False, menu: bool = False) -> None:
        gap, pad = panel.gap, panel.pad
        roomy = panel.height >= 10 * panel.strong.height and not panel.round and not dense
        bottom = panel.area[1] + panel.area[3]
        reach = panel.finger - gap - (panel.height - bottom) * panel.round
        tall = max(reach, panel.strong.height + (3 * pad if roomy else 10 if panel.round else 8))
        self.top, self.bottom = panel.head + gap // 2, bottom - tall - gap
        self.x, self.width = panel.span(self.top, self.bottom - self.top)
        left, wide = panel.span(bottom - tall, tall)
        between = (max(panel.finger, min(tall, wide // 6)) + gap) * menu
        deny = max(panel.finger, (wide - between) * 9 // 25)
        self.deny = (left, bottom - tall, deny, tall)
        left, wide = left + deny + gap, wide - deny - gap
        self.menu = (left, bottom - tall, between - gap, tall)
        self.main = (left + between, bottom - tall, wide - between, tall)
        self.font = panel.strong if roomy else panel.label
        self.card = self.top + self.font.height + 2 * gap * roomy
        self.inset = pad if roomy else pad // 2 + 1
        self.pitch = max(panel.mono.height, panel.body.height, panel.label.height) + roomy
        self.edge = pad // 2 if roomy else 1 + panel.one_bit
        self.rim = gap + 2 * (panel.stroke + self.edge * panel.one_bit * roomy)  # of an option
        self.room = self.bottom - self.card - 2 * self.edge
        self.has_foot = self.room >= 5 * self.pitch and not dense
        self.room -= panel.small.height * self.has_foot


def font_for(panel: "Panel", style: str) -> "Font":
    return panel.label if style == HEADING else panel.body if style in "pn" else panel.mono


def option_height(panel: "Panel", plan: Plan, lines: int) -> int:
    """With its gap."""
    return max(panel.finger, lines * plan.pitch + plan.rim)


def head_lines(panel: "Panel") -> "int | None":
    """Where the title starts, if the header can have its note on a line beneath."""
    spare = panel.head - panel.gap // 2 - panel.label.height - panel.small.height - 4
    return None if spare < 0 else spare - panel.gap if panel.round else spare // 2


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    dense, menu = bool(view.get("dense")), view.get("menu")
    plan = Plan(canvas.panel, dense, bool(menu))
    canvas.part(_main, plan.main, view["main"])
    canvas.part(_body, dense, view["text"], view.get("tool"), view.get("foot"), view.get("turn"))
    canvas.part(_deny, plan.deny, view["deny"])
    if menu:
        canvas.part(_menu, plan.menu, menu)
    canvas.part(_head, view["title"], view["note"], view.get("key"), view.get("stacked"))


def _main(canvas: "Canvas", box: "tuple[int, ...]", main: "Any") -> None:
    """[label, action], or without an action the lines that say why there is none."""
    font = canvas.panel.small
    x, y, width, height = box
    if main[1]:
        button(canvas, x, y, width, height, main[0], main[1], DONE if main[1][0] == "!" else TEXT)
        return
    y += (height - len(main[0]) * font.height) // 2
    for line in main[0]:
        canvas.text(x, y, width, line, font, MUTED, CENTRE)
        y += font.height


def _deny(canvas: "Canvas", box: "tuple[int, ...]", deny: "Any") -> None:
    x, y, width, height = box
    button(canvas, x, y, width, height, deny[0], deny[1], FAILED if deny[1][0] == "?" else TEXT)


def _menu(canvas: "Canvas", box: "tuple[int, ...]", action: str) -> None:
    x, y, width, height = box
    font = canvas.panel.strong
    canvas.card(x, y, width, height, action)
    canvas.mark(x + (width - font.size) // 2, y + (height - font.size) // 2, MENU, font)


def _body(
    canvas: "Canvas", dense: bool, rows: "Any", tool: "Any", foot: "Any", turn: "Any"
) -> None:
    """A row is a line, or an option as [action, whether it is picked, lines]."""
    panel = canvas.panel
    plan, small = Plan(panel, dense), panel.small
    x, y, room = plan.x + plan.inset, plan.top, plan.width - 2 * plan.inset
    if tool:
        font = plan.font
        top, left, right = font.centred(y, plan.card - y), plan.x + plan.inset // 2, x + room
        base = top + font.ascent
        if turn:
            right -= canvas.text(x, base - small.ascent, room, turn, small, MUTED, RIGHT)
            right -= small.size + panel.gap
            canvas.mark(right, base - (small.cap + small.size) // 2, UP, small, MUTED)
            canvas.target(plan.x, y, plan.width, plan.bottom - y, "prev")
        left += canvas.text(left, top, right - left, tool[0], font) + panel.pad
        color = tool[2] if len(tool) > 2 else MUTED
        canvas.text(left, base - panel.body.ascent, right - left, tool[1], panel.body, color)
        y = plan.card
        if turn and canvas.local.focus == "prev":
            canvas.outline(plan.x, y, plan.width, plan.bottom - y, TEXT, CARD, panel.radius, 2)
        else:
            canvas.card(plan.x, y, plan.width, plan.bottom - y)
        canvas.text(x, plan.bottom - plan.edge - small.height, room, foot, small, MUTED)
        y += plan.edge
    for row in rows:
        if isinstance(row, str):
            y = _line(canvas, plan, x, y, room, row)
            continue
        height = option_height(panel, plan, len(row[2]))
        canvas.card(plan.x, y + panel.gap // 2, plan.width, height - panel.gap, row[0])
        font = panel.label
        mark = DONE if row[1] else IDLE
        canvas.mark(x, y + (height - font.size) // 2, mark, font, WORKING if row[1] else MUTED)
        top, side = y + (height - len(row[2]) * plan.pitch) // 2, font.size + plan.inset
        for line in row[2]:
            top = _line(canvas, plan, x + side, top, room - side, line)
        y += height


def _line(canvas: "Canvas", plan: Plan, x: int, y: int, room: int, line: str) -> int:
    panel, style, pitch = canvas.panel, line[0], plan.pitch
    font, color = font_for(panel, style), MUTED if style == NOTE else TEXT
    if style in "+-" and not panel.one_bit:
        tint, color = (ADDED, DONE) if style == PLUS else (REMOVED, FAILED)
        canvas.box(x - plan.inset // 2, y, room + plan.inset, pitch, tint)
    canvas.text(x, y + (pitch - font.height) // 2, room, line[1:], font, color)
    return y + pitch


def _head(canvas: "Canvas", title: str, note: "Any", action: "Any", stacked: "Any") -> None:
    """Its left goes back. The note is a key if it has an action."""
    panel = canvas.panel
    pad, height = panel.pad, panel.head - panel.gap // 2
    canvas.box(0, 0, panel.width, height, ALERT)
    font, small = (panel.label, panel.small) if stacked else (panel.strong, panel.body)
    y = (head_lines(panel) or 0) if stacked else font.centred(0, height)
    low = y + font.height + 2 if stacked else y + font.ascent - small.ascent
    x, room = panel.span(low, small.height)
    wide = canvas.width(note, small) + pad
    start = x + (room - wide) // (2 if panel.round else 1)
    split = max(panel.finger, min(start, panel.width - panel.finger)) if action else panel.width
    if action:
        canvas.target(split, 0, panel.width - split, panel.head, action)
    held = action and action in (canvas.local.pressed, canvas.local.focus)
    rise = 2 if stacked else min(pad // 2, low - 1)
    fill, ink = (ON_FILL, ALERT) if held else (ALERT, ON_FILL)
    left, right = panel.span(y, font.height)
    right = left + right if stacked else start - pad // 2
    canvas.target(0, 0, split, panel.head, "back")
    if held or action == "?terminal":
        canvas.outline(start, low - rise, wide, small.height + 2 * rise, ON_FILL, fill, 4, 1)
    canvas.text(start + pad // 2, low, wide - pad, note, small, ink)
    side = font.size + pad * 3 // 4
    left += max(0, right - left - side - font.width(title)) // 2 if panel.round else pad // 2
    mark = BACK if "back" in (canvas.local.pressed, canvas.local.focus) else NEEDS_YOU
    canvas.mark(left, y + font.ascent - (font.cap + font.size) // 2, mark, font, ON_FILL)
    canvas.text(left + side, y, right - left - side, title, font, ON_FILL)
