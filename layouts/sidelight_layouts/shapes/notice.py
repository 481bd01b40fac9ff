"""A few words in the middle of the panel, perhaps with a button."""

from sidelight_layouts.canvas import CENTRE
from sidelight_layouts.frame import header
from sidelight_layouts.shapes.button import button
from sidelight_layouts.shapes.wrap import wrap
from sidelight_layouts.theme import DONE, FAILED, IDLE, MUTED, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    panel = canvas.panel
    x, top, width, height = panel.area
    bottom = top + height
    if view.get("back"):
        header(canvas, {})
    elif not (canvas.local.banner or view.get("toast")):
        top = panel.height - bottom
    if view.get("button"):
        tall = max(panel.finger, panel.strong.height + 2 * panel.pad)
        wide = min(width, 14 * panel.strong.size)
        bottom -= tall
        label, action = view["button"]
        color = FAILED if action[0] == "?" else DONE
        canvas.part(button, x + (width - wide) // 2, bottom, wide, tall, label, action, color)
        bottom -= panel.gap
    area = (x, top, width, bottom - top)
    canvas.part(message, area, view.get("state"), view["title"], view.get("lines", ()))


def message(
    canvas: "Canvas", area: "tuple[int, ...]", state: "int | None", title: str, lines: "list[str]"
) -> None:
    """Centre a mark, a title and lines, giving up the mark and then type size to fit them."""
    panel = canvas.panel
    x, y, width, height = area
    pad = panel.gap if height < 8 * panel.body.height else panel.pad
    x, width = x + panel.gap, width - 2 * panel.gap
    rows = []
    for line in lines:
        is_command = line.startswith("sidelight")
        font = panel.mono if is_command else panel.body
        rows += [(text, font, TEXT if is_command else MUTED) for text in wrap(line, font, width)]
    tall = sum(row[1].height + 1 for row in rows) + pad
    font = panel.title
    if font.width(title) > width or tall + font.height > height:
        font = panel.strong
    heading = [(text, font, TEXT) for text in wrap(title, font, width, 2)]
    tall += len(heading) * (font.height + 1)
    side = panel.huge.size + pad
    if tall + side > height:
        side = 0
    bottom = y + height
    y += max(0, height - tall - side) // 2
    if side:
        canvas.mark(x + (width - side + pad) // 2, y, IDLE if state is None else state, panel.huge)
    y += side
    for index, (text, font, color) in enumerate(heading + rows):
        y += pad * (index == len(heading))
        if y + font.height > bottom:
            return
        canvas.text(x, y, width, text, font, color, CENTRE)
        y += font.height + 1
