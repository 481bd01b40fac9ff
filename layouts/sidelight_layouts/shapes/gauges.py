"""Cards, each a gauge, a bar chart or a table of shares."""

from sidelight_layouts.canvas import CENTRE, RIGHT
from sidelight_layouts.frame import heading
from sidelight_layouts.theme import CARD, IDLE, MUTED, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.panel import Panel

GAUGE, CHART, TABLE = range(3)


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    heading(canvas, view)
    for card in view["cards"]:
        canvas.part(_card, card)


def _card(canvas: "Canvas", card: "Any") -> None:
    panel = canvas.panel
    kind, title, value, facts, (x, y, width, height, extra) = card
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
        thick = thickness(panel)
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


def thickness(panel: "Panel") -> int:
    return panel.body.size // 2 + 2 * panel.one_bit
