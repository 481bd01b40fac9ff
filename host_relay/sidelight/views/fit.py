"""A display's panel on the relay."""

from typing import Any

from sidelight.views.page import Context
from sidelight_layouts.panel import Panel


def panel_of(capacity: dict[str, Any]) -> Panel:
    return Context(now=0, capacity=capacity, sessions={}).panel
