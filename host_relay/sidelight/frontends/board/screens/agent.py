"""One agent's prompt, replies and tool calls, following the newest."""

from msgspec.structs import replace

from sidelight.content.steps import Neighbour, StepRow, agent_steps
from sidelight.fleet.model import MAIN
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Page, route_to
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight.frontends.marks import state_index
from sidelight_layouts.font import NEXT
from sidelight_layouts.panel import Panel
from sidelight_layouts.shapes.list import BARE, CODE, PROSE, URGENT

_STYLES = {"prompt": PROSE, "problem": PROSE, "spawn": 0, "call": CODE}


def build(sheet: Sheet) -> Page:
    key, id = sheet.session("agent"), sheet.route.agent or MAIN
    agent = agent_steps(sheet.ctx, key, id, slice(0))
    sheet.route = replace(sheet.route, agent=id)
    keys = [
        [sheet.link(action, route_to(other.link)), _key_label(sheet.panel, other)]
        for action, other in zip(("before", "after"), agent.neighbours, strict=False)
    ]
    view = Listing(sheet, brief=True).view(
        agent.total,
        lambda part: [_row(sheet, step) for step in agent_steps(sheet.ctx, key, id, part).rows],
        follow=True,
        dropped=agent.dropped,
        keys=keys or None,
    )
    title = sheet.session_name(key) if id == MAIN else agent.title
    return sheet.finish(view, title, *agent.summaries, change_key=(id, agent.state, agent.answer))


def _key_label(panel: Panel, agent: Neighbour) -> str:
    """Where the name must be cut, its number is what tells it apart."""
    room = (panel.area[2] - panel.gap) // 2 - panel.label.size - 2 * panel.pad
    number = "" if agent.number is None else f"#{agent.number}"
    name = fitted(agent.type, panel.body, room - panel.body.width(f" {number}".rstrip()))
    return f"{name} {number}".strip() if len(name) > 3 or not number else number


def _row(sheet: Sheet, step: StepRow) -> Row:
    style = _STYLES.get(step.kind, PROSE | BARE) if step.target.kind != "spawn" else 0
    action = "why" if step.kind == "problem" else f"s{step.number}"
    return Row(
        action=sheet.follow(action, step.link, deeper=step.kind == "spawn"),
        style=style | URGENT * (step.state == "needs_you" and step.kind == "call"),
        mark=state_index(step.state) if step.state else NEXT if step.kind == "prompt" else None,
        title=step.title,
        right=sheet.ticking(step.time),
        detail=step.target.text,
        shorten=step.target.shorten,
    )
