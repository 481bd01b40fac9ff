"""Lines of coloured text, fitted to a width. No text is ever parsed for markup or links."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from sidelight.content.parts import Elapsed, Link, Phrase, Timed, text_at
from sidelight.content.states import LOOKS
from sidelight.content.text import columns, cut
from sidelight.frontends.terminal.watch.theme import colours

_CONTROL_CODES = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)])
_BETWEEN = 2  # columns between a line's two sides


class Span(NamedTuple):
    text: Timed | Phrase
    colour: str = "text"  # as in `theme.colours`
    bold: bool = False
    fill: str = ""
    columns: int = 0  # flush right in at least this many


class Line(NamedTuple):
    left: tuple[Span, ...] = ()  # cut at its end
    right: tuple[Span, ...] = ()  # the first give way, to leave the left half of the line
    fill: str = "background"


class Row(NamedTuple):
    """Lines that the cursor stops on together."""

    key: str
    lines: Sequence[Line]
    link: Link | None = None
    gap: bool = False  # an empty line follows
    copy: str = ""


class Ink(NamedTuple):
    dark: bool = True
    stale: bool = False


BLANK = Line()
SPACE = Span(" ")


def mark(state: str | None, colour: str = "") -> Span:
    if state is None:
        return Span("  ")
    return Span(f"{LOOKS[state].character} ", colour or state, bold=True)


def muted(text: Timed | Phrase) -> Span:
    return Span(text, "muted")


def bar(percent: int, tint: str | None, length: int = 8) -> tuple[Span, ...]:
    full = max(percent > 0, percent * length // 100)
    return Span("━" * full, tint or "text"), Span("─" * (length - full), "track")


def padded(text: str, width: int) -> str:
    short = cut(text, width)
    return short + " " * (width - columns(short))


def message(title: str, hint: str = "") -> list[Row]:
    """In place of an empty list."""
    lines = (
        Line((mark(None), span), fill="card") for span in (Span(title, bold=True), muted(hint))
    )
    padding = Line(fill="card")
    return [Row("", [padding, *lines, padding])]


def paint(
    line: Line, width: int, ink: Ink, now: float, edges: tuple[Span, Span] = (SPACE, SPACE)
) -> Strip:
    """`edges` are its first and last columns, for a cursor and a scroll bar."""
    left, right = (
        tuple(
            span._replace(text=text_at(span.text, now)) if isinstance(span.text, Elapsed) else span
            for span in side
        )
        for side in (line.left, line.right)
    )
    return _paint(Line(left, right, line.fill), width, ink, edges)


def room_in(width: int) -> int:
    """What is left for text, inside the edges and a column of padding on each side."""
    return max(1, width - 4)


@lru_cache(maxsize=1024)
def _paint(line: Line, width: int, ink: Ink, edges: tuple[Span, Span]) -> Strip:
    room, right = room_in(width), line.right
    needed = min(width_of(line.left), room // 2) + _BETWEEN
    while right and width_of(right) > room - needed:
        right = right[1:]
    left = _fitted(line.left, room - width_of(right) - _BETWEEN * bool(width_of(right)))
    middle = Span(" " * (room - width_of(left) - width_of(right)))
    first, last = (_segment(edge, "background", ink) for edge in edges)
    inside = (_segment(span, line.fill, ink) for span in (SPACE, *left, middle, *right, SPACE))
    return Strip([first, *inside, last]).adjust_cell_length(width)


def _fitted(spans: Sequence[Span], room: int) -> list[Span]:
    fitted: list[Span] = []
    for span in spans:
        if (size := columns(text := _text(span))) > room:
            if isinstance(span.text, Phrase):
                return [*fitted, span._replace(text=span.text.fitted(room))]
            if columns(text.rstrip()) <= room:  # only its padding is lost
                return [*fitted, span._replace(text=text.rstrip())]
            indent = min(room, len(text) - len(text.lstrip()))
            return [*fitted, span._replace(text=" " * indent + cut(text, room - indent))]
        fitted.append(span)
        room -= size
    return fitted


def width_of(spans: Sequence[Span]) -> int:
    return sum(columns(_text(span)) for span in spans)


def _text(span: Span) -> str:
    text = span.text.text if isinstance(span.text, Phrase) else str(span.text)
    return (text if text.isprintable() else text.translate(_CONTROL_CODES)).rjust(span.columns)


def _segment(span: Span, fill: str, ink: Ink) -> Segment:
    fill = span.fill or fill
    colour = "on_alert" if fill == "alert" else span.colour
    return Segment(_text(span), _style(colour, fill, span.bold, ink))


@cache
def _style(colour: str, fill: str, bold: bool, ink: Ink) -> Style:
    named = colours(*ink)
    return Style(color=named[colour], bgcolor=named[fill], bold=bold)
