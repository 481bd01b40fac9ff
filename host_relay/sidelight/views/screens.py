"""The screens by name."""

from importlib import import_module

from sidelight.views.page import Context, Page, Route

SCREENS = (
    "deck", "menu", "flow", "agents", "workflow", "agent", "call",
    "timeline", "usage", "today", "request",
)  # fmt: skip


def build(route: Route, ctx: Context) -> Page:
    page: Page = import_module(f"{__package__}.{route.screen}").build(route, ctx)
    return page
