"""One session: its main agent, wired to its advisor and subagents, above its latest calls."""

from sidelight_layouts.canvas import RIGHT
from sidelight_layouts.shapes.heading import heading
from sidelight_layouts.theme import (
    ALERT,
    CARD,
    FAILED,
    IDLE,
    MUTED,
    NEEDS_YOU,
    ON_FILL,
    TEXT,
    TRACK,
    WORKING,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.panel import Panel

    Box = tuple[int, ...]

# A dot is one of these, and its capital if the call began a subagent.
OK, PENDING, BAD, CUT_SHORT = "opfx"
_DOT_COLORS = {OK: IDLE, PENDING: WORKING, BAD: FAILED, CUT_SHORT: IDLE}
_EFFORTS = 5


class Plan:
    """Where things go, for so many subagent cards. `fits` is false on a panel too small."""

    def __init__(self, panel: "Panel", cards: int) -> None:
        self.x, self.y, self.width, height = panel.area
        gap, pad = panel.gap, panel.pad
        self.y += gap // 2
        height -= gap // 2
        self.pitch = panel.small.size + pad // 4 + panel.one_bit
        self.dots = (self.width - 2 * pad + self.pitch // 3) // self.pitch
        self.line = max(panel.mono.height, panel.body.height) + 1
        self.stacked = panel.height > panel.width
        reach = panel.finger - gap
        full = max(reach, self.pitch + self.line + 3 * pad // 2)
        strong, label = panel.strong, panel.label
        for lines, font, strip in (
            (3, strong, full), (3, label, full), (2, strong, full), (2, label, self.pitch),
        ):  # fmt: skip
            edges = pad * (lines + (font is strong)) // 4 + 2 * panel.stroke * panel.one_bit
            self.card = max(reach, font.height + (lines - 1) * panel.body.height + edges)
            self.drop = gap if self.stacked or not cards else pad + pad // 2 * (strip == full)
            spare = height - self.card - gap - strip - (cards and self.drop + self.card)
            # A stack gives up its third lines before it pages.
            others = (min(cards, 3) - 1) * (self.card + gap) if self.stacked and cards else 0
            if spare >= (others if lines == 3 else 0):
                break
        self.fits, self.lines, self.font, self.bare = spare >= 0, lines, font, strip != full
        if self.stacked:
            self.per_page = 1 + max(0, spare) // (self.card + gap)
            rows = min(cards, self.per_page)
            spare -= max(0, rows - 1) * (self.card + gap)
        else:
            self.per_page = max(1, (self.width + gap) // (panel.body.size * (5 + 2 * lines)))
            rows = min(cards, 1)
            self.drop += min(pad, spare // 3) * rows
            spare -= min(pad, spare // 3) * rows
        extra = min(pad * 3 // 4, spare // (rows + 2))
        self.card += extra
        self.strip = strip + spare - extra * (rows + 1)
        self.recent = max(0, min(12, (self.strip - self.pitch - 3 * pad // 2) // self.line))
        self.bare = self.bare and (not self.recent or self.strip < reach)
        self.strip_y = self.y + height - self.strip
        self.advisor = panel.strong.size * 11 // 2 if self.width >= 22 * panel.body.size else 0


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    panel = canvas.panel
    heading(canvas, view)
    cards, advisor = view["cards"], view.get("advisor")
    plan = Plan(panel, view["count"])
    x, y, width, height, gap = plan.x, plan.y, plan.width, plan.card, panel.gap
    style = (plan.lines, plan.font)
    main = width - plan.advisor - 2 * panel.pad if advisor else width
    canvas.part(_card, (x, y, main, height), style, view["main"], view["effort"], view["bars"])
    if advisor:
        _wire(canvas, x + main, y + height // 2, 2 * panel.pad, 0, advisor[1])
        canvas.part(_card, (x + width - plan.advisor, y, plan.advisor, height), style, advisor)
    top = y + height
    boxes, indent = [], 5 * panel.pad // 2
    for index in range(len(cards)):
        if plan.stacked:
            boxes.append((x + indent, top + gap + index * (height + gap), width - indent, height))
        else:
            pitch = (width + 2 * gap) // len(cards)
            wide = width - index * pitch if index == len(cards) - 1 else pitch - 2 * gap
            boxes.append((x + index * pitch, top + plan.drop, wide, height))
        canvas.part(_card, boxes[-1], style, cards[index])
    trunk = x + (panel.pad if plan.stacked else main // 2)
    # The wires share a trunk, so the most urgent is drawn last.
    for index in sorted(range(len(cards)), key=lambda each: _glow(cards[each][1])):
        left, y, wide, _ = boxes[index]
        state = cards[index][1]
        bend = y + height // 2 if plan.stacked else top + plan.drop // 2 - 1
        end = left if plan.stacked else trunk if len(cards) == 1 else left + wide // 2
        _wire(canvas, trunk, top, 0, bend - top, state)
        _wire(canvas, min(trunk, end), bend, abs(end - trunk), 0, state)
        if not plan.stacked:
            _wire(canvas, end, bend, 0, y - bend, state)
    box = (x, plan.strip_y, width, plan.strip)
    canvas.part(_strip, box, plan.pitch, plan.line, view["dots"], view["zones"], view["recent"])


def _glow(state: "int | None") -> int:
    return 2 if state == NEEDS_YOU else 1 if state == WORKING else 0


def _wire(canvas: "Canvas", x: int, y: int, width: int, height: int, state: int) -> None:
    """A level or upright line. One-bit glass shows that it is lit by its weight."""
    panel = canvas.panel
    lit = _glow(state)
    line = (panel.stroke + 1 if lit else 1) if panel.one_bit else panel.stroke
    if width or height:
        canvas.box(x, y, width or line, height or line, state if lit else TRACK)


def _card(
    canvas: "Canvas", box: "Box", style: "Any", card: "Any", effort: int = 0, bars: "Any" = ()
) -> None:
    panel = canvas.panel
    x, y, width, height = box
    lines, font = style
    action, state, title, doing, foot, urgent = card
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
    canvas: "Canvas", box: "Box", pitch: int, line: int, dots: str, zones: "Any", recent: "Any"
) -> None:
    """A zone is [action, the first dot in it]. With none, there is room for the dots alone."""
    panel, local = canvas.panel, canvas.local
    x, y, width, height = box
    pad, gap = panel.pad, panel.gap
    side = (pitch + 1) // 3 * 2
    if zones:
        canvas.card(x, y, width, height)
    edges = [x + (first and pad + first * pitch) for _, first in zones] + [x + width + gap]
    for index, zone in enumerate(zones):
        left, wide = edges[index], edges[index + 1] - edges[index]
        if zone[0] in (local.pressed, local.focus):
            canvas.card(left, y, wide - gap, height, zone[0])
        else:
            canvas.target(left - gap // 2, y - gap // 2, wide, height + gap, zone[0])
    spare = height - bool(dots) * side - len(recent) * line
    between = min(pad, spare // 3) * bool(dots)
    y += min(pad + 1, (spare - between + 3) // 2) if zones else spare // 2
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
