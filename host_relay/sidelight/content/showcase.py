"""Which session a screen shows when it is opened with none, as by `sim --screen`."""

from collections.abc import Callable

from sidelight.content.deck import filtered, why_empty
from sidelight.content.family import agents_by_type
from sidelight.content.order import by_urgency
from sidelight.content.parts import Missing, ScreenName
from sidelight.content.snapshot import Snapshot
from sidelight.content.steps import newest_call
from sidelight.fleet.model import Session


def _shows_an_edit(session: Session) -> int:
    call = newest_call(session.main)
    return 0 if call is None else 2 if call.kind == "edit" else 1


_HOW_MUCH: dict[ScreenName, Callable[[Session], int]] = {
    "session": lambda session: min(3, len(agents_by_type(session))),
    "agents": lambda session: sum(not agent.workflow_id for agent in session.agents.values()),
    "agent": lambda session: len(session.main.steps),
    "step": _shows_an_edit,
    "workflow": lambda session: bool(session.workflows),
}


def best_session(snapshot: Snapshot, screen: ScreenName) -> str:
    """The key of the most urgent of those that have most to show there."""
    sessions = by_urgency(filtered(snapshot, None) or snapshot.sessions.values())
    if not sessions:
        empty = why_empty(snapshot)
        raise Missing(empty.title, empty.hint)
    return max(sessions, key=_HOW_MUCH[screen]).key
