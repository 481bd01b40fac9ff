"""A key for each session, and the limits and cost beside them."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec.structs import replace

from sidelight.acts import SessionAction
from sidelight.content import deck, words
from sidelight.content.deck import SessionRow
from sidelight.content.names import Name, fit_names, session_names
from sidelight.content.order import by_urgency
from sidelight.content.parts import Block
from sidelight.content.states import session_state
from sidelight.content.usage import LimitGauge, fullest_limits, limit_gauges, today_cost
from sidelight.frontends.streamdeck import faces
from sidelight.frontends.streamdeck.faces import Face, Style, button
from sidelight.frontends.streamdeck.screens.frames import (
    FEWEST_KEYS,
    Pager,
    back_key,
    hold_key,
    listing,
    more_key,
)
from sidelight.frontends.streamdeck.screens.screen import (
    Context,
    Enrol,
    Key,
    Route,
    Screen,
    in_front,
)
from sidelight_layouts.font import DOWN

_USAGE = Route("usage")


def sessions(ctx: Context, route: Route) -> Screen:
    snapshot, places, screen = ctx.snapshot, list(ctx.keys), Screen(route)
    if len(places) > FEWEST_KEYS and not ctx.dials:
        screen.keys[places.pop()] = Key(_usage_face(ctx), _USAGE)
    listed = by_urgency(deck.filtered(snapshot, None))
    pager = places.pop() if len(listed) > len(places) > 1 else None
    size = max(1, len(places))
    rows = {row.key: row for row in deck.deck_page(snapshot, None, 0, size)}
    screen.seats = seats = seated(ctx.seats, [it.key for it in listed], rows, size, ctx.at_rest)
    pages = max(1, -(-len(seats) // size))
    screen.route = route = replace(route, page=min(route.page, pages - 1))
    shown = {
        place: key for place, key in zip(places, seats[route.page * size :], strict=False) if key
    }
    if not rows.keys() >= {*shown.values()}:
        rows = {row.key: row for row in deck.deck_page(snapshot, None, 0, len(listed))}
    names = list(session_names(snapshot).values())
    for place, key in shown.items():
        row = rows[key]
        opens = Route("session", key) if len(ctx.keys) >= FEWEST_KEYS else None
        go = SessionAction("go", key) if row.reachable else opens
        screen.keys[place] = Key(session_face(ctx, row, names), go, opens)
    if pager:
        elsewhere = [it for it in listed if it.key not in shown.values()]
        waiting = sum(session_state(session) == "needs_you" for session in elsewhere)
        screen.keys[pager] = more = more_key(ctx, route, pages)
        if waiting:
            face = button(ctx.style, words.tally(waiting, "needs_you"), DOWN, fill="alert")
            screen.keys[pager] = more._replace(face=face)
    if not listed:
        empty = deck.why_empty(snapshot)
        told = button(ctx.style, empty.title, "idle"), button(ctx.style, empty.hint)
        screen.keys |= zip(places, map(Key, told), strict=False)
    if len(ctx.keys) >= FEWEST_KEYS:  # an agent that waits on us then waits for the user
        asked = (it.id for key in shown.values() for it in snapshot.sessions[key].requests)
        screen.parts = tuple(in_front(ctx.offers[id].subject) for id in asked if id in ctx.offers)
    return with_strip(ctx, screen, pages)


def seated(
    before: Sequence[str | None], listed: list[str], first: Iterable[str], size: int, at_rest: bool
) -> list[str | None]:
    """Each session keeps its key, and a new one takes the first that is free.

    The exception is that at rest, those that belong on the `first` page swap their way there.
    """
    first, known = list(first), set(listed)
    seats = [key if key in known else None for key in before]
    if len(listed) <= size:  # there is no key for More, so none can stay on another page
        seats = seats[:size]
    taken = set(seats)
    seats += [None] * (size + len(listed))
    for key in dict.fromkeys((*first, *listed)):
        if key not in taken:
            seats[seats.index(None)] = key
    if at_rest:
        for key in first:
            if (place := seats.index(key)) >= size:
                others = (n for n in reversed(range(size)) if seats[n] not in first)
                other = min(others, key=lambda n: seats[n] is not None)
                seats[place], seats[other] = seats[other], key
        seats[size:] = filter(None, seats[size:])
    while seats and seats[-1] is None:
        seats.pop()
    return seats


def session_face(ctx: Context, row: SessionRow, names: Sequence[Name]) -> Face:
    style, name = ctx.style, row.name
    body, room = style.body, style.room
    titles = fit_names([replace(name, tag="")], names, room, style.strong.width)
    if name.tag:  # on a line of its own, so it is fitted as a project would be
        tags = [replace(it, project=it.tag, tag="") for it in names if it.project == name.project]
        titles += fit_names([replace(name, project=name.tag, tag="")], tags, room, body.width)
    count = faces.card_lines(style) - bool(name.tag)
    doing = faces.lines_of(row.doing.fitted(room * count, body.width), body, room, count)
    seconds = ctx.snapshot.now - row.time.since
    age = words.age(seconds) if seconds >= 60 else "now"  # seconds would keep the relay drawing
    return faces.card(style, row.state, age, titles, doing, row.recedes)


def with_strip(ctx: Context, screen: Screen, pages: int = 1) -> Screen:
    """The headline, each account's limits and today's cost, as far as there are dials.

    The headline's dial turns the keys' pages, and the others bring in what did not fit.
    """
    if not ctx.dials:
        return screen
    style, route, dials = faces.strip_style(), screen.route, list(ctx.dials)
    tap = _USAGE if len(ctx.keys) >= FEWEST_KEYS else None
    warning, tiles = deck.warning(ctx.snapshot), [_account(style, it) for it in _accounts(ctx)]
    tiles.append(_today(ctx, style))
    if len(dials) > 2:
        left, right = (replace(route, page=(route.page + step) % pages) for step in (-1, 1))
        turns = (left, right) if pages > 1 else (None, None)
        screen.keys[dials.pop(0)] = Key(_headline(ctx, style, warning), tap, None, *turns)
    elif warning:
        tiles.insert(0, _headline(ctx, style, warning))
    if len(tiles) > len(dials):
        left, right = (replace(route, scroll=(route.scroll + it) % len(tiles)) for it in (-1, 1))
        tiles = [tiles[(route.scroll + n) % len(tiles)] for n in range(len(dials))]
        screen.keys |= zip(dials, (Key(it, tap, None, left, right) for it in tiles), strict=True)
    else:
        tiles[-1:-1] = [style.face()] * (len(dials) - len(tiles))
        screen.keys |= zip(dials, (Key(tile, tap) for tile in tiles), strict=True)
    return screen


def usage(ctx: Context, route: Route) -> Screen:
    style, items = ctx.style, [Key(_today(ctx, ctx.style))]
    for limit in limit_gauges(ctx.snapshot):
        face = faces.gauges(style, limit.owner, [limit], limit.runs_out or limit.resets)
        told = words.join(f"{limit.name}: {limit.percent}% used", limit.pace)
        items.append(Key(face, Route("notice", item=told)))
    if warning := deck.warning(ctx.snapshot):
        items.insert(0, Key(button(style, warning, "failed"), Route("notice", item=warning)))
    return with_strip(ctx, listing(ctx, route, Route(), items))


def notice(ctx: Context, route: Route) -> Screen:
    """Something of our own that is too long for a key."""
    pager = Pager(ctx, route, [Block("prose", route.item)])
    if not pager.pages:
        return listing(ctx, route, Route(), [Key(button(ctx.style, route.item))])
    return pager.screen(back_key(ctx, Route()), [pager.leading_to(Key(ctx.style.face()))])


def invitation(ctx: Context, route: Route) -> Screen:
    """The question whether to enrol, shown in place of `route`."""
    question = Key(button(ctx.style, "Answer from here?", "needs_you", fill="alert"))
    decline = Key(button(ctx.style, "No", "failed"), Enrol(False))
    keys = [question, decline, hold_key(ctx, "enrol", Enrol(True))]
    return Screen(route, dict(zip(ctx.keys, keys, strict=False)))


def _usage_face(ctx: Context) -> Face:
    if warning := deck.warning(ctx.snapshot):
        return button(ctx.style, warning, "failed", fill="background")
    if accounts := _accounts(ctx):
        return faces.gauges(ctx.style, accounts[0][0].owner, accounts[0], today_cost(ctx.snapshot))
    return _today(ctx, ctx.style)


def _accounts(ctx: Context) -> list[list[LimitGauge]]:
    """The one nearest to a limit first."""
    limits = fullest_limits(ctx.snapshot)
    owners = list(dict.fromkeys(limit.owner for limit in limits))
    limits.sort(key=lambda limit: owners.index(limit.owner))
    return [list(group) for _, group in groupby(limits, lambda limit: limit.owner)]


def _account(style: Style, limits: list[LimitGauge]) -> Face:
    fullest = max(limits, key=lambda limit: limit.percent)
    return faces.gauges(style, fullest.owner, limits, fullest.runs_out or fullest.resets)


def _today(ctx: Context, style: Style) -> Face:
    week = ctx.snapshot.week
    return faces.figure(style, "Today", words.money(week.today if week else None))


def _headline(ctx: Context, style: Style, warning: str) -> Face:
    if warning:
        return button(style, warning, "failed", fill="background")
    headline = deck.headline(ctx.snapshot)
    rest = words.join(*headline.rest[:2])
    return button(style, headline.text, headline.state, rest, "background")
