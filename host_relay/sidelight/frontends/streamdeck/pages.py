"""Text that a decision rests on, laid across keys or the strip as if they were one screen.

Nothing is dropped. The gaps between keys would hide spaces, so code shows each as a dot.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from sidelight.content.blocks import SIGNS
from sidelight.content.parts import Block, BlockStyle
from sidelight.frontends.streamdeck.faces import Box, Face, Op, Style, Text

MOST_PAGES = 99
_GOES_ON = "…"  # starts a row that continues the one above, character for character
_LINE_END = "¶"  # an empty line
_PROSE = ("prose", "note", "heading", "trouble")
_COLORS: dict[BlockStyle, str] = {
    "heading": "needs_you", "field": "working", "note": "muted", "trouble": "failed",
}  # fmt: skip


class Row(NamedTuple):
    style: BlockStyle
    pieces: tuple[str, ...]  # one for each key across


Page = tuple[Row, ...]


class Area(NamedTuple):
    """`across` keys side by side, in `down` rows."""

    style: Style
    across: int
    down: int

    @property
    def has_gaps(self) -> bool:
        return self.style.width == self.style.height

    @property
    def cell(self) -> int:
        return self.style.mono.width("m")

    @property
    def lines(self) -> int:
        """On one key."""
        return (self.style.height - 4) // self.style.mono.height

    def spans(self) -> list[tuple[int, int]]:
        """For each key of a row, where its text starts and how many cells it has."""
        width, cell = self.style.width, self.cell
        if self.has_gaps:
            cells = (width - 6) // cell
            return [((width - cells * cell) // 2, cells)] * self.across
        # The strip needs a margin only at its ends.
        last = self.across - 1
        return [(cell * (n == 0), width // cell - (n == 0) - (n == last)) for n in range(last + 1)]


@lru_cache(maxsize=8)
def paged(area: Area, blocks: tuple[Block, ...]) -> tuple[Page, ...]:
    """At most one more than MOST_PAGES, which says that there was too much."""
    size = area.lines * area.down
    every_row = (row for block in blocks for row in _rows(area, block))
    rows = tuple(islice(every_row, size * (MOST_PAGES + 1)))
    return tuple(rows[start : start + size] for start in range(0, len(rows), size))


def page_faces(area: Area, page: Page) -> list[Face]:
    """Row by row."""
    style, font, spans = area.style, area.style.mono, area.spans()
    keys: list[list[Op]] = [[] for _ in range(area.across * area.down)]
    top = (style.height - area.lines * font.height) // 2
    for number, row in enumerate(page):
        down, line = divmod(number, area.lines)
        y, color = top + line * font.height, _COLORS.get(row.style, "text")
        for across, ((x, _), piece) in enumerate(zip(spans, row.pieces, strict=True)):
            ops = keys[down * area.across + across]
            if row.style in ("added", "removed"):
                ops.append(Box(0, y, style.width, font.height, row.style))
            if piece:
                ops.append(Text(x, y, piece, font, color, row.style not in _PROSE))
    return [style.face(ops=ops) for ops in keys]


def _rows(area: Area, block: Block) -> Iterator[Row]:
    room = sum(cells for _, cells in area.spans())
    for line in block.text.split("\n"):
        line, start, lead = SIGNS.get(block.style, "") + (line or _LINE_END), 0, ""
        while start < len(line):
            text = lead + line[start : start + 2 * room]
            pieces = _pieces(area, text)
            end = sum(map(len, pieces))
            if end < len(text) and (space := text.rfind(" ", end // 2, end)) > 0:
                pieces = _pieces(area, text[: space + 1])
                end = sum(map(len, pieces))
            yield Row(block.style, pieces)
            start += end - len(lead)
            lead = "" if block.style in _PROSE and text[end - 1] == " " else _GOES_ON


def _pieces(area: Area, text: str) -> tuple[str, ...]:
    """Its start, over one row of keys. A word that one key can hold is not split between two."""
    font, pieces = area.style.mono, []
    for _, cells in area.spans():
        end = font.fit(text[:cells], cells * area.cell)
        word = text.rfind(" ", 0, end) + 1
        rest_of_word = text[end:].partition(" ")[0]
        moves = end - word + len(rest_of_word) <= cells or end - word < 3
        if area.has_gaps and word and rest_of_word and moves:
            end = word
        pieces.append(text[:end])
        text = text[end:]
    return tuple(pieces)
