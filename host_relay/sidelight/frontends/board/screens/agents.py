"""A session's agents: the whole tree, those of one type, or those of a workflow's phase."""

from sidelight.content import words
from sidelight.content.agents import AgentRow, agent_tree
from sidelight.frontends.board.screens.listing import Listing, Row
from sidelight.frontends.board.screens.page import Page
from sidelight.frontends.board.screens.sheet import Sheet, fitted
from sidelight.frontends.marks import state_index
from sidelight_layouts.shapes.list import URGENT


def build(sheet: Sheet) -> Page:
    wanted = sheet.ctx, sheet.session("agents"), sheet.route.item, sheet.route.filter
    tree, listing = agent_tree(*wanted, slice(0)), Listing(sheet)
    view = listing.view(
        tree.total,
        lambda part: [_row(sheet, listing, agent) for agent in agent_tree(*wanted, part).rows],
    )
    title = sheet.session_name(tree.session) if sheet.route.item is None else tree.title
    marks = [row and row[3] for row in view["rows"]]
    return sheet.finish(view, title, *tree.summaries, change_key=(tree.summaries, marks))


def _row(sheet: Sheet, listing: Listing, agent: AgentRow) -> Row:
    kind = agent.type if listing.ems > 26 and sheet.route.item is None else ""
    tools = agent.tools if listing.ems > 20 else ""
    return Row(
        action=sheet.follow(f"a{agent.number}", agent.link),
        style=URGENT * (agent.state == "needs_you" and agent.link is not None),
        depth=agent.depth,
        mark=state_index(agent.state),
        title=agent.title,
        right=sheet.ticking(agent.time),
        detail=agent.doing.text if listing.lines == 2 else "",
        shorten=agent.doing.shorten,
        aside=words.join(fitted(kind, sheet.panel.body, 200), tools, agent.tokens),
    )
