"""Any screen by its link, for a front end that passes links about."""

from sidelight.content.agents import AgentTree, agent_tree
from sidelight.content.deck import Deck, deck
from sidelight.content.parts import EVERYTHING, Empty, Link, Missing
from sidelight.content.request import FullRequest, full_request
from sidelight.content.session import Overview, overview
from sidelight.content.snapshot import Snapshot
from sidelight.content.steps import AgentSteps, FullStep, agent_steps, full_step
from sidelight.content.timeline import Timeline, timeline
from sidelight.content.today import Day, day
from sidelight.content.usage import Usage, usage
from sidelight.content.workflow import WorkflowPhases, workflow_phases
from sidelight.fleet.model import MAIN

AnyScreen = (
    Deck | Overview | AgentTree | AgentSteps | FullStep | WorkflowPhases | FullRequest
    | Timeline | Usage | Day | Empty
)  # fmt: skip


def follow(snapshot: Snapshot, link: Link, part: slice = EVERYTHING) -> AnyScreen:
    """`part` picks the rows of a long list: agents, steps (which come in full) or the timeline."""
    try:
        return _screen(snapshot, link, part)
    except Missing as missing:
        return missing.empty


def _screen(snapshot: Snapshot, link: Link, part: slice) -> AnyScreen:
    key, agent = link.session or "", link.agent or MAIN
    match link.screen:
        case "deck":
            return deck(snapshot, link.filter)
        case "session":
            return overview(snapshot, key)
        case "agents":
            return agent_tree(snapshot, key, link.item, link.filter, part)
        case "agent":
            return agent_steps(snapshot, key, agent, part, in_full=True)
        case "step":
            return full_step(snapshot, key, agent, link.item)
        case "workflow":
            return workflow_phases(snapshot, key, link.item)
        case "request":
            return full_request(snapshot, link.session, link.item)
        case "timeline":
            return timeline(snapshot, part)
        case "usage":
            return usage(snapshot)
        case "today":
            return day(snapshot, link.filter)
