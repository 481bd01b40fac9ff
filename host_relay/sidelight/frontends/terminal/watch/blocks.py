"""Prose, code and diffs as wrapped lines."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from sidelight.content import words
from sidelight.content.blocks import SIGNS
from sidelight.content.parts import Block
from sidelight.content.text import ELLIPSIS, columns, wrap
from sidelight.frontends.terminal.watch.drawing import Line, Span, muted

_COLOURS = {"note": "muted", "trouble": "failed", "field": "working", "context": "muted"}
_SIGN_COLOURS = {"added": "done", "removed": "failed"}
_EXACT = ("code", "field", *SIGNS)  # where it matters whether a line ends or only wraps


def as_text(blocks: Iterable[Block]) -> str:
    return "\n".join(
        SIGNS.get(block.style, "") + line for block in blocks for line in block.text.split("\n")
    )


@lru_cache(maxsize=2048)
def block_lines(
    blocks: tuple[Block, ...], room: int, most: int | None = None, colour: str = "text"
) -> list[Line]:
    """They start two columns in, after a diff's sign or the mark of a wrapped line."""
    lines: list[Line] = []
    texts = [(block, text) for block in blocks for text in block.text.split("\n")]
    for index, (block, text) in enumerate(texts):
        for line in _wrapped(block, text, max(2, room - 2), colour):
            if len(lines) == most:
                rest = words.count(len(texts) - index, "more line")
                return [*lines, Line((muted(f"  {ELLIPSIS} {rest}"),), fill=lines[-1].fill)]
            lines.append(line)
    return lines


def _wrapped(block: Block, text: str, room: int, colour: str) -> Iterator[Line]:
    style = block.style
    is_exact = style in _EXACT
    fill = style if style in _SIGN_COLOURS else "card" if is_exact else "background"
    lead = Span(f"{SIGNS.get(style, ' ')} ", _SIGN_COLOURS.get(style, "muted"))
    for part in [text] if columns(text) <= room else wrap(text, room):
        body = Span(part, _COLOURS.get(style, colour), style in ("heading", "trouble"))
        yield Line((lead, body), fill=fill)
        lead = muted(f"{ELLIPSIS} " if is_exact else "  ")
