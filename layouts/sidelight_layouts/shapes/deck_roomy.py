"""What a row adds when one or two sessions have the panel to themselves."""

from sidelight_layouts.canvas import RIGHT
from sidelight_layouts.theme import DONE, MUTED, ON_FILL, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas


def details(
    canvas: "Canvas", x: int, y: int, room: int, height: int, above: int, more: "Any", alert: bool
) -> tuple[int, int]:
    """Draw them under the row's own two lines, and return those lines' top and leading.

    Each is a text, a gauge: [label, percent, value], or a marked text: [state, text].
    """
    panel = canvas.panel
    font, pad = panel.body, panel.pad
    spare = height - above - len(more) * font.height
    lead = min(pad, (spare - pad - panel.gap) // (len(more) + 2))
    top = y + (spare - (len(more) + 1) * lead) // 2
    y = top + above + 2 * lead
    ink, soft = (ON_FILL, ON_FILL) if alert else (TEXT, MUTED)
    label, value = font.width("Context") + pad, font.width("00/00") + pad // 2
    for detail in more:
        middle = y + font.ascent - (font.cap + 1) // 2
        if isinstance(detail, str):
            canvas.text(x, y, room, detail, font, soft)
        elif len(detail) == 2:
            side = font.size + pad * 3 // 4
            canvas.mark(x, middle - font.size // 2, detail[0], font, ink if alert else None)
            canvas.text(x + side, y, room - side, detail[1], font, soft)
        else:
            thick = font.size // 2 + panel.one_bit * 3
            canvas.text(x, y, label, detail[0], font, soft)
            used = canvas.text(x + label, y, room - label, detail[2], font, ink, RIGHT) + pad // 2
            bar = room - label - max(value, used)
            if not alert and bar >= 2 * font.size:
                color = DONE if "/" in detail[2] else TEXT
                canvas.bar(x + label, middle - thick // 2, bar, thick, detail[1], color)
        y += font.height + lead
    return top, lead
