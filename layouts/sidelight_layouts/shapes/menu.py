"""A grid of places to go. An item is [action, label, value, whether it is the present choice]."""

from sidelight_layouts.canvas import CENTRE, RIGHT
from sidelight_layouts.frame import header
from sidelight_layouts.theme import CARD, MUTED, TEXT, WORKING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.panel import Panel

_MOST_ITEMS = 9


def capacity(panel: "Panel") -> tuple[int, int]:
    """Columns and rows."""
    _, _, width, height = panel.area
    across = max(panel.finger, panel.label.width("Problems") + 2 * panel.pad + panel.gap)
    down = max(panel.finger, panel.label.height + panel.pad + panel.gap)
    columns = max(1, min(3, (width + panel.gap) // across))
    return columns, max(1, min(-(-_MOST_ITEMS // columns), (height + panel.gap) // down))


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    panel = canvas.panel
    x, y, width, height = panel.area
    columns, rows = capacity(panel)
    gap = panel.gap
    across, down = (width + gap) // columns, (height + gap) // rows
    down = min(down, max(panel.finger, across * 2 // 3))
    for index, item in enumerate(view["items"][: columns * rows]):
        left, top = x + index % columns * across, y + index // columns * down + gap // 2
        canvas.part(_tile, left, top, across - gap, down - gap, item)
    header(canvas, view)


def _tile(canvas: "Canvas", x: int, y: int, width: int, height: int, item: "Any") -> None:
    panel = canvas.panel
    action, label, value, chosen = item[:4]
    canvas.card(x, y, width, height, action, CARD)
    small, pad = panel.body, panel.pad
    for font in (panel.title, panel.strong, panel.label):
        if font.width("Problems") + 3 * pad <= width and font.height + pad <= height:
            break
    color = WORKING if chosen else TEXT
    if chosen:  # one-bit panels have no colour to say it with
        value = "✓ " + value
    if font.height + small.height + pad <= height:
        top = y + (height - font.height - small.height) // 2
        canvas.text(x + pad // 2, top, width - pad, label, font, color, CENTRE)
        canvas.text(x + pad // 2, top + font.height, width - pad, value, small, MUTED, CENTRE)
        return
    top, x, room = font.centred(y, height), x + pad, width - 2 * pad
    spare = room - canvas.text(x, top, room, label, font, color) - pad
    if small.width(value) <= spare:
        canvas.text(x, top + font.ascent - small.ascent, room, value, small, MUTED, RIGHT)
