"""What a board tells the relay, so that it is sent only what it can show.

The relay runs these same layouts on the panel described, so each shape's own `capacity` function
and every text measurement give there what they would give here.
"""

from sidelight_layouts.panel import Panel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LAYOUT = 1  # rises when a shape or a font comes to hold less than before
_LEAST_MENU_WIDTH = 200


def capacity(panel: Panel, has_select: bool = False) -> "dict[str, Any]":
    """`features` are what the first release lacks. docs/reference/protocol.md describes them."""
    facts = [panel.width, panel.height, panel.dpi, panel.kind, panel.round, panel.touch]
    features = ["dim_rows", "note_tint", "dense_request"]
    if panel.touch or has_select:
        features.append("long_press")
    if not panel.round and panel.width >= _LEAST_MENU_WIDTH:
        features.append("menu_key")
    return {"layout": LAYOUT, "panel": facts, "features": features}
