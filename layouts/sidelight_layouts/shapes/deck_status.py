"""What the deck and the dial both say: a time by its state, and the board's link and battery."""

from sidelight_layouts.font import BLUETOOTH, WIFI
from sidelight_layouts.local import AGE, TIMER
from sidelight_layouts.theme import BACKGROUND, FAILED, MUTED, NEEDS_YOU, WORKING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas

_LOW_BATTERY = 15


def timed(state: int, time: "Any", before: str = "") -> "Any":
    """A wait is a running timer, work an age, and anything else a time ago."""
    if isinstance(time, str):
        return before + time
    after = "" if state in (NEEDS_YOU, WORKING) else " ago"
    return (time, TIMER if state == NEEDS_YOU else AGE, before, after)


def power(
    canvas: "Canvas", right: int, middle: int, link: "str | None", battery: "int | None"
) -> int:
    """Draw what there is to tell, ending at `right`, and return where it starts."""
    font, gap = canvas.panel.small, canvas.panel.gap
    if battery is not None:
        width, height = font.size * 4 // 3, font.size * 3 // 4
        x, y = right - width - 2, middle - height // 2
        color = FAILED if battery <= _LOW_BATTERY else MUTED
        canvas.outline(x, y, width, height, color, BACKGROUND, 2, 1)
        canvas.box(x + width, y + height // 3, 2, height - height // 3 * 2, color)
        canvas.box(x + 2, y + 2, max(1, (width - 4) * min(battery, 100) // 100), height - 4, color)
        right = x - 2 * gap
    if link in ("wifi", "ble"):
        right -= font.size + gap
        canvas.mark(
            right + gap, middle - font.size // 2, WIFI if link == "wifi" else BLUETOOTH, font, MUTED
        )
        right -= gap
    return right
