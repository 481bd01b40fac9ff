"""A labelled button. One whose action starts with "!" fills while it is held."""

from sidelight_layouts.canvas import CENTRE
from sidelight_layouts.theme import ADDED, BACKGROUND, DONE, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidelight_layouts.canvas import Canvas


def button(
    canvas: "Canvas", x: int, y: int, width: int, height: int, label: str, action: str, color: int
) -> None:
    panel, local = canvas.panel, canvas.local
    radius, line, gap = panel.radius, panel.stroke, panel.gap
    # Where a round panel leaves a button low, the rim beneath it takes touches too.
    canvas.target(x - gap // 2, y - gap // 2, width + gap, max(panel.finger, height + gap), action)
    holds, down = action[0] == "!", action == local.pressed
    hold = local.hold if holds and down else 0
    solid = hold == 100 or (down and not holds)
    fill = color if solid else ADDED if holds and color == DONE else BACKGROUND
    if action == local.focus:
        line *= 2
        canvas.outline(x, y, width, height, TEXT, fill, radius, line)
    elif fill == BACKGROUND or panel.one_bit:
        canvas.outline(x, y, width, height, color, fill, radius, line)
    else:
        canvas.box(x, y, width, height, fill, radius)
    if hold == 100:
        label = "Release"
    room = width - 2 * line - 2
    font = panel.strong
    if font.width(label) > room - gap or font.height > height - 2 * line:
        font = panel.label
    top = font.centred(y, height)
    if 0 < hold < 100:  # under the label, which no colour could keep readable on both backgrounds
        inset, thick = line + radius // 2, max(2, (y + height - top - font.height) // 2)
        bar_y = y + height - max(line, thick // 2) - thick
        canvas.box(x + inset, bar_y, (width - 2 * inset) * hold // 100, thick, color, thick // 2)
        top = min(top, bar_y - font.height)
    ink = BACKGROUND if solid else TEXT if holds else color
    canvas.text(x + line + 1, top, room, label, font, ink, CENTRE)
