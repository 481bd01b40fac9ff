"""Cards that each hold a grid of cells, one for each agent of a workflow's phase."""

from sidelight_layouts.canvas import RIGHT
from sidelight_layouts.shapes.heading import heading
from sidelight_layouts.theme import CARD, DONE, IDLE, MUTED, TEXT, TRACK, WORKING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.panel import Panel


def across(panel: "Panel", pitch: int) -> int:
    """How many cells make a row."""
    return max(1, (panel.area[2] - 2 * panel.pad + _space(pitch)) // pitch)


def height_of(panel: "Panel", cells: int, pitch: int) -> int:
    """Of a card, with its gap."""
    rows = -(-cells // across(panel, pitch))
    edges = 2 * panel.stroke * panel.one_bit + panel.pad // 2 + pitch // 4
    return max(panel.finger, panel.label.height + rows * pitch + edges + panel.gap)


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    panel = canvas.panel
    heading(canvas, view)
    phases, pitch = view["phases"], view["pitch"]
    heights = [height_of(panel, len(phase[4]), pitch) for phase in phases]
    extra = min(2 * panel.pad, (panel.area[3] - sum(heights)) // len(phases))
    y = panel.head + panel.gap // 2
    for phase, height in zip(phases, heights):
        canvas.part(_phase, y, height + extra - panel.gap, phase, pitch)
        y += height + extra


def _phase(canvas: "Canvas", y: int, height: int, phase: "Any", pitch: int) -> None:
    panel = canvas.panel
    action, state, title, count, cells, note = phase
    x, _, width, _ = panel.area
    canvas.card(x, y, width, height, action)
    pad, font, body = panel.pad, panel.label, panel.body
    x, width = x + pad, width - 2 * pad
    columns = across(panel, pitch)
    spare = height - font.height - -(-len(cells) // columns) * pitch
    between = spare // 4
    y += (spare - between + _space(pitch)) // 2
    canvas.mark(x, y + font.ascent - (font.cap + font.size) // 2, state, font)
    left = x + font.size + pad * 3 // 4
    room = x + width - left
    used = canvas.text(left, y + font.ascent - body.ascent, room, count, body, MUTED, RIGHT)
    canvas.text(left, y, room - used - pad, title, font)
    y += font.height + between
    side = pitch - _space(pitch)
    left = len(cells) * pitch + pad
    canvas.text(x + left, body.centred(y, side), width - left, note, body, MUTED)
    marks = [each for each in (panel.small, panel.label, panel.strong) if each.size <= pitch]
    for index, cell in enumerate(cells):
        left, top = x + index % columns * pitch, y + index // columns * pitch
        state = ord(cell) - 48
        if marks and state not in (DONE, IDLE):
            inset = (side - marks[-1].size) // 2
            canvas.mark(left + inset, top + inset, state, marks[-1])
        elif panel.one_bit and state != DONE:
            canvas.outline(left, top, side, side, TEXT, CARD, 0, 1)
            if state == WORKING:
                canvas.box(left, top + side // 2, side, side - side // 2, TEXT)
            elif state != IDLE:
                canvas.box(left + 2, top + 2, side - 4, side - 4, TEXT)
        else:
            canvas.box(left, top, side, side, TRACK if state == IDLE else state, side // 6)


def _space(pitch: int) -> int:
    return max(1, pitch // 5)
