"""What every screen has in the same place: back, title and pager, and what may cover them."""

from sidelight_layouts.canvas import CENTRE, RIGHT
from sidelight_layouts.font import BACK, DOWN, MENU, UP
from sidelight_layouts.theme import BACKGROUND, MUTED, PRESSED, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.font import Font
    from sidelight_layouts.panel import Panel


def header(canvas: "Canvas", view: "dict[str, Any]") -> None:
    """Back, then the view's "title", "info", "menu" and "page". It fills `panel.head` rows."""
    canvas.part(_header, view.get("title"), view.get("info"), view.get("page"), view.get("menu"))


def heading(canvas: "Canvas", view: "dict[str, Any]") -> None:
    """The header, and its "info" at the foot of a round panel, which has no room for it there."""
    header(canvas, view)
    if canvas.panel.round:
        canvas.part(_note, view.get("info"))


def key(canvas: "Canvas", x: int, width: int, action: str, lit: "Any" = None) -> None:
    """Make a stretch of the header a target, of which `lit` (x, width) lights when it is in use."""
    panel = canvas.panel
    canvas.target(x, 0, width, panel.head - panel.gap // 2 * (not panel.finger), action)
    if action != canvas.local.pressed and action != canvas.local.focus:
        return
    x, width = lit or (x, width)
    y, height = _strip(panel)
    if action == canvas.local.focus or panel.one_bit:
        canvas.outline(x, y, width, height, TEXT, BACKGROUND, panel.radius, 1 + (panel.gap > 3))
    else:
        canvas.box(x, y, width, height, PRESSED, panel.radius)


def pager(canvas: "Canvas", page: "Any", counted: bool = True) -> int:
    """Draw [index, count] at the header's right, and return the x at which it starts.

    Its actions are "next", and "prev" where there is room; the relay wraps both around. A third
    number, 1, says that where there is room for only one, it is "prev".
    """
    panel = canvas.panel
    if not page or page[1] < 2:
        return panel.width - panel.margin
    font, icon, pad = panel.small, panel.strong, panel.pad
    label = f"{page[0] + 1}/{page[1]}"
    room = font.width(label) * counted
    y, height = _strip(panel)
    top, side = y + (height - icon.size) // 2, icon.size + pad
    half = max(panel.finger, side + (room + 1) // 2)
    if not panel.round and panel.width >= 6 * half + 2 * pad:
        x = panel.width - 2 * half - (not panel.finger) * max(0, panel.margin - pad // 2)
        left = x + half - room // 2
        key(canvas, x, half, "prev", (left - side, side))
        key(canvas, x + half, half, "next", (left + room, side))
        canvas.mark(left - side + pad // 2, top, UP, icon)
        arrow = DOWN
    else:
        action, arrow = ("prev", UP) if len(page) > 2 and page[2] else ("next", DOWN)
        if panel.round:
            x = panel.width // 2
            room *= x + room + side + pad // 2 <= sum(panel.span(y, height))
        width = room + side + pad // 2 * (room > 0)
        lit = x if panel.round else panel.width - (max(panel.finger, width) + width) // 2
        x = x if panel.round else panel.width - max(panel.finger, width)
        key(canvas, x, panel.width - x, action, (lit, width))
        left = lit + width - side - room
    canvas.text(left, font.centred(y, height), room, label, font, MUTED)
    canvas.mark(left + room + pad // 2, top, arrow, icon)
    return x


def two_lines(panel: "Panel", upper: "Font", lower: "Font") -> "int | None":
    """Where two lines start in the header, if they fit."""
    spare = panel.head - panel.gap // 2 - upper.height - lower.height
    return spare // 2 if spare >= 2 else None


def _strip(panel: "Panel") -> tuple[int, int]:
    """The y and height of the header's keys."""
    if panel.round:
        return panel.head * 2 // 7, panel.head * 3 // 8
    return 0, panel.head - panel.gap // 2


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
    parts = text.split(" · ")
    while font.width(text) > room and len(parts) > 2:  # a toast's second part is only a duration
        parts.pop(1 if len(parts) == 3 else -1)
        text = " · ".join(parts)
    width = min(room, font.width(text))
    x += (room - width) // 2
    if state is not None:
        canvas.mark(x, y + (height - font.size) // 2, state, font, ink if inverse else None)
    canvas.text(x + side, font.centred(y, height), width, text, font, ink)


def _header(canvas: "Canvas", title: "Any", info: "Any", page: "Any", menu: "Any") -> None:
    panel = canvas.panel
    head, pad, font, small = panel.head, panel.pad, panel.strong, panel.body
    right = pager(canvas, page)
    y, height = _strip(panel)
    if panel.round:
        paged, side = right == panel.width // 2, font.size + 2 * pad
        x = panel.width // 2 - (side if paged else side // 2)
        key(canvas, 0, right if paged else panel.width, "back", (x, side))
        canvas.mark(x + pad, y + (height - font.size) // 2, BACK, font, MUTED)
        y = max(y + height, head - font.height - panel.gap)
        x, room = panel.span(y, font.height)
        canvas.text(x, y, room, title, font, TEXT, CENTRE)
        return
    if menu:
        end = right if right < panel.width - panel.margin else panel.width
        side = max(panel.finger, font.size + pad)
        right = end - side
        key(canvas, right, side, menu)
        canvas.mark(right + (side - font.size) // 2, (height - font.size) // 2, MENU, font, MUTED)
    if panel.one_bit and two_lines(panel, panel.title, panel.title) is not None:
        font = panel.title
    x = panel.margin + font.size + pad * 3 // 4
    right -= pad // 2
    if canvas.width(title, panel.label) <= right - x < canvas.width(title, font):
        font = panel.label
    wanted, extra = canvas.width(title, font), canvas.width(info, small)
    # The title comes first, but leaves a short note its place.
    room = min(wanted, right - x - (extra + pad if 0 < extra < (right - x) // 3 else 0))
    top = two_lines(panel, font, panel.small) if extra > max(0, right - x - room - pad) else None
    if top is not None:
        room = right - x
    key(canvas, 0, min(right + pad // 2, max(panel.finger, x + room + pad // 2)), "back")
    canvas.mark(
        panel.margin + pad // 4 + panel.one_bit, (height - font.size) // 2, BACK, font, MUTED
    )
    y = font.centred(0, height) if top is None else top
    canvas.text(x, y, room, title, font)
    x += room + pad
    if top is not None:
        canvas.text(x - room - pad, y + font.height, room, info, panel.small, MUTED)
    elif right - max(x, panel.finger) >= min(extra, 5 * small.size):
        x = max(x, panel.finger)
        canvas.text(x, y + font.ascent - small.ascent, right - x, info, small, MUTED, RIGHT)


def _note(canvas: "Canvas", info: "Any") -> None:
    panel = canvas.panel
    y = panel.area[1] + panel.area[3] + panel.gap
    x, room = panel.span(y, panel.small.height)
    canvas.text(x, y, room, info, panel.small, MUTED, CENTRE)
