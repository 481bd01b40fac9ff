"""A display with no board: real views and layouts, tapped by action and read as text."""

from msgspec.structs import replace

from sidelight.frontends.board.screens import build
from sidelight.frontends.board.screens.page import Route
from sidelight_layouts.capacity import capacity
from sidelight_sim.scenes import scene_context
from tests.support.drawing import GLASSES, laid_out, panel_named

CYD, PAPER = panel_named("cyd"), panel_named("paper")
PANELS = [panel_named(name, turned) for turned in (False, True) for name in GLASSES]


def context(scene, panel=CYD, **changes):
    return replace(scene_context(scene, capacity(panel), panel.one_bit), **changes)


def strings_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [text for each in value for text in strings_in(each)]
    return [value] if isinstance(value, str) else []


class Glass:
    def __init__(self, ctx, screen, project=None, panel=CYD, **route):
        self.ctx, self.panel = ctx, panel
        self.session = next((s for s in ctx.sessions.values() if s.project == project), None)
        self.go(Route(screen, self.session and self.session.key, **route))

    def go(self, route):
        self.page = build(route, self.ctx)
        return self

    def refresh(self, **changes):
        self.ctx = replace(self.ctx, **changes)
        return self.go(self.page.route)

    def tap(self, where):
        """An action that is on the glass, or a point."""
        (action,) = [
            action
            for x, y, width, height, action in laid_out(self.view, self.panel)[1]
            if action == where
            or (
                isinstance(where, tuple)
                and 0 <= where[0] - x < width
                and 0 <= where[1] - y < height
            )
        ]
        return self.go(self.page.links[action])

    @property
    def view(self):
        return self.page.view

    @property
    def text(self):
        return " | ".join(strings_in(self.view))

    def pages(self):
        """The view of every page, from the first."""
        index, count = self.view.get("page", (0, 1))[:2]
        views = [self.view] + [self.go(self.page.links["next"]).view for _ in range(count - 1)]
        return views[count - index :] + views[: count - index]
