"""The foot of the flow: a dot for each tool call, and the latest steps in words."""

from typing import Any

from sidelight.content.text import cut_for
from sidelight.fleet.model import MAIN, Call, Message, Session, State
from sidelight.frontends.board.screens.page import Route, View
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight.frontends.board.screens.subject import agent_route
from sidelight_layouts.plans.flow import Plan
from sidelight_layouts.shapes.flow import BAD, CUT_SHORT, OK, PENDING
from sidelight_layouts.theme import FAILED, MUTED, TEXT

_DOTS = {"ok": OK, "pending": PENDING, "failed": BAD, "denied": CUT_SHORT, "interrupted": CUT_SHORT}
_MOST_DOTS = 60


def calls(sheet: Sheet, session: Session, plan: Plan) -> View:
    """The main thread's calls, and those that its subagents are in the middle of."""
    count = min(plan.dots, _MOST_DOTS)
    running = [each.call for each in session.agents.values() if each.call and each.id != MAIN]
    # Subagents get a third of the dots at most, or a workflow would leave none to the main thread.
    running = sorted(running, key=lambda call: call.started)[-(count // 3 or 1) :]
    steps = sorted([*session.main.steps, *running], key=lambda step: step.started)
    shown = [step for step in steps if isinstance(step, Call)][-count:]
    dots = [_DOTS[call.outcome] for call in shown]
    if session.stale_since:
        dots = [CUT_SHORT if dot == PENDING else dot for dot in dots]
    return {
        "strip": plan.strip_box,
        "dots": "".join(d.upper() if c.spawned else d for c, d in zip(shown, dots, strict=True)),
        "zones": [] if plan.bare else _zones(sheet, session, plan, shown),
        "recent": [] if plan.bare else _recent(sheet, session, plan, steps),
    }


def _zones(sheet: Sheet, session: Session, plan: Plan, shown: list[Call]) -> list[list[Any]]:
    """A dot is far smaller than a finger, so a spawning one takes its neighbours' room."""
    least = -(-sheet.panel.finger // plan.pitch)  # in dots
    end = (plan.width - sheet.panel.pad) // plan.pitch
    zones: list[tuple[int, list[str]]] = [(0, [])]
    reach = 0  # of the last spawning dot's room
    for index, call in enumerate(shown if sheet.panel.touch else ()):
        if call.spawned and (call.spawned in session.agents or call.spawned in session.workflows):
            start = min(index - least // 2, end - least)
            if zones[-1][1] and start - reach >= least:
                zones.append((reach, []))
            if start >= reach and start - zones[-1][0] >= least:
                zones.append((start, []))
            zones[-1][1].append(call.spawned)
            reach = max(start, zones[-1][0]) + least
    if zones[-1][1] and end - reach >= least:
        zones.append((reach, []))

    def route(spawned: list[str]) -> Route:
        if len(spawned) > 1:
            return Route("agents", session.key)
        return agent_route(session, spawned[0] if spawned else MAIN)

    # Named for where they lead, so that a tap on dots that have since moved cannot go astray.
    numbers = {call.spawned: call.number for call in shown}
    return [
        [sheet.link(f"d{numbers[ids[0]]}" if ids else f"t{index}", route(ids)), start]
        for index, (start, ids) in enumerate(zones)
    ]


def _recent(
    sheet: Sheet, session: Session, plan: Plan, steps: list[Call | Message]
) -> list[list[Any]]:
    panel, ctx = sheet.panel, sheet.ctx
    room = plan.width - 2 * panel.pad
    if ctx.privacy:
        steps = [step for step in steps if isinstance(step, Call)]
    lines: list[list[Any]] = []
    for step in steps[-plan.recent :]:
        color = TEXT if step is steps[-1] else MUTED
        if isinstance(step, Message):
            lead = "› " if step.role == "prompt" else ""
            lines.append([color, 0, fitted(lead + step.text.first_line, panel.body, room)])
        else:
            lead = "" if step.outcome in ("ok", "pending") else f"{step.outcome}: "
            tool = fitted(lead + step.tool, panel.mono, room * 3 // 4) + " "
            left = room - panel.mono.width(tool)
            target = fitted(ctx.private(step.target), panel.mono, left, cut_for(step.kind))
            lines.append(
                [FAILED if step.outcome == "failed" else color, 1, (tool + target).strip()]
            )
    nothing = "Cannot read its files" if session.state == State.UNKNOWN else "No tool calls seen"
    return lines or [[MUTED, 0, nothing]]
