"""The screens of a board, by name. Each fits what `content` says to one panel."""

from importlib import import_module

from sidelight.content.parts import Missing
from sidelight.frontends.board.screens.page import Context, Page, Route
from sidelight.frontends.board.screens.sheet import Sheet

SCREENS = (
    "deck", "menu", "flow", "agents", "workflow", "agent", "call",
    "timeline", "usage", "today", "request", "actions",
)  # fmt: skip


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    try:
        page: Page = import_module(f"{__package__}.{route.screen}").build(sheet)
    except Missing as missing:
        return sheet.notice(missing.empty)
    return page
