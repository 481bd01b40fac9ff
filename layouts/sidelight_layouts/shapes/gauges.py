"""Columns of cards, each a gauge, a bar chart or a table of shares."""

from sidelight_layouts.canvas import CENTRE, RIGHT
from sidelight_layouts.shapes.heading import heading
from sidelight_layouts.theme import CARD, IDLE, MUTED, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.panel import Panel

GAUGE, CHART, TABLE = range(3)


def columns(panel: "Panel") -> tuple[int, int]:
    """How many there are, and how wide each is."""
    width = panel.area[2] + panel.gap
    count = max(1, min(2, width // (12 * panel.body.size)))
    return count, width // count - panel.gap


def least_height(panel: "Panel", kind: int, rows: int = 0) -> int:
    """Of a card, with its gap."""
    edges = panel.label.height + panel.pad // 2 + 2 * panel.stroke * panel.one_bit + panel.gap
    if kind == TABLE:
        return edges + rows * panel.body.height
    if kind == CHART:
        return min(panel.area[3], edges + 4 * panel.small.height)
    return edges + _thickness(panel) + 4 + panel.small.height


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    panel = canvas.panel
    heading(canvas, view)
    x, top, _, room = panel.area
    width, gap = columns(panel)[1], panel.gap
    for cards in view["columns"]:
        heights = [least_height(panel, card[0], len(card[3])) for card in cards]
        spare, y = room - sum(heights), top + gap // 2
        has_chart = any(card[0] == CHART for card in cards)
        extra = min(panel.pad * (2 if has_chart else 4), spare // (len(cards) + 2 * has_chart))
        for card, height in zip(cards, heights):
            height += extra
            if card[0] == CHART:
                height += min(spare - extra * len(cards), width // 2)
            canvas.part(_card, x, y, width, height - gap, extra, card)
            y += height
        x += width + gap


def _card(
    canvas: "Canvas", x: int, y: int, width: int, height: int, extra: int, card: "Any"
) -> None:
    panel = canvas.panel
    kind, title, value, facts = card
    canvas.card(x, y, width, height)
    pad, font = panel.pad, panel.label
    edge = pad // 4 + panel.stroke * panel.one_bit + extra // 3
    x, width, bottom = x + pad, width - 2 * pad, y + height - edge
    y += edge
    color = facts[1] if kind == GAUGE else TEXT
    _pair(canvas, x, y, width, title, value, font, TEXT, color)
    y += font.height
    small = panel.small
    if kind == GAUGE:
        bottom -= small.height
        thick = _thickness(panel)
        canvas.bar(x, (y + bottom - thick + 1) // 2, width, thick, facts[0], color)
        used = canvas.text(x, bottom, width, facts[2], small, MUTED)
        canvas.text(
            x + used + pad // 2, bottom, width - used - pad // 2, facts[3], small, MUTED, RIGHT
        )
    elif kind == CHART:
        _chart(canvas, x, y + 2 + extra // 4, width, bottom - small.height, facts)
    else:
        for label, amount in facts:
            _pair(canvas, x, y + extra // 4, width, label, amount, panel.body, MUTED, TEXT)
            y += panel.body.height


def _pair(
    canvas: "Canvas", x: int, y: int, room: int, left: str, right: str, font: "Any", *colors: int
) -> None:
    used = canvas.text(x, y, room, right, font, colors[1], RIGHT)
    canvas.text(x, y, room - used - canvas.panel.pad // 2, left, font, colors[0])


def _chart(canvas: "Canvas", x: int, y: int, width: int, base: int, days: "Any") -> None:
    """Each day is [label, percent, amount]; the last is today."""
    panel = canvas.panel
    small, line = panel.small, panel.stroke
    pitch = width // len(days)
    side = pitch * 3 // 4
    labelled = base - y > 3 * small.height and all(small.width(day[2]) < pitch for day in days)
    tallest = base - y - 2 - labelled * small.height
    x += (width - pitch * len(days)) // 2
    for day in days:
        label, percent, amount = day
        today = day is days[-1]
        height = max(2, tallest * percent // 100)
        left, top = x + (pitch - side) // 2, base - 2 - height
        if panel.one_bit and not today:
            canvas.outline(left, top, side, height, TEXT, CARD, line, line)
        else:
            canvas.box(left, top, side, height, TEXT if today else IDLE, 2)
        color = TEXT if today else MUTED
        if labelled:
            canvas.text(x, top - small.height, pitch, amount, small, color, CENTRE)
        canvas.text(x, base, pitch, label, small, color, CENTRE)
        x += pitch


def _thickness(panel: "Panel") -> int:
    return panel.body.size // 2 + 2 * panel.one_bit
