"""The headline, and the list of sessions."""

from collections.abc import Iterator

from sidelight.content import words
from sidelight.content.deck import Deck, SessionRow
from sidelight.content.names import fit_names
from sidelight.content.text import clean, columns
from sidelight.frontends.terminal.watch.drawing import (
    SPACE,
    Line,
    Row,
    Span,
    bar,
    mark,
    message,
    muted,
    padded,
    room_in,
    width_of,
)

_TIME_COLUMNS = 9


def header(deck: Deck, width: int) -> list[Line]:
    lead = deck.headline
    colour = "text" if lead.state == "idle" else lead.state
    first, rest = (mark(lead.state), Span(lead.text, colour, True)), list(lead.rest)
    while rest and width_of(first) + 3 + columns(words.join(*rest)) > room_in(width):
        rest.pop()
    left = (*first, muted(f"   {words.join(*rest)}".rstrip()))
    today = (Span(f"  {deck.today}", bold=True), muted(" today")) if deck.today else ()
    gauges: list[Span] = []
    spare = room_in(width) - width_of(left) - 2
    names_owner = len({limit.owner for limit in deck.limits}) > 1
    for limit in deck.limits:
        label = f"{limit.name if names_owner else limit.window} {limit.percent}% "
        note = f" {limit.runs_out or limit.resets}".rstrip() if limit.tint else ""
        gauge = (
            Span(f"  {label}", limit.tint or "muted"),
            *bar(limit.percent, limit.tint),
            Span(note, limit.tint or "muted"),
        )
        # One that is nearly used matters more than the day's cost.
        room = spare - width_of(gauges) - (0 if limit.tint else width_of(today))
        gauges += gauge if width_of(gauge) <= room else gauge[:1] * (width_of(gauge[:1]) <= room)
    right = (*gauges, *today) if width_of((*gauges, *today)) <= spare else tuple(gauges)
    warning = [Line((Span(f"! {deck.warning}", "needs_you"),))] if deck.warning else []
    return [Line(left, right), *warning]


def sessions_heading(deck: Deck, search: str) -> Line:
    current = next(option for option in deck.filters if option.id == deck.filter)
    title = f"{current.label} sessions" if current.id != "problems" else current.label
    count = f"{len(deck.rows)} of {current.count}" if search else str(current.count)
    return Line((Span(title, "muted", True), *searching(search)), (muted(count),))


def searching(search: str) -> tuple[Span, ...]:
    return (Span(f"  /{clean(search)}", "working"),) if search else ()


def session_rows(deck: Deck, width: int, height: int) -> list[Row]:
    """Cards if they all fit, and otherwise a line each."""
    if not deck.rows:
        empty = deck.empty
        if empty is None:
            return message("No session matches", "Escape clears the search")
        return message(empty.title, "f shows the rest" if deck.filter else empty.hint)
    names, room = [row.name for row in deck.rows], room_in(width)
    if 3 * len(deck.rows) - 1 > height:
        share = min(max(columns(name.text) for name in names), room * 2 // 5)
        texts = fit_names(names, names, share)
        return [
            Row(row.key, [_line(row, padded(text, share))], row.link)
            for row, text in zip(deck.rows, texts, strict=True)
        ]
    texts = fit_names(names, names, room - _TIME_COLUMNS - 4)
    return [
        Row(row.key, list(_card(row, text)), row.link, gap=True)
        for row, text in zip(deck.rows, texts, strict=True)
    ]


def _card(row: SessionRow, name: str) -> Iterator[Line]:
    flags = [row.client, "muted" * row.muted]
    note = "".join(f"  {flag}" for flag in flags if flag)
    yield Line((*_name(row, name), muted(note)), (_time(row),), _fill(row))
    yield Line((Span("  "), muted(row.doing)), (muted(row.cost),), _fill(row))


def _line(row: SessionRow, name: str) -> Line:
    doing = (muted("muted · "),) * row.muted + (muted(row.doing),)
    return Line((*_name(row, name), SPACE, SPACE, *doing), (_time(row),), _fill(row))


def _name(row: SessionRow, name: str) -> tuple[Span, ...]:
    if row.recedes:
        return mark(row.state, "muted"), muted(name)
    return mark(row.state), Span(name, bold=True)


def _time(row: SessionRow) -> Span:
    return Span(row.time, row.state, True) if row.unread else muted(row.time)


def _fill(row: SessionRow) -> str:
    return "alert" if row.state == "needs_you" else "card"
