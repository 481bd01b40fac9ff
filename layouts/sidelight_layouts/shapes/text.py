"""A page of text that the relay has broken into lines. A line's first character is its style."""

from sidelight_layouts.frame import heading
from sidelight_layouts.theme import ADDED, DONE, FAILED, MUTED, REMOVED, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.font import Font
    from sidelight_layouts.panel import Panel

CODE, PROSE, HEADING, TROUBLE, NOTE, PLUS, MINUS = "cph!n+-"
_MOST_LINES = 32


def text_area(panel: "Panel") -> tuple[int, int, int, int]:
    """The x and width of the text, the pitch of its lines, and how many fit."""
    x, _, width, height = panel.area
    pitch = max(panel.mono.height, panel.body.height, panel.label.height)
    pitch += 1 if height > 8 * pitch else 0
    count = (height - panel.gap // 2 - 2 * panel.stroke - max(2, 2 * panel.gap - 6)) // pitch
    inset = panel.pad // 2 if panel.round else panel.pad
    return x + inset, width - 2 * inset, pitch, max(1, min(count, _MOST_LINES))


def font_for(panel: "Panel", style: str) -> "Font":
    if style in (HEADING, TROUBLE):
        return panel.label
    return panel.body if style in (PROSE, NOTE) else panel.mono


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    heading(canvas, view)
    canvas.part(_page, view["text"])


def _page(canvas: "Canvas", lines: "list[str]") -> None:
    panel = canvas.panel
    left, y, width, height = panel.area
    y, height = y + panel.gap // 2, height - panel.gap // 2
    canvas.card(left, y, width, height)
    x, room, pitch, count = text_area(panel)
    y += min(panel.pad, (height - count * pitch) // 2)
    edge = (x - left) // 2
    for line in lines:
        style = line[0]
        font = font_for(panel, style)
        color = MUTED if style == NOTE else FAILED if style == TROUBLE else TEXT
        if style in (PLUS, MINUS):
            tint, color = (ADDED, DONE) if style == PLUS else (REMOVED, FAILED)
            if not panel.one_bit:
                canvas.box(x - edge, y, room + 2 * edge, pitch, tint)
            elif style == PLUS:
                canvas.box(x - edge - 1, y, panel.stroke, pitch, TEXT)
        canvas.text(x, y + (pitch - font.height) // 2, room, line[1:], font, color)
        y += pitch
