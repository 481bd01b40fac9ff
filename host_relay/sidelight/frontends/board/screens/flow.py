"""One session: its main agent, advisor and subagents, and its latest tool calls."""

from typing import Any

from sidelight.content import words
from sidelight.content.actions import session_choices, steering_note
from sidelight.content.parts import Phrase
from sidelight.content.session import Overview, Tile, overview
from sidelight.content.text import cut_phrase
from sidelight.frontends.board.screens import strip
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Page, Route, View
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight.frontends.marks import color, state_index
from sidelight_layouts.plans.flow import Box, Plan
from sidelight_layouts.shapes.list import BARE, PROSE, URGENT

_MOST_CARDS = 8  # on a page


def build(sheet: Sheet) -> Page:
    session = overview(sheet.ctx, sheet.session("session"))
    tiles, advisor = session.tiles, session.advisor
    changes = [(it.id, it.state, it.title, it.count) for it in (session.main, *tiles)]
    to_dos = [gauge.value for gauge in session.gauges if gauge.tint == "done"]
    if sheet.ctx.has("menu_key"):
        sheet.menu = sheet.link("actions", Route("actions", session.session))
    else:
        tiles = [*tiles, _actions_tile(sheet, session.session)]
    if advisor and not Plan(sheet.panel, len(tiles)).advisor:
        tiles, advisor = [*tiles, advisor], None
    plan = Plan(sheet.panel, len(tiles))
    if plan.fits:
        view = _diagram(sheet, session, plan, advisor, tiles)
    else:
        view = _as_list(sheet, session, [session.main, *tiles, *filter(None, [advisor])])
    title, summaries = sheet.session_name(session.session), session.summaries
    if pending := steering_note(sheet.ctx.controls.get(session.session)):
        summaries = [pending]
    return sheet.finish(view, title, *summaries, change_key=(changes, to_dos, pending))


def _actions_tile(sheet: Sheet, key: str) -> Tile:
    """For firmware whose header has no key."""
    doing = Phrase(session_choices(sheet.ctx, key)[0].label)
    return Tile(kind="actions", id="actions", state=None, title="Actions", doing=doing)


def _action(sheet: Sheet, tile: Tile) -> str | None:
    if tile.kind == "actions":
        return sheet.link(tile.id, Route("actions", sheet.route.session))
    return sheet.follow(tile.id, tile.link)


def _diagram(
    sheet: Sheet, session: Overview, plan: Plan, advisor: Tile | None, tiles: list[Tile]
) -> View:
    size = min(plan.per_page, _MOST_CARDS)
    start = sheet.turn_to(-(-len(tiles) // size)) * size
    shown = tiles[start : start + size]
    boxes = [plan.card_box(index, len(shown)) for index in range(len(shown))]
    view: View = {
        "shape": "flow",
        "style": plan.style,
        "main": _card(sheet, plan, session.main, plan.main_box(advisor is not None)),
        "effort": session.effort,
        "bars": [[f"{it.label} {it.value}", it.percent, color(it.tint)] for it in session.gauges],
        "cards": [_card(sheet, plan, *placed) for placed in zip(shown, boxes, strict=True)],
    }
    view |= strip.calls(sheet, session.session, plan)
    return view | {"advisor": _card(sheet, plan, advisor, plan.advisor_box)} if advisor else view


def _card(sheet: Sheet, plan: Plan, tile: Tile, box: Box) -> list[Any]:
    panel = sheet.panel
    room, times = box[2] - 2 * panel.pad, _times(tile)
    title = fitted(tile.title, plan.font, room - plan.font.width(times)) + times
    mark = panel.body.size + panel.pad * 3 // 4 if tile.link else 0
    doing = fitted(tile.doing.text, panel.body, room - mark, tile.doing.shorten)
    note = sheet.ticking(tile.note)
    if isinstance(note, str):
        note = fitted(note, panel.small, room, cut_phrase)
    state = state_index(tile.state) if tile.state else None
    return [
        _action(sheet, tile),
        state,
        title,
        doing,
        note,
        int(tile.kind == "request"),
        box,
    ]


def _as_list(sheet: Sheet, session: Overview, tiles: list[Tile]) -> View:
    rows = [
        Row(
            action=_action(sheet, tile),
            style=URGENT * (tile.kind == "request"),
            mark=state_index(tile.state or "idle"),
            title=tile.title + _times(tile),
            detail=tile.doing.text,
            shorten=tile.doing.shorten,
        )
        for tile in sorted(tiles, key=lambda tile: tile.kind != "request")
    ]
    if gauges := words.join(*(f"{gauge.label} {gauge.value}" for gauge in session.gauges)):
        rows.append(Row(style=BARE | PROSE, title=gauges))
    return Listing(sheet).view(len(rows), lambda part: rows[part])


def _times(tile: Tile) -> str:
    return f" ×{tile.count}" if tile.count > 1 else ""
