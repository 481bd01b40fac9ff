"""The two arrangements that screens share: a list of keys, and a text to read."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from sidelight.acts import Part, SessionAction
from sidelight.content.actions import GO
from sidelight.content.parts import Block
from sidelight.frontends.streamdeck.faces import button, strip_style
from sidelight.frontends.streamdeck.pages import MOST_PAGES, Area, page_faces, paged
from sidelight.frontends.streamdeck.screens.screen import (
    Command,
    Context,
    Key,
    Place,
    Route,
    Screen,
)
from sidelight_layouts.font import BACK, DOWN, NEXT, UP

FEWEST_KEYS = 3  # for any screen but the first: Back, and two more


def back_key(ctx: Context, route: Route) -> Key:
    return Key(button(ctx.style, "Back", BACK), route)


def go_key(ctx: Context, session: str, note: str = "") -> Key:
    return Key(button(ctx.style, GO, NEXT, note), SessionAction("go", session))


def hold_key(ctx: Context, verb: str, command: Command) -> Key:
    return Key(button(ctx.style, f"Hold to {verb}", "done", fill="done"), hold=command)


def more_key(ctx: Context, route: Route, pages: int) -> Key:
    face = button(ctx.style, "More", DOWN, f"{route.page + 1} of {pages}")
    return Key(face, replace(route, page=(route.page + 1) % pages))


def listing(ctx: Context, route: Route, back: Route, items: Sequence[Key]) -> Screen:
    """Back is the first key, and More the last if there are too many."""
    places = ctx.keys
    size = max(1, len(places) - 1 - (len(items) >= len(places)))
    pages = max(1, -(-len(items) // size))
    route = replace(route, page=min(route.page, pages - 1))
    shown = [back_key(ctx, back), *items[route.page * size :][:size]]
    screen = Screen(route, dict(zip(places, shown, strict=False)))
    if pages > 1 and places:
        screen.keys[places[-1]] = more_key(ctx, route, pages)
    return screen


class Pager:
    """A page of text on the strip or the upper keys, with buttons on the keys that are left."""

    def __init__(self, ctx: Context, route: Route, blocks: Sequence[Block]) -> None:
        self._ctx = ctx
        self._area, self._text_places, self.buttons = _divide(ctx)
        self.pages = paged(self._area, tuple(blocks)) if self._text_places else ()
        self.route = replace(route, page=max(0, min(route.page, len(self.pages) - 1)))

    @property
    def obstacle(self) -> str:
        """Why the whole cannot be shown here."""
        return "no room" if not self.pages else "too long" if len(self.pages) > MOST_PAGES else ""

    def part(self, subject: str) -> Part:
        return Part(subject, self.route.page, len(self.pages), str(hash(self.pages)))

    def leading_to(self, last: Key, subject: str | None = None) -> Key:
        """More, until this is the last page and the gate has seen all of `subject`."""
        count = len(self.pages)
        if self.route.page >= count - 1 and (subject is None or self._ctx.has_seen(subject)):
            return last
        return more_key(self._ctx, self.route, count) if count > 1 else Key(self._ctx.style.face())

    def screen(
        self, back: Key, ends: Sequence[Key], spare: Sequence[Key] = (), *parts: Part
    ) -> Screen:
        """`ends` go on the last keys, and as many of `spare` as fit on those after Back."""
        route, count = self.route, len(self.pages)
        before = replace(route, page=max(0, route.page - 1))
        after = replace(route, page=min(count - 1, route.page + 1))
        onward = replace(route, page=(route.page + 1) % max(1, count))
        screen = Screen(route, parts=parts, text=self._text_places)
        faces = page_faces(self._area, self.pages[route.page]) if count else []
        for place, face in zip(self._text_places, faces, strict=True):
            screen.keys[place] = Key(face, onward, left=before, right=after)
        if route.page:
            spare = [*spare, Key(button(self._ctx.style, "Previous", UP), before)]
        screen.keys |= zip(self.buttons, [back, *spare], strict=False)
        screen.keys |= zip(self.buttons[:0:-1], ends[::-1], strict=False)
        return screen


def _divide(ctx: Context) -> tuple[Area, list[Place], list[Place]]:
    """The area for text with its places, and the keys for buttons."""
    keys = list(ctx.keys)
    if len(ctx.dials) > 1:
        return Area(strip_style(), len(ctx.dials), 1), list(ctx.dials), keys
    lowest = [place for place in keys if place.row == keys[-1].row]
    count = FEWEST_KEYS if lowest == keys else max(FEWEST_KEYS, len(lowest))
    rows = [list(row) for _, row in groupby(keys[:-count], lambda place: place.row)]
    across = max(map(len, rows), default=0)
    rows = [row for row in rows if len(row) == across]
    return Area(ctx.style, across, len(rows)), [it for row in rows for it in row], keys[-count:]
