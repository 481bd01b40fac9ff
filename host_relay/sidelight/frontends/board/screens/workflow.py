"""A workflow's phases, with a cell for each agent."""

from bisect import bisect_right
from typing import Any

from msgspec.structs import replace

from sidelight.content import words
from sidelight.content.workflow import PhaseRow, workflow_phases
from sidelight.frontends.board.screens.page import Page
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight.frontends.marks import state_index
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.cells import across, height_of

Piece = tuple[int, range]  # a phase, and those of its agents that are on one card

_LEAST_PITCH = 5
_MOST_CELLS = 400  # on a page
_MOST_CARDS = 12


def build(sheet: Sheet) -> Page:
    workflow = workflow_phases(sheet.ctx, sheet.session("workflow"), sheet.route.item)
    sheet.route = replace(sheet.route, item=workflow.id)
    phases, status = workflow.phases, workflow.status
    pitch, pages = _arrange(sheet.panel, [len(phase.cells) for phase in phases])
    starts = [page[0][0] + (page[0][1].start > 0) / 2 for page in pages]
    shown = pages[sheet.turn_to(len(pages), natural=bisect_right(starts, workflow.current) - 1)]
    cards = [_card(sheet, pitch, phases[index], index, cells) for index, cells in shown]
    view = {"shape": "cells", "pitch": pitch, "phases": cards}
    summaries = workflow.timed_status, status
    return sheet.finish(view, workflow.title, *summaries, change_key=(status, cards))


def _arrange(panel: Panel, sizes: list[int]) -> tuple[int, list[list[Piece]]]:
    """The largest cells that take no more pages than the smallest would."""
    pitches = range(panel.strong.size + panel.pad // 2, _LEAST_PITCH - 1, -1)
    return min(((size, _pages(panel, sizes, size)) for size in pitches), key=lambda it: len(it[1]))


def _pages(panel: Panel, sizes: list[int], pitch: int) -> list[list[Piece]]:
    height, row = panel.area[3], across(panel, pitch)
    most = row
    while most < _MOST_CELLS and height_of(panel, most + row, pitch) <= height:
        most += row
    most = min(most, _MOST_CELLS)
    pages: list[list[Piece]] = []
    used = cells = 0
    for phase, size in enumerate(sizes):
        for start in range(0, size or 1, most):
            piece = range(start, min(size, start + most))
            needed = height_of(panel, len(piece), pitch)
            used, cells = used + needed, cells + len(piece)
            if not pages or used > height or cells > _MOST_CELLS or len(pages[-1]) == _MOST_CARDS:
                pages.append([])
                used, cells = needed, len(piece)
            pages[-1].append((phase, piece))
    return pages


def _card(sheet: Sheet, pitch: int, phase: PhaseRow, index: int, piece: range) -> list[Any]:
    panel, cells = sheet.panel, phase.cells[piece.start : piece.stop]
    width = panel.area[2]
    action = sheet.follow(f"p{index}-{piece.start}", phase.link)
    count = words.join(phase.failed if width > 15 * panel.body.size else "", phase.done)
    # Beside a short row of cells go the names of those that the phase's own mark stands for.
    room, note = width - len(cells) * pitch - 3 * panel.pad, ""
    if room > 8 * panel.body.size and pitch >= panel.body.height and phase.state != "done":
        labels = [cell.label for cell in cells if cell.state == phase.state and cell.label]
        note = fitted(", ".join(labels), panel.body, room)
    title = fitted(phase.title, panel.label, width // 2)
    marks = "".join(str(state_index(cell.state)) for cell in cells)
    return [action, state_index(phase.state), title, count, marks, note]
