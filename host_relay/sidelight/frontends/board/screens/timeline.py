"""What has happened across all sessions, newest first."""

from functools import partial
from zlib import crc32

from sidelight.content import words
from sidelight.content.text import cut, cut_command
from sidelight.fleet.model import MAIN, Moment
from sidelight.frontends.board.screens.doing import asking
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Context, Page, Route
from sidelight.frontends.board.screens.sheet import Sheet
from sidelight.frontends.board.screens.subject import agent_route, agent_type, session_name
from sidelight_layouts.font import NEXT
from sidelight_layouts.shapes.list import URGENT

# A mark's state, and what happened.
_KINDS = {
    "prompt": (None, "prompted"),
    "request": ("needs_you", "asked"),
    "done": ("done", "done"),
    "failed": ("failed", "failed"),
    "refused": ("refused", "refused"),
    "stopped": ("stopped", "stopped"),
    "spawned": ("working", "started"),
    "workflow": ("working", "started a workflow"),
    "compacted": ("idle", "compacted its context"),
    "ended": ("ended", "ended"),
}


def build(route: Route, ctx: Context) -> Page:
    sheet = Sheet(route, ctx)
    moments = [each for each in reversed(ctx.timeline) if each.session in ctx.sessions]
    if not moments:
        return sheet.notice("Nothing yet", "Prompts, requests and endings show here.")
    listing = Listing(sheet, brief=True)
    view = listing.view(moments, partial(_row, sheet, listing))
    return sheet.finish(view, "Timeline", change_key=moments[0])


def _row(sheet: Sheet, listing: Listing, moment: Moment) -> Row:
    session = sheet.ctx.sessions[moment.session]
    agent = session.agents.get(moment.agent_id) if moment.agent_id != MAIN else None
    route = agent_route(session, agent.id) if agent else Route("flow", session.key)
    asks = session.requests if moment.kind == "request" and not session.stale_since else []
    ask = next((a for a in asks if (a.opened, a.agent_id) == (moment.at, moment.agent_id)), None)
    if ask:
        route = Route("request", session.key, item=ask.id)
    # Named for the moment, not its place, which the next one takes.
    action = f"m{crc32(repr((session.number, moment.at, moment.agent_id)).encode()) % 4096:x}"
    state, verb = _KINDS[moment.kind]
    what = f"{agent_type(agent)} {verb}" if agent else verb.capitalize()
    text = sheet.ctx.private(moment.text)
    terse = listing.ems < (30 if listing.lines == 1 else 20)
    speaks_for_itself = text and (terse or (not agent and moment.kind in ("prompt", "done")))
    detail = text if speaks_for_itself else f"{what}: {text}" if text else what
    time, narrow = sheet.ctx.when(moment.at), listing.ems < 12
    if ask and not narrow:
        question = asking(ask, sheet.ctx.privacy)
        detail = question.before + question.subject + question.after
    return Row(
        action=sheet.link(action, route),
        style=URGENT * bool(ask),
        mark=words.state_index(state) if state else NEXT,
        title=session_name(sheet, session, listing.width * 3 // 5),
        right="" if narrow else time,
        detail=f"{time} {detail}" if narrow else detail,
        shorten=cut_command if moment.kind == "request" and not narrow else cut,
    )
