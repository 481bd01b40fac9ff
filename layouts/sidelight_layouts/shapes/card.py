"""The test card, on which a wrong turn, mirror, offset, colour order or inversion is plain."""

from sidelight_layouts.canvas import CENTRE
from sidelight_layouts.font import UP
from sidelight_layouts.theme import BLACK, BLUE, GREEN, RED, WHITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    panel = canvas.panel
    width, height = panel.width, panel.height
    ink, paper = (BLACK, WHITE) if panel.one_bit else (WHITE, BLACK)
    if "cross" in view:
        canvas.box(0, 0, width, height, paper)
        _cross(canvas, view["cross"][0], view["cross"][1], ink)
        return
    # An offset that is wrong by a single pixel loses a side of this border.
    canvas.outline(0, 0, width, height, ink, paper, min(width, height) // 2 * panel.round, 1)
    font = panel.title if height >= 200 else panel.strong
    y = height // 12 if panel.round else panel.gap + 1
    canvas.mark((width - font.size) // 2, y, UP, font, ink)
    y += font.size
    x, room = panel.span(y, font.height)
    canvas.text(x, y, room, "Top", font, ink, CENTRE)
    y += font.height + panel.gap
    bottom = height * 5 // 6 if panel.round else height - panel.gap - 1
    bottom -= panel.body.height
    x, room = panel.span(bottom, panel.body.height)
    words = view.get("title") or ("Black on white" if panel.one_bit else "White on black")
    canvas.text(x + 1, bottom, room - 2, words, panel.body, ink, CENTRE)
    tall = bottom - y - panel.pad
    x, room = panel.span(y, tall)
    x, room = x + panel.pad, room - 2 * panel.pad + panel.gap
    swatches = [("Red", RED, BLACK), ("Green", GREEN, BLACK), ("Blue", BLUE, WHITE)]
    if panel.one_bit:
        swatches = [("Black", BLACK, WHITE), ("White", WHITE, BLACK)]
    across = room // len(swatches) - panel.gap
    for name, color, label in swatches:
        edge = ink if panel.one_bit else color
        canvas.outline(x, y, across, tall, edge, color, 0, panel.stroke)
        for font in (panel.strong, panel.label, panel.small):
            if font.width("Green") <= across - 4:
                break
        name = name if font.width("Green") <= across - 4 else name[0]
        canvas.text(x + 2, font.centred(y, tall), across - 4, name, font, label, CENTRE)
        x += across + panel.gap


def _cross(canvas: "Canvas", x: int, y: int, ink: int) -> None:
    panel = canvas.panel
    arm = min(panel.strong.size, x, y, panel.width - 1 - x, panel.height - 1 - y)
    canvas.box(x - arm, y - (arm > 0), 2 * arm + 1, 1 + 2 * (arm > 0), ink)
    canvas.box(x - (arm > 0), y - arm, 1 + 2 * (arm > 0), 2 * arm + 1, ink)
    canvas.box(x, y, 1, 1, RED)
    font = panel.strong
    top = font.centred(0, panel.height)
    if abs(y - panel.height // 2) < arm + font.height:
        top = panel.height // 5
    left, room = panel.span(top, font.height)
    canvas.text(left, top, room, "Press the cross", font, ink, CENTRE)
