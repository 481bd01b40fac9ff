"""The footer, and the legend of marks and keys."""

from collections.abc import Sequence

from sidelight.content.states import LOOKS
from sidelight.frontends.terminal.watch.drawing import BLANK, Line, Row, Span, mark, muted, room_in

Hint = tuple[str, str]  # a key, and what it does

_ALWAYS = [("?", "legend"), ("q", "quit")]
_STATES = {
    "needs_you": "A request waits on you",
    "working": "A turn is running",
    "done": "Its time is in colour until you read it",
    "failed": "An error or a usage limit",
    "refused": "The model declined",
    "idle": "New, interrupted, or done long ago",
    "unknown": "No news, or it cannot be read",
    "ended": "Its client has exited",
}
_KEYS = {
    "↑ ↓ j k": "Move; also PgUp, PgDn, Home and End",
    "enter →": "Go deeper",
    "esc ←": "Go back, or clear the search",
    "0-9": "Pick an agent by its number",
    "n": "Next session that needs you",
    "g": "Go to its terminal",
    "d": "Dismiss it, or put it back",
    "m": "Mute it, or unmute it",
    "f": "Filter the sessions",
    "/": "Search sessions, agents or steps",
    "a": "Follow new subagents",
    "c": "Copy a step, or a refusal's facts",
    "o": "Open the transcript in a pager",
    "t": "Dark or light",
    "q": "Quit",
}


def footer(hints: Sequence[Hint], width: int) -> Line:
    """The last hints give way, since the legend has them all."""
    hints = list(hints)
    while hints and sum(len(key + text) + 3 for key, text in hints + _ALWAYS) > room_in(width):
        hints.pop()
    return Line(_spans(hints), _spans(_ALWAYS))


def legend() -> list[Row]:
    states = [
        Line((mark(state), Span(f"{LOOKS[state].label:<11}", state), muted(text)))
        for state, text in _STATES.items()
    ]
    keys = [Line((Span(f"{key:<13}", bold=True), muted(text))) for key, text in _KEYS.items()]
    return [Row("", [*states, BLANK, *keys])]


def _spans(hints: Sequence[Hint]) -> tuple[Span, ...]:
    spans = [
        span
        for key, text in hints
        for span in (Span("  "), Span(key, bold=True), muted(f" {text}"))
    ]
    return tuple(spans[1:])
