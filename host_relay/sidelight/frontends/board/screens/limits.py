"""Which usage limits are worth showing, and how urgently."""

from sidelight.fleet.model import Limit
from sidelight.frontends.board.screens.page import Context
from sidelight_layouts.theme import FAILED, NEEDS_YOU, TEXT

_NEARLY_USED = 85  # percent


def current_limits(ctx: Context) -> list[Limit]:
    """A reading from before its window reset says nothing of the present."""
    return [each for each in ctx.limits if each.resets_at is None or each.resets_at > ctx.now]


def limit_color(limit: Limit) -> int:
    used = limit.used_percent
    return FAILED if used >= 100 else NEEDS_YOU if used >= _NEARLY_USED else TEXT
