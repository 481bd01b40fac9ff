"""What the screens behind the deck have in common: a header, pages, and text cut to size."""

import re
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from sidelight.acts import Act, SessionAction
from sidelight.content import words
from sidelight.content.names import Name, fit_names, session_names
from sidelight.content.order import is_listed
from sidelight.content.parts import Elapsed, Empty, Link, ScreenName, Timed
from sidelight.content.showcase import best_session
from sidelight.content.text import Cut, cut, one_line
from sidelight.frontends.board.screens.page import Context, Page, Route, View, route_to
from sidelight_layouts.canvas import GLYPHS, Canvas
from sidelight_layouts.font import Font, encode
from sidelight_layouts.frame import heading
from sidelight_layouts.local import AGE, Local, text_at

Ticking = str | list[Any]  # see sidelight_layouts.local.text_at

WIDEST_TEXT = 800  # pixels; with the next, it keeps a view within a message on any panel
_LONGEST_TEXT = 110
_MODIFIER = re.compile(
    "[\\u0300-\\u036f\\u200c\\u200d\\u20e3\\ufe00-\\ufe0f\\U0001f3fb-\\U0001f3ff]"
)


class Sheet:
    """Builds one page: it collects links, turns pages and fits the header."""

    def __init__(self, route: Route, ctx: Context) -> None:
        self.route, self.ctx = route, ctx
        self.panel = ctx.panel
        self.title_room = self.panel.width * 3 // 5
        self.links: dict[str, Route | Act | SessionAction] = {}
        self.menu: str | None = None  # the action of a key in the header
        self._pager: list[int] | None = None

    @cached_property
    def names(self) -> dict[str, Name]:
        return session_names(self.ctx)

    def session(self, screen: ScreenName) -> str:
        """The key of the session that was asked for, or else of one picked for good."""
        key = self.route.session or best_session(self.ctx, screen)
        self.route = replace(self.route, session=key)
        return key

    def session_name(self, key: str) -> str:
        """As on the deck, fitted to the header."""
        return self.fit_names([self.names[key]], self.panel.strong, self.title_room)[0]

    def fit_names(self, names: list[Name], font: Font, room: int) -> list[str]:
        sessions, now = self.ctx.sessions, self.ctx.now
        listed = [name for key, name in self.names.items() if is_listed(sessions[key], now)]
        texts = fit_names(names, listed + names, room, lambda text: font.width(drawable(text)))
        return list(map(drawable, texts))

    def link(self, action: str, route: Route | Act | SessionAction) -> str:
        """Give the action that now leads there, which differs if this one is taken."""
        while action in self.links:
            action += "'"
        self.links[action] = route
        return action

    def follow(self, action: str, link: Link | None, deeper: bool = False) -> str | None:
        return self.link(action, replace(route_to(link), deeper=deeper)) if link else None

    def turn_to(self, count: int, natural: int = 0, first: int = 0, backwards: bool = False) -> int:
        """Of `count` pages, the index of the one asked for. Routes number them from `first`.

        A header with room for one key turns them `backwards` if that is set.
        """
        count = max(1, count)
        asked = natural if self.route.page is None else self.route.page - first
        index = max(0, min(asked, count - 1))

        def numbered(page: int) -> Route:
            return replace(self.route, page=None if page == natural else first + page)

        if count > 1:
            self._pager = [index, count, 1] if backwards else [index, count]
            self.link("next", numbered((index + 1) % count))
            self.link("prev", numbered((index - 1) % count))
        # While the natural page is not asked for by number, the route stays as the pages grow.
        self.route = numbered(index)
        return index

    def ticking(self, timed: Timed) -> Ticking:
        """E-paper gets a clock time, and any other board a text that it ticks itself."""
        if not isinstance(timed, Elapsed):
            return drawable(timed)
        before, after = drawable(timed.before), drawable(timed.after)
        if self.ctx.epaper:
            return f"{before}{'at' if timed.ago else 'since'} {self.ctx.when(timed.since)}{after}"
        ticking = [self.ctx.stamp(timed.since), AGE, before, " ago" * timed.ago + after]
        return self.read(ticking) if self.ctx.frozen else ticking

    def read(self, text: Ticking) -> str:
        """As the board would word it now."""
        return text_at(text, self.ctx.stamp(self.ctx.now))

    def finish(self, view: View, title: str, *summaries: Timed, change_key: object = None) -> Page:
        """The header takes the first of `summaries` that it has room for."""
        infos = list(map(self.ticking, summaries))
        head: View = {"title": fitted(title, self.panel.strong, self.title_room)}
        if self.menu:
            head["menu"] = self.menu
        if self._pager:
            head["page"] = self._pager
        if self.ctx.epaper:
            # The picture outlasts what it shows, so its time comes before all else.
            stamp = f"as of {self.ctx.when(self.ctx.now)}"
            infos = [*(words.join(self.read(info), stamp) for info in infos), stamp]
        if info := next((info for info in infos if self._has_room(head, self.read(info))), ""):
            head["info"] = info
        return self.page(view | head, change_key)

    def notice(self, empty: Empty) -> Page:
        title, lines = empty.title, filter(None, [empty.hint])
        view = {"shape": "notice", "state": None, "title": title, "lines": list(lines), "back": 1}
        self.route = replace(self.route, page=None)
        return self.page(view, title)

    def page(self, view: View, change_key: object) -> Page:
        requests = [it.id for session in self.ctx.sessions.values() for it in session.requests]
        return Page(
            view=view, route=self.route, links=self.links, urgent=requests, change_key=change_key
        )

    def _has_room(self, head: View, info: str) -> bool:
        canvas = Canvas(self.panel)
        canvas.lay_out(heading, head | {"info": info}, Local())
        texts = [op[-1] for op in canvas.draw_ops() if op[4] == GLYPHS]
        return encode(info) in texts


def drawable(text: str) -> str:
    """A board gives each character a cell, so those that only modify another must go."""
    return _MODIFIER.sub("", text)


def fitted(text: str, font: Font, room: int, shorten: Cut = cut) -> str:
    """An agent's text, safe to draw and no wider than `room`."""
    room = min(room, WIDEST_TEXT)
    text = drawable(one_line(text))
    if font.width(text) > room or shorten is not cut:
        text = shorten(text, room, font.width)
    return shorten(text, _LONGEST_TEXT, len) if len(text) > _LONGEST_TEXT else text
