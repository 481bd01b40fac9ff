"""The foot of the flow: a dot for each tool call, and the latest steps in words."""

from typing import Any

from sidelight.content.session import Dot, RecentStep, activity
from sidelight.fleet.model import MAIN
from sidelight.frontends.board.screens.page import Route, View, route_to
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight_layouts.panel import Panel
from sidelight_layouts.plans.flow import Plan
from sidelight_layouts.shapes.flow import BAD, CUT_SHORT, OK, PENDING
from sidelight_layouts.theme import FAILED, MUTED, TEXT

_DOTS = {"ok": OK, "pending": PENDING, "failed": BAD, "denied": CUT_SHORT, "interrupted": CUT_SHORT}
_MOST_DOTS = 60


def calls(sheet: Sheet, key: str, plan: Plan) -> View:
    latest = activity(sheet.ctx, key, min(plan.dots, _MOST_DOTS), plan.recent)
    letters = (_DOTS[it.outcome].upper() if it.spawned else _DOTS[it.outcome] for it in latest.dots)
    room, recent = plan.width - 2 * sheet.panel.pad, [] if plan.bare else latest.recent
    return {
        "strip": plan.strip_box,
        "dots": "".join(letters),
        "zones": [] if plan.bare else _zones(sheet, key, plan, latest.dots),
        "recent": [_line(sheet.panel, room, step, step is recent[-1]) for step in recent],
    }


def _zones(sheet: Sheet, key: str, plan: Plan, dots: list[Dot]) -> list[list[Any]]:
    """A dot is far smaller than a finger, so a spawning one takes its neighbours' room."""
    least = -(-sheet.panel.finger // plan.pitch)  # in dots
    end = (plan.width - sheet.panel.pad) // plan.pitch
    zones: list[tuple[int, list[Dot]]] = [(0, [])]
    reach = 0  # of the last spawning dot's room
    for index, dot in enumerate(dots if sheet.panel.touch else ()):
        if dot.spawned:
            start = min(index - least // 2, end - least)
            if zones[-1][1] and start - reach >= least:
                zones.append((reach, []))
            if start >= reach and start - zones[-1][0] >= least:
                zones.append((start, []))
            zones[-1][1].append(dot)
            reach = max(start, zones[-1][0]) + least
    if zones[-1][1] and end - reach >= least:
        zones.append((reach, []))

    def route(spawning: list[Dot]) -> Route:
        if len(spawning) == 1 and spawning[0].spawned:
            return route_to(spawning[0].spawned)
        return Route("agents", key) if spawning else Route("agent", key, MAIN)

    # Named for where they lead, so that a tap on dots that have since moved cannot go astray.
    return [
        [sheet.link(f"d{spawning[0].number}" if spawning else f"t{index}", route(spawning)), start]
        for index, (start, spawning) in enumerate(zones)
    ]


def _line(panel: Panel, room: int, step: RecentStep, is_last: bool) -> list[Any]:
    phrase = step.phrase
    is_step = step.is_call or phrase.subject
    color = FAILED if step.failed else TEXT if is_last and is_step else MUTED
    if not step.is_call:
        return [color, 0, fitted(phrase.text, panel.body, room)]
    tool = fitted(phrase.before, panel.mono, room * 3 // 4) + " "
    target = fitted(phrase.subject, panel.mono, room - panel.mono.width(tool), phrase.shorten)
    return [color, 1, (tool + target).strip()]
