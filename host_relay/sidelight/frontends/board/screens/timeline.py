"""What has happened across all sessions, newest first."""

from sidelight.content.text import cut
from sidelight.content.timeline import MomentRow, timeline
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Page, route_to
from sidelight.frontends.board.screens.sheet import Sheet
from sidelight.frontends.marks import state_index
from sidelight_layouts.font import NEXT
from sidelight_layouts.shapes.list import URGENT


def build(sheet: Sheet) -> Page:
    newest, listing = timeline(sheet.ctx, slice(1)), Listing(sheet, brief=True)
    view = listing.view(
        newest.total,
        lambda part: [_row(sheet, listing, moment) for moment in timeline(sheet.ctx, part).rows],
    )
    return sheet.finish(view, "Timeline", change_key=newest.rows)


def _row(sheet: Sheet, listing: Listing, moment: MomentRow) -> Row:
    is_terse, is_narrow = listing.ems < (30 if listing.lines == 1 else 20), listing.ems < 12
    detail = (is_terse and moment.phrase.subject) or moment.phrase.text
    if moment.question and not is_narrow:
        detail = moment.question.text
    return Row(
        action=sheet.link(moment.id, route_to(moment.link)),
        style=URGENT * bool(moment.question),
        mark=state_index(moment.state) if moment.state else NEXT,
        title=sheet.fit_names([moment.name], sheet.panel.label, listing.width * 3 // 5)[0],
        right="" if is_narrow else moment.time,
        detail=f"{moment.time} {detail}" if is_narrow else detail,
        shorten=cut if is_narrow else moment.phrase.shorten,
    )
