"""One step in full: a call's input and result, a prompt or reply, or why an agent stopped."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from sidelight.content.blocks import SIGNS
from sidelight.content.parts import Block
from sidelight.content.steps import full_step
from sidelight.content.text import cut_path, wrap
from sidelight.fleet.model import MAIN
from sidelight.frontends.board.screens.page import Page
from sidelight.frontends.board.screens.sheet import WIDEST_TEXT, Sheet, drawable, fitted
from sidelight.frontends.marks import LINE_STYLES
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.text import HEADING, TROUBLE, font_for, text_area

_PAGE_BYTES = 5000


def build(sheet: Sheet) -> Page:
    step = full_step(sheet.ctx, sheet.session("step"), sheet.route.agent or MAIN, sheet.route.item)
    sheet.route = replace(sheet.route, agent=step.agent, item=step.id)
    pages = _pages(sheet.panel, tuple(step.blocks))
    view = {"shape": "text", "text": pages[sheet.turn_to(len(pages))]}
    return sheet.finish(view, step.title, step.status, change_key=(step.id, step.status))


@lru_cache(maxsize=8)
def _pages(panel: Panel, blocks: tuple[Block, ...]) -> list[list[str]]:
    _, room, _, size = text_area(panel)
    pages: list[list[str]] = [[]]
    used = 0
    for line in (row for block in blocks for row in _rows(panel, min(room, WIDEST_TEXT), block)):
        page, length = pages[-1], len(line.encode()) + line.count('"') + line.count("\\") + 3
        orphan = line[0] in (HEADING, TROUBLE) and len(page) == size - 1 > 1
        if len(page) == size or orphan or used + length > _PAGE_BYTES:
            pages.append([])
            used = 0
        pages[-1].append(line)
        used += length
    return pages


def _rows(panel: Panel, room: int, block: Block) -> Iterator[str]:
    style, sign = LINE_STYLES[block.style], SIGNS.get(block.style, "")
    font = font_for(panel, style)
    for line in drawable(block.text).split("\n"):
        if block.style == "field":
            yield style + fitted(line, font, room, cut_path)
            continue
        # A row of a diff that goes on from the one above keeps its colour but not its sign.
        for index, row in enumerate(wrap(line, room - font.width(sign), font.width)):
            yield style + ((" " * len(sign) if index else sign) + row).rstrip()
