"""The limits and the week, beside or under the rows of a large panel."""

from sidelight_layouts.canvas import CENTRE, RIGHT
from sidelight_layouts.theme import BACKGROUND, MUTED, TEXT, TRACK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas


def board(
    canvas: "Canvas", area: "tuple[int, ...]", limits: "Any", today: "Any", week: "Any"
) -> None:
    panel = canvas.panel
    x, y, width, height = area
    label, small, gap = panel.label, panel.small, panel.gap
    bottom, thick = y + height, small.size * 7 // 8 if panel.one_bit else small.size // 2
    beside = width > height
    if beside and limits:
        width = (width - 2 * panel.pad) // 2
    tall = label.height + thick + small.height + gap
    end = bottom if beside else bottom - panel.title.height - 4 * small.height
    shown = limits[: (end - y + gap) // (tall + gap)]
    top = y
    for name, percent, color, resets in shown:
        room = width - canvas.text(x, top, width, f"{percent}%", label, color, RIGHT) - gap
        canvas.text(x, top, room, name, label)
        canvas.bar(x, top + label.height + gap // 2, width, thick, percent, color)
        canvas.text(x, top + tall - small.height, width, resets, small, MUTED)
        top += tall + min(panel.pad, (end - y - tall * len(shown)) // max(1, len(shown) - beside))
    if beside and limits:
        x, top = x + width + 2 * panel.pad, y
    if today:
        font = panel.title if panel.title.width(today) < width * 2 // 3 else label
        room = width - canvas.text(x, top, width, today, font, TEXT, RIGHT) - gap
        canvas.text(x, top + font.ascent - label.ascent, room, "Today", label)
        top += font.height + gap
    if week:
        _week(canvas, x, top, width, min(bottom - top, 9 * small.height), week)


def _week(canvas: "Canvas", x: int, y: int, width: int, height: int, week: "Any") -> None:
    """The days' initials, then each one's percent of the costliest."""
    panel = canvas.panel
    font, line, pitch = panel.small, panel.stroke, (width + panel.gap) // 7
    wide, tallest = pitch - panel.gap, height - font.height - panel.gap // 2
    for day, letter in enumerate(week[0]):
        tall = max(line, tallest * week[day + 1] // 100)
        left, top = x + day * pitch, y + tallest - tall
        if day < 6 and panel.one_bit:
            canvas.outline(left, top, wide, tall, TEXT, BACKGROUND, line, line)
        else:
            canvas.box(left, top, wide, tall, TRACK if day < 6 else TEXT, line)
        canvas.text(left, y + height - font.height, wide, letter, font, MUTED, CENTRE)
