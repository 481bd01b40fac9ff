"""What every screen has in the same place: back, title and pager, and what may cover them."""

from sidelight_layouts.canvas import CENTRE, RIGHT
from sidelight_layouts.font import BACK, DOWN, UP
from sidelight_layouts.theme import ALERT, BACKGROUND, MUTED, ON_FILL, PRESSED, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas


def header(canvas: "Canvas", view: "dict[str, Any]", alert: bool = False) -> None:
    """Back, then the view's "title", "info" and "page". It fills `panel.head` rows."""
    canvas.part(_header, view.get("title"), view.get("info"), view.get("page"), alert)


def key(canvas: "Canvas", x: int, width: int, action: str, fill: int = BACKGROUND) -> None:
    """Make a stretch of the header a target, which shows only when pressed or in focus."""
    panel = canvas.panel
    canvas.target(x, 0, width, panel.head - panel.gap // 2 * (not panel.finger), action)
    if action not in (canvas.local.pressed, canvas.local.focus):
        return
    y, height = 1, panel.head - panel.gap
    if panel.round:
        y, height = panel.head // 4, panel.head * 3 // 8
    left, room = panel.span(y, height)
    right = min(x + width, left + room)
    left = max(x, left - panel.margin // 2 * (not panel.round))
    ink, line = ON_FILL if fill == ALERT else TEXT, panel.stroke
    if action == canvas.local.focus or fill == ALERT:
        canvas.outline(left, y, right - left, height, ink, fill, panel.radius, line)
    else:
        canvas.box(left, y, right - left, height, PRESSED, panel.radius)


def pager(canvas: "Canvas", page: "Any", fill: int = BACKGROUND) -> int:
    """Draw [index, count] at the header's right, and return the x at which it starts.

    Its actions are "next", and "prev" where there is room; the relay wraps both around. A third
    number, 1, says that where there is room for only one, it is "prev".
    """
    panel = canvas.panel
    if not page or page[1] < 2:
        return panel.width - panel.margin
    ink, soft = (ON_FILL, ON_FILL) if fill == ALERT else (TEXT, MUTED)
    font, icon, pad = panel.small, panel.strong, panel.pad
    label = f"{page[0] + 1}/{page[1]}"
    room = font.width(label)
    y, height = (panel.head // 4, panel.head * 3 // 8) if panel.round else (0, panel.head)
    half = max(panel.finger, icon.size + room // 2 + pad * 3 // 2)
    both = not panel.round and panel.width >= 6 * half
    if both:
        arrow = DOWN
        x = panel.width - 2 * half
        key(canvas, x, half, "prev", fill)
        key(canvas, x + half, half, "next", fill)
        left = x + half - room // 2
        canvas.mark(left - pad // 2 - icon.size, y + (height - icon.size) // 2, UP, icon, ink)
    else:
        width = room + icon.size + 2 * pad
        x = panel.width // 2 if panel.round else panel.width - max(panel.finger, width)
        action, arrow = ("prev", UP) if len(page) > 2 and page[2] else ("next", DOWN)
        key(canvas, x, panel.width - x, action, fill)
        left = x + pad if panel.round else (x + panel.width - width) // 2 + pad * 3 // 4
        if panel.round and left + room + pad // 2 + icon.size > sum(panel.span(y, height)):
            room = 0
    canvas.text(left, font.centred(y, height), room, label, font, soft)
    canvas.mark(left + room + pad // 2, y + (height - icon.size) // 2, arrow, icon, ink)
    return x


def cover(canvas: "Canvas", state: "int | None", text: str) -> None:
    """A toast, or with no state the stale banner. It hides the header, never a row or a button."""
    panel = canvas.panel
    inverse = state is None or panel.one_bit
    ink = BACKGROUND if inverse else TEXT
    y, height = 0, panel.head - panel.gap // 2
    canvas.box(0, 0, panel.width, height, TEXT if inverse else PRESSED)
    font = panel.title if panel.one_bit and panel.head > 2 * panel.title.height else panel.strong
    if panel.round:
        y, height = height - font.height - 2 * panel.pad, font.height + 2 * panel.pad
    x, room = panel.span(font.centred(y, height), font.height)
    side = 0 if state is None else font.size + panel.pad
    x, room = x + panel.gap, room - side - 2 * panel.gap
    if font.width(text) > room:
        font = panel.label if panel.label.width(text) <= room else panel.small
    width = min(room, font.width(text))
    x += (room - width) // 2
    if state is not None:
        canvas.mark(x, y + (height - font.size) // 2, state, font, ink if inverse else None)
    canvas.text(x + side, font.centred(y, height), width, text, font, ink)


def _header(canvas: "Canvas", title: "Any", info: "Any", page: "Any", alert: bool) -> None:
    panel = canvas.panel
    head, pad, font, small = panel.head, panel.pad, panel.strong, panel.body
    fill, ink, soft = (ALERT, ON_FILL, ON_FILL) if alert else (BACKGROUND, TEXT, MUTED)
    if alert:
        canvas.box(0, 0, panel.width, head - panel.gap // 2, ALERT)
    right = pager(canvas, page, fill)
    if panel.round:
        paged = right == panel.width // 2
        key(canvas, 0, right if paged else panel.width, "back", fill)
        x = panel.width // 2 - (font.size + 3 * pad if paged else font.size // 2)
        canvas.mark(x, head * 7 // 16 - font.size // 2, BACK, font, soft)
        y = head - font.height - panel.gap
        x, room = panel.span(y, font.height)
        canvas.text(x, y, room, title, font, ink, CENTRE)
        return
    if head > 2 * panel.title.height and panel.one_bit:
        font = panel.title
    x = panel.margin + font.size + pad * 3 // 4
    right -= pad // 2
    wanted, extra = canvas.width(title, font), canvas.width(info, small)
    # The title comes first, but leaves a short note its place.
    room = min(wanted, right - x - (extra + pad if 0 < extra < (right - x) // 3 else 0))
    stacked = (
        extra > max(0, right - x - room - pad) and head >= font.height + panel.small.height + 2
    )
    if stacked:
        room = right - x
    reach = min(right + pad // 2, max(panel.finger, x + room + pad // 2))
    key(canvas, 0, reach, "back", fill)
    canvas.mark(panel.margin + pad // 4, (head - font.size) // 2, BACK, font, soft)
    y = (head - font.height - panel.small.height) // 2 if stacked else font.centred(0, head)
    canvas.text(x, y, room, title, font, ink)
    if stacked:
        canvas.text(x, y + font.height, room, info, panel.small, soft)
    elif right - x - room - pad >= min(extra, 5 * small.size):
        x += room + pad
        canvas.text(x, y + font.ascent - small.ascent, right - x, info, small, soft, RIGHT)
