"""One session: its main agent, wired to its advisor and subagents, above its latest calls."""

from sidelight_layouts.canvas import RIGHT
from sidelight_layouts.frame import heading
from sidelight_layouts.theme import (
    ALERT,
    CARD,
    FAILED,
    IDLE,
    MUTED,
    NEEDS_YOU,
    ON_FILL,
    PRESSED,
    TEXT,
    TRACK,
    WORKING,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas

# A dot is one of these, and its capital if the call began a subagent.
OK, PENDING, BAD, CUT_SHORT = "opfx"
_DOT_COLORS = {OK: IDLE, PENDING: WORKING, BAD: FAILED, CUT_SHORT: IDLE}
_EFFORTS = 5


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    panel = canvas.panel
    heading(canvas, view)
    cards, advisor, style = view["cards"], view.get("advisor"), view["style"]
    x, y, width, height = view["main"][6]
    canvas.part(_card, style[4], style[1], view["main"], view["effort"], view["bars"])
    if advisor:
        _wire(canvas, x + width, y + height // 2, 2 * panel.pad, 0, advisor[1])
        canvas.part(_card, style[4], style[1], advisor)
    for card in cards:
        canvas.part(_card, style[0], style[1], card)
    stacked, top = panel.height > panel.width, y + height
    trunk = x + (panel.pad if stacked else width // 2)
    # The wires share a trunk, so the most urgent is drawn last.
    for glow in range(3):
        for card in cards:
            state, (left, y, wide, height) = card[1], card[6]
            if _glow(state) == glow:
                bend = y + height // 2 if stacked else (top + y) // 2 - 1
                end = left if stacked else trunk if len(cards) == 1 else left + wide // 2
                _wire(canvas, trunk, top, 0, bend - top, state)
                _wire(canvas, min(trunk, end), bend, abs(end - trunk), 0, state)
                if not stacked:
                    _wire(canvas, end, bend, 0, y - bend, state)
    canvas.part(_strip, view["strip"], style, view["dots"], view["zones"], view["recent"])


def _glow(state: "int | None") -> int:
    return 2 if state == NEEDS_YOU else 1 if state == WORKING else 0


def _wire(canvas: "Canvas", x: int, y: int, width: int, height: int, state: int) -> None:
    """A level or upright line. A one-bit panel shows that it is lit by its weight."""
    panel = canvas.panel
    lit = _glow(state)
    line = (panel.stroke + 1 if lit else 1) if panel.one_bit else panel.stroke
    if width or height:
        canvas.box(x, y, width or line, height or line, state if lit else TRACK)


def _card(
    canvas: "Canvas", lines: int, face: int, card: "Any", effort: int = 0, bars: "Any" = ()
) -> None:
    panel = canvas.panel
    font = panel.fonts[face]
    action, state, title, doing, foot, urgent, (x, y, width, height) = card
    canvas.card(x, y, width, height, action, ALERT if urgent else CARD)
    ink, soft = (ON_FILL, ON_FILL) if urgent else (TEXT, MUTED)
    color = soft if urgent or state is None else state
    pad, body = panel.pad, panel.body
    x, width = x + pad, width - 2 * pad
    spare = height - font.height - (lines - 1) * body.height
    between = spare // (2 * lines + 1)
    y += (spare - between * (lines - 1)) // 2
    room = width
    if effort and font.width(title) + 4 * font.cap + pad <= width:
        room -= _effort(canvas, x + width, y + font.ascent - font.cap, font.cap, effort)
    used = canvas.text(x, y, room, title, font, ink) + pad * (2 if bars else 1)
    if lines == 2:
        _foot(canvas, x + used, y + font.ascent, room - used, foot, bars, soft, RIGHT)
    y += font.height + between
    left = 0
    if state is not None and action:
        canvas.mark(x, y + body.ascent - (body.cap + body.size + 1) // 2, state, body, color)
        left = body.size + pad * 3 // 4
    canvas.text(x + left, y, width - left, doing, body, color)
    if lines == 3:
        _foot(canvas, x, y + body.height + between + body.ascent, width, foot, bars, soft, 0)


def _foot(
    canvas: "Canvas", x: int, base: int, room: int, text: "Any", bars: "Any", *style: int
) -> None:
    """As many bars, [label, percent, colour], as fit, or else the text."""
    panel = canvas.panel
    font, pad = panel.small, panel.pad
    if not bars:
        if not style[1] or canvas.width(text, font) <= room:
            canvas.text(x, base - font.ascent, room, text, font, *style)
        return
    bars = bars[: max(1, room // (12 * font.size))]
    pitch = (room + 2 * pad) // len(bars)
    thick = font.size // 2 + 2 * panel.one_bit
    for label, percent, color in bars:
        used = font.width(label) + pad
        if used + 2 * font.size <= pitch - 2 * pad:
            canvas.text(x, base - font.ascent, used, label, font, style[0])
            top = base - (font.cap + thick) // 2
            canvas.bar(x + used, top, pitch - 2 * pad - used, thick, percent, color)
        x += pitch


def _effort(canvas: "Canvas", right: int, y: int, height: int, level: int) -> int:
    """Return the width taken."""
    panel = canvas.panel
    height -= 2
    pitch = height * 3 // 5 + 3
    for step in range(_EFFORTS):
        x = right - (_EFFORTS - step) * pitch + 3
        if panel.one_bit and step >= level:
            canvas.outline(x, y + 1, pitch - 3, height, TEXT, CARD, 0, 1)
        else:
            canvas.box(x, y + 1, pitch - 3, height, TEXT if step < level else TRACK, 1)
    return _EFFORTS * pitch + panel.pad


def _strip(
    canvas: "Canvas", box: "Any", style: "Any", dots: str, zones: "Any", recent: "Any"
) -> None:
    """A zone is [action, the first dot in it]. With none, there is room for the dots alone."""
    panel, local = canvas.panel, canvas.local
    x, y, width, height = box
    pad, gap, pitch, line = panel.pad, panel.gap, style[2], style[3]
    side = (pitch + 1) // 3 * 2
    spare = height - bool(dots) * side - len(recent) * line
    between = min(pad, spare // 3) * bool(dots)
    above = min(pad + 1, (spare - between + 3) // 2) if zones else spare // 2
    if zones:
        canvas.card(x, y, width, height, None if len(zones) > 1 else zones[0][0])
    if len(zones) > 1:
        edges = [x + (first and pad + first * pitch) for _, first in zones] + [x + width + gap]
        for index, (action, _) in enumerate(zones):
            left, wide = edges[index], edges[index + 1] - edges[index]
            canvas.target(left - gap // 2, y - gap // 2, wide, height + gap, action)
            if action in (local.pressed, local.focus):  # its dots light, and not the text below
                start, tall = max(x, left - 3), above + side + between
                wide = min(x + width, left + wide - 1) - start
                canvas.outline(start, y, wide, tall, TEXT, PRESSED, panel.radius, 1)
    y += above
    for index, dot in enumerate(dots):
        left, kind = x + pad + index * pitch, dot.lower()
        radius = side // 2 if kind == dot else 1 - panel.one_bit
        color = TEXT if dot == OK.upper() else _DOT_COLORS[kind]
        if panel.one_bit and kind == BAD:
            inset = (panel.small.size - side) // 2
            canvas.mark(left - inset, y - inset, FAILED, panel.small)
        elif kind == CUT_SHORT or (panel.one_bit and kind == PENDING):
            canvas.outline(left, y, side, side, color, CARD, radius, 2 - (kind == CUT_SHORT))
        else:
            canvas.box(left, y, side, side, color, radius)
    y += bool(dots) * side + between
    for color, is_code, text in recent:
        font = panel.mono if is_code else panel.body
        canvas.text(x + pad, y + (line - font.height) // 2, width - 2 * pad, text, font, color)
        y += line
