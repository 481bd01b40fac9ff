"""A request's content as pages. Nothing is dropped, and no row can be taken for another."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from sidelight.content.blocks import FIELD, SIGNS
from sidelight.content.parts import Block
from sidelight.content.plan import BULLET
from sidelight.frontends.board.screens.sheet import WIDEST_TEXT
from sidelight.frontends.marks import LINE_STYLES
from sidelight_layouts.font import Font
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.request import CODE, NOTE, Plan, font_for, option_height

MOST_PAGES = 99
_GOES_ON = "…"  # starts a row that continues the one above, character for character
_LINE_END = "¶"  # an empty line of code, or a line break in prose
_PAGE_BYTES = 2500
_PAGE_GLYPHS = 64  # that the board must be sent; it has no room for many more
_MOST_ROWS = 24
_ITEM = re.compile(rf" *({BULLET}|\d+[.)] )")


class Option(NamedTuple):
    number: int
    label: str
    note: str


class OptionRows(NamedTuple):
    """An option, as far as it fits a page."""

    number: int
    lines: list[str]


Row = str | OptionRows


@lru_cache(maxsize=8)
def paged(
    panel: Panel, parts: tuple[Block | Option, ...], in_card: bool = True, dense: bool = False
) -> list[list[Row]]:
    """At most one more than MOST_PAGES, which says that there was too much."""
    plan = Plan(panel, dense)
    height = min(plan.room if in_card else plan.bottom - plan.top, _MOST_ROWS * plan.pitch)
    pages: list[list[Row]] = [[]]
    used, text = 0, ""
    for row in _rows(panel, plan, parts, height):
        lines = [row] if isinstance(row, str) else row.lines
        tall = plan.pitch if isinstance(row, str) else option_height(panel, plan, len(lines))
        if pages[-1] and (used + tall > height or _is_heavy(text + "".join(lines), panel.mono)):
            if len(pages) > MOST_PAGES:
                break
            pages.append([])
            used, text = 0, ""
        pages[-1].append(row)
        used, text = used + tall, text + "".join(lines)
    return pages


def _is_heavy(text: str, font: Font) -> bool:
    foreign = {character for character in text if ord(character) >= font.baked}
    return len(text.encode()) > _PAGE_BYTES or len(foreign) > _PAGE_GLYPHS


def _rows(panel: Panel, plan: Plan, parts: Iterable[Block | Option], height: int) -> Iterator[Row]:
    room = min(plan.width - 2 * plan.inset, WIDEST_TEXT)
    for part in parts:
        if isinstance(part, Block):
            yield from _lines(panel, room, part)
            continue
        narrow = room - panel.label.size - plan.inset
        lines = list(_lines(panel, narrow, Block("heading", part.label)))
        lines += _lines(panel, narrow, Block("note", part.note)) if part.note else ()
        most = max(1, min(6, (height - plan.rim) // plan.pitch))
        yield OptionRows(part.number, lines[:most])
        yield from lines[most:]


def _lines(panel: Panel, room: int, block: Block) -> Iterator[str]:
    if block.style == "field" and "I" in block.text:  # the bold fonts draw it exactly like "l"
        block = Block("code", FIELD + block.text)
    style, sign = LINE_STYLES[block.style], SIGNS.get(block.style, "")
    font, lines = font_for(panel, style), block.text.split("\n")
    is_prose = block.style in ("prose", "note", "heading")
    # A row that ended in spaces would hide how many.
    long_gap = re.compile(f" {{{max(3, room // font.width(' ') // 2)},}}")
    for number, line in enumerate(lines, 1):
        if not line and (style == CODE or block.style == "field"):
            yield NOTE + sign + _LINE_END
            continue
        line = sign + long_gap.sub(lambda gap: f"‹space×{len(gap[0])}›", line)
        line += _LINE_END * (is_prose and number < len(lines))
        yield from (style + row for row in _wrapped(line, font, room, is_prose))


def _wrapped(line: str, font: Font, room: int, is_prose: bool) -> Iterator[str]:
    """Only prose may break at a single space unmarked, so "a b" and "ab" never look the same."""
    item = _ITEM.match(line) if is_prose else None
    hang = " " * (min(font.width(item[0]), room // 3) // font.width(" ")) if item else ""
    start, lead = 0, ""
    while True:
        end = start + max(1, font.fit(line[start : start + room], room - font.width(lead)))
        if end >= len(line):
            yield lead + line[start:]
            return
        space = line.rfind(" ", start + 1 + (end - start) // 3, end + 1)
        if space > 0 and (kept := line[start:space].rstrip(" ")):
            end = start + len(kept)
        yield lead + line[start:end]
        at_one_space = is_prose and line[end] == " " != line[end + 1 : end + 2]
        start, lead = (end + 1, hang) if at_one_space else (end, _GOES_ON)
