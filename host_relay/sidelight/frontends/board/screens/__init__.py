"""The screens of a board, by name. Each fits what `content` says to one panel."""

from importlib import import_module

from sidelight.frontends.board.screens.page import Context, Page, Route

SCREENS = (
    "deck", "menu", "flow", "agents", "workflow", "agent", "call",
    "timeline", "usage", "today", "request",
)  # fmt: skip


def build(route: Route, ctx: Context) -> Page:
    page: Page = import_module(f"{__package__}.{route.screen}").build(route, ctx)
    return page
