"""A workflow's phases, with a cell for each agent."""

from bisect import bisect_right
from typing import Any

from msgspec.structs import replace

from sidelight.content import words
from sidelight.fleet.model import Phase, Session, Workflow
from sidelight.frontends.board.screens.page import Context, Page, Route
from sidelight.frontends.board.screens.sheet import Sheet, Ticking, fitted
from sidelight.frontends.board.screens.subject import (
    LIVE,
    TELLING,
    find_session,
    no_session,
    state_of,
)
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.cells import across, height_of

Piece = tuple[int, range]  # a phase, and those of its agents that are on one card

_STATES = {
    "running": "working", "completed": "done", "failed": "failed",
    "stopped": "stopped", "stalled": "unknown", "abandoned": "stopped",
}  # fmt: skip
_LEAST_PITCH = 5
_MOST_CELLS = 400  # on a page
_MOST_CARDS = 12


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    session = find_session(sheet, lambda each: bool(each.workflows))
    if session is None:
        return no_session(sheet)
    newest = max(session.workflows.values(), key=lambda each: each.started, default=None)
    workflow = session.workflows.get(route.item) if route.item else newest
    if workflow is None:
        return sheet.notice("No workflow", "This session has none to show.")
    sheet.route = replace(sheet.route, item=workflow.id)
    if not workflow.phases:
        return sheet.notice(f"Workflow {workflow.state}", "It has told of no agents.")
    pitch, pages = _arrange(sheet.panel, [len(phase.agents) for phase in workflow.phases])
    reached = _reached(workflow) if workflow.ended is None else 0
    starts = [page[0][0] + (page[0][1].start > 0) / 2 for page in pages]
    shown = pages[sheet.turn_to(len(pages), natural=bisect_right(starts, max(0, reached - 1)) - 1)]
    cards = [_card(sheet, session, workflow, pitch, *piece) for piece in shown]
    status = progress(session, workflow)
    if workflow.ended is not None:
        timed: Ticking = words.join(status, words.duration(workflow.ended - workflow.started))
    else:
        running = workflow_state(session, workflow) == "working"
        timed = sheet.since(workflow.started, f"{status} · ") if running else status
    view = {"shape": "cells", "pitch": pitch, "phases": cards}
    return sheet.finish(
        view, workflow_name(workflow, ctx), timed, status, change_key=(status, cards)
    )


def workflow_name(workflow: Workflow, ctx: Context) -> str:
    return ctx.private(workflow.name) or "Workflow"


def phase_name(workflow: Workflow, index: int, ctx: Context) -> str:
    return ctx.private(workflow.phases[index].title) or f"Phase {index + 1}"


def workflow_state(session: Session, workflow: Workflow) -> str:
    return state_of(session, _STATES[workflow.state])


def cell_states(session: Session, workflow: Workflow, phase: Phase) -> list[str]:
    """An agent cannot outlive its workflow, though nothing may have told of its end."""
    over = workflow.state not in ("running", "stalled")
    return [
        "stopped" if over and cell.state in LIVE else state_of(session, cell.state)
        for cell in phase.agents
    ]


def progress(session: Session, workflow: Workflow) -> str:
    if workflow_state(session, workflow) != "working":
        return "no news" if workflow.state == "running" else workflow.state
    reached, known = _reached(workflow), len(workflow.phases)
    if not reached:
        return "starting"
    # A client may tell of a phase only once it begins, so the last one known need not be the last.
    return f"phase {reached} of {known}" if reached < known else f"phase {reached}"


def _reached(workflow: Workflow) -> int:
    """The number, from 1, of the last phase that has begun."""
    begun = [any(cell.state != "idle" for cell in phase.agents) for phase in workflow.phases]
    return max((number for number, has in enumerate(begun, 1) if has), default=0)


def _arrange(panel: Panel, sizes: list[int]) -> tuple[int, list[list[Piece]]]:
    """The largest cells that take no more pages than the smallest would."""
    pitches = range(panel.strong.size + panel.pad // 2, _LEAST_PITCH - 1, -1)
    return min(((each, _pages(panel, sizes, each)) for each in pitches), key=lambda it: len(it[1]))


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


def _card(
    sheet: Sheet, session: Session, workflow: Workflow, pitch: int, index: int, piece: range
) -> list[Any]:
    panel, phase = sheet.panel, workflow.phases[index]
    width, states = panel.area[2], cell_states(session, workflow, phase)
    route = Route("agents", session.key, item=workflow.id, filter=str(index))
    action = sheet.link(f"p{index}-{piece.start}", route) if states else None
    state = min(states, key=TELLING.index, default="idle")
    count = f"{states.count('done')}/{len(states)}" if states else ""
    failed = states.count("failed") + states.count("refused")
    if failed and width > 15 * panel.body.size:
        count = words.join(f"{failed} failed", count)
    # Beside a short row of cells go the names of those that the phase's own mark stands for.
    room, note = width - len(piece) * pitch - 3 * panel.pad, ""
    if room > 8 * panel.body.size and pitch >= panel.body.height and state != "done":
        labels = [phase.agents[each].label for each in piece if states[each] == state]
        note = fitted(sheet.ctx.private(", ".join(labels)), panel.body, room)
    title = fitted(phase_name(workflow, index, sheet.ctx), panel.label, width // 2)
    cells = "".join(str(words.state_index(states[each])) for each in piece)
    return [action, words.state_index(state), title, count, cells, note]
