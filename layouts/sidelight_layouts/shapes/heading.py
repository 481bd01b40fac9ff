"""The header of a screen behind the deck. A round panel has room for its note only at the foot."""

from sidelight_layouts.canvas import CENTRE
from sidelight_layouts.frame import header
from sidelight_layouts.theme import MUTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_layouts.canvas import Canvas


def heading(canvas: "Canvas", view: "dict[str, Any]") -> None:
    header(canvas, view)
    if canvas.panel.round:
        canvas.part(_note, view.get("info"))


def _note(canvas: "Canvas", info: "Any") -> None:
    panel = canvas.panel
    y = panel.area[1] + panel.area[3] + panel.gap
    x, room = panel.span(y, panel.small.height)
    canvas.text(x, y, room, info, panel.small, MUTED, CENTRE)
