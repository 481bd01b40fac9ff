"""The reading panel: an agent's steps, one step, a workflow, a phase or a request."""

from collections.abc import Iterator

from sidelight.content import words
from sidelight.content.actions import GO
from sidelight.content.agents import AgentTree
from sidelight.content.parts import Block, Elapsed, Empty, Timed
from sidelight.content.request import OBSTACLES, FullRequest
from sidelight.content.screens import AnyScreen
from sidelight.content.states import LOOKS
from sidelight.content.steps import AgentSteps, FullStep, StepRow
from sidelight.content.workflow import PhaseRow, WorkflowPhases
from sidelight.frontends.terminal.watch.agents import flat_rows, matches
from sidelight.frontends.terminal.watch.blocks import as_text, block_lines
from sidelight.frontends.terminal.watch.drawing import (
    BLANK,
    Line,
    Row,
    Span,
    mark,
    message,
    muted,
    room_in,
    width_of,
)
from sidelight.frontends.terminal.watch.sessions import searching

# Lines of a step in the list. Enter shows it all.
_TEXT_LINES, _INPUT_LINES, _RESULT_LINES = 40, 12, 3

Drawn = tuple[list[Line], list[Row]]  # a heading, and rows


def detail(screen: AnyScreen, search: str, width: int) -> Drawn:
    room = room_in(width)
    match screen:
        case AgentSteps():
            title = (mark(screen.state), Span(screen.title, bold=True), *searching(search))
            summary = screen.summaries[0 if room >= 60 else -1]
            steps = [step for step in screen.rows if not search or _has(step, search)]
            rows = [_step(step, room) for step in steps]
            nothing = message("No step matches", "Escape clears the search")
            return _heading(title, summary, room), rows or nothing
        case FullStep():
            heading = _heading((Span(screen.title, bold=True),), screen.status, room)
            return heading, [Row("", _in_full(screen.blocks, room), copy=as_text(screen.blocks))]
        case WorkflowPhases():
            named = (mark(screen.state), Span(screen.title, bold=True))
            phases = [_phase(phase, index, room) for index, phase in enumerate(screen.phases)]
            return _heading(named, screen.timed_status, room), phases
        case AgentTree():
            heading = _heading((Span(screen.title, bold=True),), screen.summaries[0], room)
            return heading, flat_rows(screen.rows, width)
        case FullRequest():
            return _request(screen, room)
        case Empty():
            return [], message(screen.title, screen.hint)
    raise ValueError(f"The terminal view has no link to {type(screen).__name__}")


def _heading(title: tuple[Span, ...], note: Timed, room: int) -> list[Line]:
    size = len(note) if isinstance(note, str) else len(note.before) + len(note.after) + 5
    spare = room - width_of(title) - size - 3
    rule = (Span(" " + "─" * spare, "track"),) if spare > 0 else ()
    return [Line((*title, *rule), (muted(note),))]


def _has(step: StepRow, search: str) -> bool:
    return matches(search, step.title, step.target.text, *(block.text for block in step.blocks))


def _step(step: StepRow, room: int) -> Row:
    lines = list(_call(step, room) if step.state else _message(step, room))
    return Row(step.id, lines, step.link, gap=True, copy=as_text(step.blocks))


def _message(step: StepRow, room: int) -> Iterator[Line]:
    if step.kind == "remark":
        yield Line((muted(f"  {step.title}"),))
        return
    colour = "muted" if step.kind == "note" else "text"
    if step.kind != "prompt":
        yield from block_lines(tuple(step.blocks), room, _TEXT_LINES, colour)
        return
    time = muted(step.time)
    lines = block_lines(tuple(step.blocks), room - width_of((time,)) - 2, _TEXT_LINES)
    yield Line((Span("› ", "working", True), *lines[0].left[1:]), (time,), "chosen")
    yield from (line._replace(fill="chosen") for line in lines[1:])


def _call(step: StepRow, room: int) -> Iterator[Line]:
    is_problem = step.kind == "problem"
    title = (
        Span(step.title, step.state or "text", True) if is_problem else Span(step.title, bold=True)
    )
    left = (mark(step.state), title, Span("  "), Span(step.target))
    yield Line(left, (muted(step.time),), "alert" if step.state == "needs_you" else "background")
    if is_problem:
        yield from block_lines(tuple(step.blocks[1:]), room)
        return
    if step.kind == "spawn":  # Enter leads to what it began, which tells the rest
        return
    endings = (at for at, block in enumerate(step.blocks) if block.style in ("heading", "trouble"))
    split = next(endings, len(step.blocks))
    given = step.blocks[:split]
    if given and width_of(left) <= room - 10 and _only_names(given[0], step):
        given = given[1:]
    result = [it for it in step.blocks[split + 1 :] if it.style != "note"]
    yield from block_lines(tuple(given), room, _INPUT_LINES)
    colour = "failed" if step.state == "failed" else "muted"
    for index, line in enumerate(block_lines(tuple(result), room - 2, _RESULT_LINES, colour)):
        yield Line((Span("  " if index else "  └", "track"), *_after(index, line)))


def _only_names(block: Block, step: StepRow) -> bool:
    """Whether it says no more than the line above it, which has the call's target."""
    target = step.target.text
    if step.target.kind == "read" and target and "\n" not in block.text:
        return block.text.endswith(target)
    return block.text == target


def _after(index: int, line: Line) -> tuple[Span, ...]:
    return line.left if index else (Span(" "), *line.left[1:])


def _in_full(blocks: list[Block], room: int) -> list[Line]:
    lines: list[Line] = []
    for block in blocks:
        lines += [BLANK] * (block.style in ("heading", "trouble") and bool(lines))
        lines += block_lines((block,), room)
    return [BLANK, *lines]


def _phase(phase: PhaseRow, index: int, room: int) -> Row:
    counts = (Span(phase.failed, "failed"), muted(f"  {phase.done}"))
    lines = [Line((mark(phase.state), Span(phase.title, bold=True)), counts, "card")]
    cells = [Span(f"{LOOKS[cell.state].character} ", cell.state) for cell in phase.cells]
    across = max(1, room // 2 - 1)
    for start in range(0, len(cells), across):
        lines.append(Line((Span("  "), *cells[start : start + across]), fill="card"))
    return Row(f"phase {index}", lines, phase.link, gap=True)


def _request(request: FullRequest, room: int) -> Drawn:
    waited = Elapsed(request.opened_at, f"{request.place} · " if request.place else "")
    tool = Span(request.tool, "needs_you", True)
    title = (mark("needs_you"), tool, Span(f"  {request.description}".rstrip()))
    place = words.join(request.name.text, request.agent, request.folder)
    heading = [
        *_heading(title, waited, room),
        Line((muted(f"  {place}"),), (muted(request.size),)),
    ]
    if request.obstacle == "offline":
        advice: tuple[Span, ...] = (muted(f"  {OBSTACLES['offline']}"),)
    else:
        button = Span(f" g  {GO} ", bold=True, fill="chosen")
        advice = (Span("  "), button, muted("  to answer"))
    heading.append(Line(advice))
    return heading, [Row("", _in_full(request.blocks, room), copy=as_text(request.blocks))]
