"""A request's content as pages. Unlike other screens, it drops, cuts and tidies nothing."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sidelight.frontends.board.screens.sheet import WIDEST_TEXT
from sidelight_layouts.font import Font
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.request import (
    CODE,
    HEADING,
    MINUS,
    NOTE,
    PLUS,
    Plan,
    face,
    option_height,
)

DIFF = "diff"  # a style that each line's first character settles
MOST_PAGES = 99
_GOES_ON = "…"  # starts a row of code that is not a new line
_PAGE_BYTES = 2500
_PAGE_GLYPHS = 64  # that the board must be sent; it has no room for many more
_MOST_ROWS = 24
_NAMES = {"\t": "› ", "\r": "‹CR›", "\x1b": "‹ESC›", " ": "‹space›"}


class Passage(NamedTuple):
    style: str
    text: str


class Option(NamedTuple):
    number: int
    label: str
    note: str


class Tile(NamedTuple):
    """An option, as far as it fits a page."""

    number: int
    lines: list[str]


Row = str | Tile


def visible(line: str, is_code: bool = False) -> str:
    """With an escape for whatever would not show, or would pass for something else."""
    return str(_hidden(is_code).sub(lambda found: _escape(found[0]), line))


@lru_cache(maxsize=8)
def paged(panel: Panel, parts: tuple[Passage | Option, ...], in_card: bool) -> list[list[Row]]:
    """At most one more than MOST_PAGES, which says that there was too much."""
    plan = Plan(panel)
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
    foreign = {each for each in text if ord(each) >= font.baked}
    return len(text.encode()) > _PAGE_BYTES or len(foreign) > _PAGE_GLYPHS


def _rows(
    panel: Panel, plan: Plan, parts: Iterable[Passage | Option], height: int
) -> Iterator[Row]:
    room = min(plan.width - 2 * plan.inset, WIDEST_TEXT)
    for part in parts:
        if isinstance(part, Passage):
            yield from _lines(panel, room, *part)
            continue
        narrow = room - panel.label.size - plan.inset
        lines = list(_lines(panel, narrow, HEADING, part.label))
        lines += _lines(panel, narrow, NOTE, part.note) if part.note else ()
        most = max(1, min(6, (height - plan.rim) // plan.pitch))
        yield Tile(part.number, lines[:most])
        yield from lines[most:]


def _lines(panel: Panel, room: int, style: str, text: str) -> Iterator[str]:
    for line in text.split("\n"):
        own, sign = style, ""
        if style == DIFF and line.startswith("@ "):
            own, line = HEADING, line[2:]
        elif style == DIFF:
            sign = line[:1] if line[:1] in (PLUS, MINUS, " ") else ""
            own, line = sign.strip() or CODE, line[len(sign) :]
        is_code = style in (CODE, DIFF)
        for row in _wrapped(sign + visible(line, is_code), face(panel, own), room, is_code):
            yield own + row


def _wrapped(line: str, font: Font, room: int, is_code: bool) -> Iterator[str]:
    """Code breaks before a space, so that "a b" and "ab" never look the same."""
    start, lead = 0, ""
    while True:
        end = start + max(1, font.fit(line[start : start + room], room - font.width(lead)))
        if end >= len(line):
            yield lead + line[start:]
            return
        space = line.rfind(" ", start + 1 + (end - start) // 3, end + 1)
        if space > 0:
            end = max(start + 1, start + len(line[start:space].rstrip(" ")))
        yield lead + line[start:end]
        start, lead = (end, _GOES_ON) if is_code else (end + (space > 0), "")


def _escape(character: str) -> str:
    return _NAMES.get(character) or f"‹U+{ord(character):04X}›"


@cache
def _hidden(is_code: bool) -> Any:
    import regex  # slow to import

    unseen = r"(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\p{Inherited}\u2800‹›]"
    # Code also shows a space that ends a line, and what looks like ASCII but is not.
    twin = r"[\p{Greek}\p{Cyrillic}]"
    in_code = rf"| \Z|^{_GOES_ON}|[‘’“”–—−]|(?<=[A-Za-z]){twin}|{twin}(?=[A-Za-z])"
    return regex.compile(unseen + in_code * is_code)
