"""What the screens behind the deck have in common: a header, pages, and text cut to size."""

from typing import Any

from msgspec.structs import replace

from sidelight.acts import Answer
from sidelight.content import words
from sidelight.content.text import Cut, clean, cut, drawable
from sidelight.frontends.board.screens.page import Context, Page, Route, View
from sidelight_layouts.canvas import WORDS, Canvas
from sidelight_layouts.font import Font, encode
from sidelight_layouts.local import AGE, Local, worded
from sidelight_layouts.shapes.heading import heading

Ticking = str | list[Any]  # see sidelight_layouts.local.worded

WIDEST_TEXT = 800  # pixels; with the next, it keeps a view within a message on any panel
_LONGEST_TEXT = 110
_LONGEST_READ = 600  # characters of a text that are looked at for one line


class Sheet:
    """One page in the making."""

    def __init__(self, route: Route, ctx: Context) -> None:
        self.route, self.ctx = route, ctx
        self.panel = ctx.panel
        self.title_room = self.panel.width * 3 // 5
        self._links: dict[str, Route | Answer] = {}
        self._page: list[int] | None = None

    def link(self, action: str, route: Route) -> str:
        """Give the action that now leads there, which differs if this one is taken."""
        while action in self._links:
            action += "'"
        self._links[action] = route
        return action

    def turn_to(self, count: int, natural: int = 0, first: int = 0, backwards: bool = False) -> int:
        """Of `count` pages, the index of the one asked for. Routes number them from `first`.

        A header with room for one key turns them `backwards` if that is set.
        """
        count = max(1, count)
        asked = natural if self.route.page is None else self.route.page - first
        index = max(0, min(asked, count - 1))

        def route_to(page: int) -> Route:
            return replace(self.route, page=None if page == natural else first + page)

        if count > 1:
            self._page = [index, count, 1] if backwards else [index, count]
            self.link("next", route_to((index + 1) % count))
            self.link("prev", route_to((index - 1) % count))
        # While the natural page is not asked for by number, the route stays as the pages grow.
        self.route = route_to(index)
        return index

    def since(self, moment: float, before: str = "", after: str = "") -> Ticking:
        """How long something has gone on, between two texts."""
        if self.ctx.epaper:
            return f"{before}since {self.ctx.when(moment)}{after}"
        ticking = [self.ctx.stamp(moment), AGE, before, after]
        return self.read(ticking) if self.ctx.frozen else ticking

    def ago(self, moment: float, before: str = "") -> Ticking:
        if self.ctx.epaper:
            return f"{before}at {self.ctx.when(moment)}"
        return self.since(moment, before, " ago")

    def read(self, text: Ticking) -> str:
        """As the board would word it now."""
        return worded(text, self.ctx.stamp(self.ctx.now))

    def finish(self, view: View, title: str, *infos: Ticking, change_key: object = None) -> Page:
        """The header takes the first of `infos` that it has room for."""
        head: View = {"title": fitted(title, self.panel.strong, self.title_room)}
        if self._page:
            head["page"] = self._page
        if self.ctx.epaper:
            # The picture outlasts what it shows, so its time comes before all else.
            stamp = f"as of {self.ctx.when(self.ctx.now)}"
            infos = (*(words.join(self.read(info), stamp) for info in infos), stamp)
        if info := next((each for each in infos if self._has_room(head, self.read(each))), ""):
            head["info"] = info
        return self._with(view | head, change_key)

    def notice(self, title: str, *lines: str) -> Page:
        view = {"shape": "notice", "state": None, "title": title, "lines": list(lines), "back": 1}
        self.route = replace(self.route, page=None)
        return self._with(view, title)

    def _with(self, view: View, change_key: object) -> Page:
        asks = [ask.id for one in self.ctx.sessions.values() for ask in one.requests]
        return Page(
            view=view, route=self.route, links=self._links, urgent=asks, change_key=change_key
        )

    def _has_room(self, head: View, info: str) -> bool:
        canvas = Canvas(self.panel)
        canvas.lay_out(heading, head | {"info": info}, Local())
        texts = [stroke[-1] for stroke in canvas.strokes() if stroke[4] == WORDS]
        return encode(info) in texts


def one_line(text: str) -> str:
    return drawable(clean(text[:_LONGEST_READ]))


def fitted(text: str, font: Font, room: int, shorten: Cut = cut) -> str:
    """An agent's text, safe to draw and no wider than `room`."""
    room = min(room, WIDEST_TEXT)
    text = one_line(text)
    if font.width(text) > room or shorten is not cut:
        text = shorten(text, room, font.width)
    return shorten(text, _LONGEST_TEXT, len) if len(text) > _LONGEST_TEXT else text
