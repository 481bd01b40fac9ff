"""A display's panel on the relay, to measure text and shapes exactly as its board will."""

from functools import lru_cache
from typing import Any

from sidelight_layouts.panel import Panel


def panel_of(capacity: dict[str, Any]) -> Panel:
    return _panel(*capacity["panel"][:6])


@lru_cache(maxsize=32)
def _panel(width: int, height: int, dpi: int, kind: str, round: bool, touch: bool) -> Panel:
    return Panel(width, height, dpi, kind, round, touch)
