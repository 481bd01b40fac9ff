"""Lines for a terminal. All text passes through `span`, so none of it can act as a code."""

import os
from collections.abc import Iterable
from typing import NamedTuple

import click

from sidelight.content.states import LOOKS
from sidelight.content.text import clean, columns, cut

_LOOKS_LIKE = {
    "running": "working",
    "pending": "working",
    "completed": "done",
    "ok": "done",
    "connected": "done",
    "offline": "failed",
    "denied": "stopped",
    "stalled": "unknown",
}


class Span(NamedTuple):
    text: str
    style: str = ""  # a colour, "bold" or "dim"
    indent: str = ""  # ours, so it keeps its spaces


Line = list[Span]


def span(text: str | None, style: str = "", indent: str = "  ") -> Span:
    return Span(clean(text or ""), style, indent)


def colour_of(state: str) -> str:
    return _look(state)[1]


def mark(state: str, indent: str = "") -> Span:
    return Span(*_look(state), indent)


def render(line: Line, width: int | None = None) -> str:
    """With colour codes, which `click.echo` drops where they would not work."""
    parts = []
    for text, style, indent in line:
        if not text:
            continue
        if width is not None:
            fitted = cut(text, width - len(indent))
            if not fitted:
                break
            width = width - len(indent) - columns(text) if fitted == text else 0
            text = fitted
        parts += [click.style(indent, dim=True) if indent.strip() else indent, _styled(text, style)]
    return "".join(parts)


def echo(lines: Iterable[Line], width: int | None = None) -> None:
    text = "\n".join(render(line, width) for line in lines)
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)


def _look(state: str) -> tuple[str, str]:
    look = LOOKS.get(_LOOKS_LIKE.get(state, state), LOOKS["ended"])
    return look.character, look.terminal


def _styled(text: str, style: str) -> str:
    if style in ("bold", "dim"):
        return click.style(text, bold=style == "bold" or None, dim=style == "dim" or None)
    return click.style(text, fg=style) if style else text
