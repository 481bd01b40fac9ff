"""What a row adds when one or two sessions have the glass to themselves."""

from sidelight_layouts.canvas import RIGHT
from sidelight_layouts.theme import DONE, MUTED, ON_FILL, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.shapes.deck_plan import Plan


def details(
    canvas: "Canvas", plan: "Plan", x: int, y: int, above: int, more: "Any", alert: bool
) -> tuple[int, int]:
    """Draw those that fit under the row's own two lines, and return those lines' top and leading.

    Each is a text, or a gauge: [label, percent, value].
    """
    panel = canvas.panel
    font, pad = panel.body, panel.pad
    spare = plan.height - above - pad - panel.gap
    more = more[: plan.more]
    spare -= len(more) * font.height
    lead = min(pad, spare // (len(more) + 2))
    top = y + (plan.height - above - len(more) * font.height - (len(more) + 1) * lead) // 2
    x, y = x + plan.more_x, top + above + 2 * lead
    ink, soft = (ON_FILL, ON_FILL) if alert else (TEXT, MUTED)
    gauges = [each for each in more if not isinstance(each, str)]
    label = max([font.width(each[0]) for each in gauges] + [0]) + pad
    value = max([font.width(each[2]) for each in gauges] + [font.width("00%")]) + pad
    for each in more:
        if isinstance(each, str):
            canvas.text(x, y, plan.more_room, each, font, soft)
        elif alert or plan.more_room - label - value < 2 * font.size:
            canvas.text(x, y, plan.more_room, f"{each[0]} {each[2]}", font, soft)
        else:
            thick = font.size // 2 + panel.one_bit * 3
            canvas.text(x, y, label, each[0], font, soft)
            canvas.text(x, y, plan.more_room, each[2], font, ink, RIGHT)
            middle, color = (
                y + font.ascent - (font.cap + thick + 1) // 2,
                DONE if "/" in each[2] else TEXT,
            )
            canvas.bar(x + label, middle, plan.more_room - label - value, thick, each[1], color)
        y += font.height + lead
    return top, lead
