"""The deck of a round panel: one session in the middle, and all of them around the rim."""

from math import sqrt

from sidelight_layouts.canvas import CENTRE
from sidelight_layouts.font import DOWN, MENU
from sidelight_layouts.shapes.deck_rim import rim
from sidelight_layouts.shapes.deck_status import power, timed
from sidelight_layouts.theme import BACKGROUND, IDLE, MUTED, NEEDS_YOU, PRESSED, TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas
    from sidelight_layouts.font import Font
    from sidelight_layouts.panel import Panel

_STATES = ("needs you", "failed", "refused", "working", "done", "idle", "unknown", "ended")


def draw(canvas: "Canvas", view: "dict[str, Any]") -> None:
    local = canvas.local
    canvas.part(rim, view["n"])
    if view["rows"]:
        name = view["rows"][0]
        canvas.part(_session, name, view[name])
    else:
        canvas.part(_lines, IDLE, view["empty"][1], None, view["empty"][2], False)
    words = view.get("warning") or view.get("note")
    color = NEEDS_YOU if "warning" in view else MUTED
    canvas.part(_foot, words, color, view.get("page"), local.link, local.battery)


def name_room(panel: "Panel") -> int:
    return _span(panel, _level(panel, 27), 1)[1] - 4


def _level(panel: "Panel", percent: int) -> int:
    side = min(panel.width, panel.height)
    return (panel.height - side) // 2 + side * percent // 100


def _span(panel: "Panel", y: int, height: int) -> tuple[int, int]:
    """Like the panel's, but inside the rim."""
    radius = min(panel.width, panel.height) * 11 // 25
    far = max(panel.height // 2 - y, y + height - panel.height // 2)
    half = int(sqrt(max(0, radius * radius - far * far)))
    return panel.width // 2 - half, 2 * half


def _centred(
    canvas: "Canvas", percent: int, text: "Any", fonts: "tuple[Font, ...]", color: int
) -> None:
    """In the first of the fonts that fits, on the baseline of them all."""
    panel = canvas.panel
    for font in fonts:
        y = _level(panel, percent) - font.ascent
        x, room = _span(panel, y, font.height)
        if room > name_room(panel):
            x, room = (panel.width - name_room(panel)) // 2, name_room(panel)
        if canvas.width(text, font) <= room and font.size * 8 <= min(panel.width, panel.height):
            break
    canvas.text(x, y, room, text, font, color, CENTRE)


def _session(canvas: "Canvas", action: str, row: "Any") -> None:
    panel = canvas.panel
    state, name, detail, time = row[:4]
    canvas.target(0, 0, panel.width, _keys_top(panel), action)
    if action in (canvas.local.pressed, canvas.local.focus):
        top = _level(panel, 27)
        x, room = _span(panel, top, 1)
        _feedback(canvas, x, top, room, _level(panel, 67) - top, action)
    _lines(canvas, state, name, timed(state, time, _STATES[state] + " · "), detail, len(row) > 5)


def _lines(canvas: "Canvas", state: int, name: str, status: "Any", detail: str, code: bool) -> None:
    panel = canvas.panel
    side = min(panel.width, panel.height)
    font = panel.huge if side >= 8 * panel.huge.size else panel.strong
    canvas.mark((panel.width - font.size) // 2, _level(panel, 26) - font.size, state, font)
    _centred(canvas, 40, name, (panel.huge, panel.title, panel.strong), TEXT)
    _centred(
        canvas, 51, status, (panel.strong, panel.label)[side < 13 * panel.strong.size :], state
    )
    if side >= 12 * panel.body.height:
        _centred(canvas, 62 if status else 53, detail, (panel.mono if code else panel.body,), MUTED)


def _keys_top(panel: "Panel") -> int:
    return min(_level(panel, 72), panel.height - panel.finger)


def _foot(
    canvas: "Canvas",
    words: "Any",
    color: int,
    page: "Any",
    link: "str | None",
    battery: "int | None",
) -> None:
    panel = canvas.panel
    font, icon, middle, top = panel.small, panel.strong, panel.width // 2, _keys_top(panel)
    if min(panel.width, panel.height) >= 12 * panel.body.height:
        _centred(canvas, 73, words, (font,), color)
    y, height = _level(panel, 77), _level(panel, 87) - _level(panel, 77)
    x, room = _span(panel, y, height)
    if page:
        canvas.target(middle, top, panel.width - middle, panel.height - top, "next")
        label = f"{page[0] + 1}/{page[1]}"
        width = font.width(label)
        if width + icon.size > room - 2 * icon.size:
            width = 0
        split = x + min(room // 2, room - width - icon.size - panel.gap)
        _feedback(canvas, split, y, x + room - split, height, "next")
        left = (split + x + room - width - icon.size) // 2
        canvas.text(left, font.centred(y, height), width, label, font, MUTED)
        canvas.mark(left + width + 1, y + (height - icon.size) // 2, DOWN, icon)
        room = split - x
    canvas.target(0, top, middle if page else panel.width, panel.height - top, "menu")
    _feedback(canvas, x, y, room, height, "menu")
    canvas.mark(x + (room - icon.size) // 2, y + (height - icon.size) // 2, MENU, icon, MUTED)
    y, reach = _level(panel, 21), panel.huge.size // 2 + panel.pad
    if _span(panel, y - font.size // 2, font.size)[1] >= 2 * reach + 4 * font.size:
        power(canvas, middle - reach, y, link, None)
        power(canvas, middle + reach + font.size * 3 // 2, y, None, battery)


def _feedback(canvas: "Canvas", x: int, y: int, width: int, height: int, action: str) -> None:
    panel = canvas.panel
    if action == canvas.local.focus:
        canvas.outline(x, y, width, height, TEXT, BACKGROUND, panel.radius, 1)
    elif action == canvas.local.pressed:
        canvas.box(x, y, width, height, PRESSED, panel.radius)
