"""Rows of one or two lines, each with a mark: agents, steps, moments, tasks."""

from sidelight_layouts.canvas import RIGHT
from sidelight_layouts.font import BACK, NEXT
from sidelight_layouts.frame import heading
from sidelight_layouts.theme import ALERT, BACKGROUND, CARD, MUTED, ON_FILL, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.font import Font
    from sidelight_layouts.panel import Panel

# A row's style is the sum of these.
CODE, PROSE, BARE, URGENT = 1, 2, 4, 8


def fonts_for(panel: "Panel", title: int, style: int) -> "tuple[Font, Font]":
    """For a row's title and its detail."""
    if style & PROSE:
        return (panel.body, panel.body) if style & BARE else (panel.label, panel.label)
    return panel.fonts[title], panel.mono if style & CODE else panel.body


def indent(panel: "Panel", lines: int, depth: int) -> int:
    """From a row's left edge to its text."""
    mark = panel.strong if lines == 2 else panel.label
    return depth * panel.pad * 3 // 2 + mark.size + panel.pad * 7 // 4


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    panel = canvas.panel
    heading(canvas, view)
    x, width, pitch, lines, title = view["grid"]
    y, column = panel.head + panel.gap // 2, view.get("column", 0)
    for row in view["rows"]:
        if row:
            box = (x, y, width, pitch - panel.gap)
            canvas.part(_keys if len(row) == 2 else _row, box, row, lines, title, column)
        y += pitch


def _row(canvas: "Canvas", box: "Any", row: "Any", lines: int, face: int, column: int) -> None:
    panel = canvas.panel
    x, y, width, height = box
    action, style, depth, mark, title, right, detail, aside = row
    pad, end = panel.pad, x + width - panel.pad
    ink, soft = (ON_FILL, ON_FILL) if style & URGENT else (TEXT, MUTED)
    fill = ALERT if style & URGENT else BACKGROUND if style & BARE else CARD
    shift = depth * pad * 3 // 2
    canvas.card(x + shift, y, width - shift, height, action, fill)
    if mark is not None:
        icon = panel.strong if lines == 2 else panel.label
        color = ink if style & URGENT else None
        canvas.mark(x + shift + pad, y + (height - icon.size) // 2, mark, icon, color)
    x += indent(panel, lines, depth) if mark is not None else shift + pad
    first, second = fonts_for(panel, face, style)
    body = panel.body
    if lines == 2 and (detail or aside):
        base = y + (height - first.height - body.height - 1) // 2 + first.ascent
        below = base + first.height - first.ascent + body.ascent
    else:
        base = below = first.centred(y, height) + first.ascent
    used = canvas.text(x, base - body.ascent, end - x, right, body, soft, RIGHT)
    title_end = end - (used and used + pad)
    if lines == 1:
        end = title_end
    used = canvas.text(x, below - body.ascent, end - x, aside, body, soft, RIGHT)
    end -= used and used + pad
    used = canvas.text(
        x, base - first.ascent, (title_end if lines == 2 else end) - x, title, first, ink
    )
    if lines == 1:
        x += max(used + pad, column)
    color = ink if style & PROSE else soft
    canvas.text(x, below - second.ascent, end - x, detail, second, color)


def _keys(canvas: "Canvas", box: "tuple[int, ...]", keys: "Any", *_: int) -> None:
    """Two buttons, [action, label], that lead back and on."""
    panel = canvas.panel
    x, y, width, height = box
    font, pad = panel.label, panel.pad
    half = (width - panel.gap) // 2
    top, icon_y = panel.body.centred(y, height), y + (height - font.size) // 2
    room = half - font.size - 2 * pad
    canvas.card(x, y, half, height, keys[0][0])
    canvas.mark(x + pad // 2, icon_y, BACK, font, MUTED)
    canvas.text(x + pad + font.size, top, room, keys[0][1], panel.body)
    x += width - half
    canvas.card(x, y, half, height, keys[1][0])
    canvas.mark(x + half - pad // 2 - font.size, icon_y, NEXT, font, MUTED)
    canvas.text(x + pad, top, room, keys[1][1], panel.body, TEXT, RIGHT)
