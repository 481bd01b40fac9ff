"""Cards that each hold a grid of cells, one for each agent of a workflow's phase."""

from sidelight_layouts.canvas import OP_ARGUMENT, OP_LEFT, OP_TOP, RIGHT
from sidelight_layouts.frame import heading
from sidelight_layouts.theme import CARD, DONE, IDLE, MUTED, WORKING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.panel import Panel


_MOST_MARKS = 16  # in a phase; with more, they are squares in their colour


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
    fonts = [font for font in (panel.small, panel.label, panel.strong) if font.size <= pitch]
    marked = [index for index, cell in enumerate(cells) if ord(cell) - 48 not in (DONE, IDLE)]
    if fonts and len(marked) <= _MOST_MARKS:
        inset = (side - fonts[-1].size) // 2
        for index in marked:
            left, top = x + index % columns * pitch, y + index // columns * pitch
            canvas.mark(left + inset, top + inset, ord(cells[index]) - 48, fonts[-1])
            cells = cells[:index] + " " + cells[index + 1 :]
    area = (x, y, columns * pitch - _space(pitch), -(-len(cells) // columns) * pitch)
    canvas.custom(area, DONE, _squares, (cells, columns, pitch, panel.one_bit))


def _squares(painter: "Any", op: "Any") -> None:
    """One op for them all, since a hundred boxes would take a tenth of the heap."""
    cells, columns, pitch, one_bit = op[OP_ARGUMENT]
    fill, side = painter.band.fill_rect, pitch - _space(pitch)
    left, top = op[OP_LEFT] - painter.left, op[OP_TOP] - painter.top
    first, last = max(0, -top // pitch), (painter.bottom - op[OP_TOP]) // pitch + 1
    corner = int(side > 7)
    for index in range(first * columns, min(len(cells), last * columns)):
        state = ord(cells[index]) - 48
        if state < 0:
            continue
        x, y = left + index % columns * pitch, top + index // columns * pitch
        ink = painter.palette(state, CARD).pixel(3, 0)
        fill(x + corner, y, side - 2 * corner, 1, ink)
        fill(x + corner, y + side - 1, side - 2 * corner, 1, ink)
        if state == DONE or not (one_bit or state == IDLE):
            fill(x, y + 1, side, side - 2, ink)
            continue
        # Hollow until it starts. In one bit, half full if it works, and with a core if it failed.
        fill(x, y + 1, 1, side - 2, ink)
        fill(x + side - 1, y + 1, 1, side - 2, ink)
        if state == WORKING:
            fill(x, y + side // 2, side, side - side // 2 - 1, ink)
        elif state != IDLE:
            fill(x + 2, y + 2, side - 4, side - 4, ink)


def _space(pitch: int) -> int:
    return max(1, pitch // 5)
