"""One step in full: a call's input and result, a prompt or reply, or why an agent stopped."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache

from msgspec.structs import replace

from sidelight.content import words
from sidelight.content.text import clean_lines, cut_path, drawable, wrap
from sidelight.fleet.model import MAIN, Agent, Call, Message, Problem, Session, Text
from sidelight.frontends.board.screens.doing import trouble
from sidelight.frontends.board.screens.page import Context, Page, Route
from sidelight.frontends.board.screens.sheet import WIDEST_TEXT, Sheet, fitted
from sidelight.frontends.board.screens.subject import find_session, no_session
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes import text as shape
from sidelight_layouts.shapes.text import CODE, HEADING, MINUS, NOTE, PLUS, PROSE, TROUBLE

PROBLEM = "problem"  # as a route's item

Passage = tuple[str, str]  # a style, and text of any number of lines

_DIFF = "diff"  # a style that each line's first character settles
_FILE = "@"
_PAGE_BYTES = 5000
_HIDDEN = [(NOTE, "Hidden by the privacy setting.")]


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    session = find_session(sheet, lambda each: _interest(_newest_call(each.main)))
    if session is None:
        return no_session(sheet)
    agent = session.agents.get(route.agent or MAIN)
    step = _find(agent, route.item) if agent else None
    if agent is None or step is None:
        if route.item is None:
            return sheet.notice("No tool calls yet")
        return sheet.notice("Step gone", "It is no longer kept.")
    if isinstance(step, Problem):
        title, info = "Refused" if step.kind == "refusal" else "Failed", ctx.when(step.at)
        passages = _problem(sheet, step)
    elif isinstance(step, Message):
        title, info = step.role.title(), ctx.when(step.started)
        passages = _HIDDEN if ctx.privacy else _passages(PROSE, step.text)
    else:
        title, info = step.tool, _status(session, step)
        passages = _call(sheet, step, info)
    item = PROBLEM if isinstance(step, Problem) else step.id
    sheet.route = replace(sheet.route, agent=agent.id, item=item)
    pages = _pages(sheet.panel, tuple(passages))
    view = {"shape": "text", "text": pages[sheet.turn_to(len(pages))]}
    return sheet.finish(view, title, info, change_key=(item, info))


def _newest_call(agent: Agent) -> Call | None:
    return next((step for step in reversed(agent.steps) if isinstance(step, Call)), None)


def _interest(call: Call | None) -> int:
    return 0 if call is None else 2 if call.kind == "edit" else 1


def _find(agent: Agent, item: str | None) -> Call | Message | Problem | None:
    if item is None:
        return _newest_call(agent)
    if item == PROBLEM:
        return agent.problem
    return next((step for step in agent.steps if step.id == item), None)


def _status(session: Session, call: Call) -> str:
    if call.outcome == "pending":
        asking = any(ask.call_id == call.id for ask in session.requests)
        return "no news" if session.stale_since else "needs you" if asking else "running"
    took = "" if call.ended is None else words.duration(call.ended - call.started)
    return words.join(call.outcome, took)


def _call(sheet: Sheet, call: Call, status: str) -> list[Passage]:
    style = TROUBLE if call.outcome in ("failed", "denied") else HEADING
    ending = (style, status.capitalize() if call.outcome != "ok" else "Result")
    if sheet.ctx.privacy:
        return [*_HIDDEN, ending] if style == TROUBLE else _HIDDEN
    passages = _passages(_DIFF if call.kind == "edit" else CODE, call.input)
    if call.kind == "edit" and call.target:
        # The target is the same file, without the project's own folder.
        first, _, rest = call.input.text.partition("\n")
        if first.startswith(_FILE) and first.endswith(call.target):
            passages[0] = _DIFF, f"{_FILE} {call.target}\n{rest}"
    if call.outcome == "pending":
        return passages
    return [*passages, ending, *_passages(CODE, call.result)]


def _passages(style: str, text: Text) -> list[Passage]:
    passages = [(style, text.text.strip("\n"))] if text.text.strip() else [(NOTE, "Nothing")]
    if text.cut:
        passages.append((NOTE, f"… {words.count(text.cut, 'more character')} not kept"))
    return passages


def _problem(sheet: Sheet, problem: Problem) -> list[Passage]:
    """With the facts that a support ticket needs."""
    passages = [(HEADING if problem.kind == "refusal" else TROUBLE, trouble(problem, sheet.ctx))]
    if problem.kind == "refusal":
        passages.append((PROSE, sheet.ctx.private(problem.cause)))
    if problem.resets_at:
        passages.append((PROSE, f"Resets {sheet.ctx.when(problem.resets_at)}"))
    moment = f"{datetime.fromtimestamp(problem.at, UTC):%Y-%m-%d %H:%M:%S} UTC"
    passages += [(CODE, fact) for fact in (problem.model or "", moment, *problem.request_ids)]
    return [passage for passage in passages if passage[1]]


@lru_cache(maxsize=8)
def _pages(panel: Panel, passages: tuple[Passage, ...]) -> list[list[str]]:
    _, room, _, size = shape.sheet(panel)
    pages: list[list[str]] = [[]]
    used = 0
    for line in _lines(panel, min(room, WIDEST_TEXT), passages):
        page, length = pages[-1], len(line.encode()) + line.count('"') + line.count("\\") + 3
        orphan = line[0] in (HEADING, TROUBLE) and len(page) == size - 1 > 1
        if len(page) == size or orphan or used + length > _PAGE_BYTES:
            pages.append([])
            used = 0
        pages[-1].append(line)
        used += length
    return pages


def _lines(panel: Panel, room: int, passages: tuple[Passage, ...]) -> Iterator[str]:
    for style, text in passages:
        for line in map(drawable, clean_lines(text)):
            if style != _DIFF:
                rows = wrap(line, room, shape.face(panel, style).width)
                yield from (style + row.rstrip() for row in rows)
            elif line.startswith(_FILE):
                yield HEADING + fitted(line.lstrip("@ "), panel.label, room, cut_path)
            else:
                # A row that goes on from the one above keeps its colour but not its sign.
                sign = line[:1] if line[:1] in (PLUS, MINUS) else " "
                rows = wrap(line.removeprefix(sign), room - panel.mono.width(" "), panel.mono.width)
                for index, row in enumerate(rows):
                    yield (sign.strip() or CODE) + ((" " if index else sign) + row).rstrip()
