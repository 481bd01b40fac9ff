"""The footer, and the legend of marks and keys."""

from collections.abc import Sequence
from itertools import zip_longest

from sidelight.content.states import LOOKS
from sidelight.frontends.terminal.watch.drawing import (
    BLANK,
    Line,
    Row,
    Span,
    mark,
    muted,
    room_in,
    width_of,
)

Hint = tuple[str, str]  # a key, and what it does

_ALWAYS = [("?", "legend"), ("q", "quit")]
_TWO_COLUMNS = 96
_STATES = {
    "needs_you": "A request waits on you",
    "working": "A turn is running",
    "done": "Time in colour until read",
    "failed": "An error or a usage limit",
    "refused": "The model declined",
    "idle": "New, interrupted or long done",
    "unknown": "No news, or it cannot be read",
    "ended": "Its client has exited",
}
_KEYS = {
    "↑ ↓ j k": "Move",
    "pgup pgdn": "A page at a time",
    "home end": "First; or last, and follow",
    "enter →": "Go deeper",
    "esc ←": "Go back, or clear the search",
    "0-9": "Pick an agent by its number",
    "n": "Next session that needs you",
    "g": "Go to its terminal",
    "d": "Dismiss it, or put it back",
    "m": "Mute it, or unmute it",
    "f": "Filter the sessions",
    "/": "Search the chosen list",
    "a": "Follow new subagents",
    "c": "Copy a step or refusal's facts",
    "o": "Open the transcript in a pager",
    "t": "Dark or light",
    "q": "Quit",
}


def footer(hints: Sequence[Hint], width: int, height: int, is_typing: bool) -> list[Line]:
    """The last hints give way, since the legend has them all."""
    waiting, lines = list(hints), []
    for ending in [*[[]] * (height - 1), [] if is_typing else _ALWAYS]:
        taken: list[Hint] = []
        while waiting and _columns([*taken, waiting[0], *ending]) <= room_in(width):
            taken.append(waiting.pop(0))
        lines.append(Line(_spans(taken), _spans(ending), "card"))
    return lines


def legend(width: int) -> list[Row]:
    states = [
        (mark(state), Span(f"{LOOKS[state].label:<11}", state), muted(f"{text:<34}"))
        for state, text in _STATES.items()
    ]
    keys = [(Span(f"{key:<13}", bold=True), muted(text)) for key, text in _KEYS.items()]
    if width < _TWO_COLUMNS:
        lines = [*(Line(spans) for spans in keys), BLANK, *(Line(spans) for spans in states)]
    else:
        pairs = zip_longest(states, keys, fillvalue=(Span(" " * 47),))
        lines = [Line((*state, *key)) for state, key in pairs]
    return [Row("", lines)]


def _columns(hints: Sequence[Hint]) -> int:
    return width_of(_spans(hints))


def _spans(hints: Sequence[Hint]) -> tuple[Span, ...]:
    spans = [
        span
        for key, text in hints
        for span in (Span("  "), Span(key, bold=True), muted(f" {text}"))
    ]
    return tuple(spans[1:])
