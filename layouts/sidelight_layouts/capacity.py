"""What a board tells the relay, so that it is sent only what it can show.

The relay runs these same layouts on the panel described, so each shape's own `capacity` function
and every text measurement give there what they would give here.
"""

from sidelight_layouts.panel import Panel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LAYOUT = 1  # rises when a shape or a font comes to hold less than before


def capacity(panel: Panel) -> "dict[str, Any]":
    facts = [panel.width, panel.height, panel.dpi, panel.kind, panel.round, panel.touch]
    return {"layout": LAYOUT, "panel": facts}
