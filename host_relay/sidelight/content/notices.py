"""Notices in words."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from sidelight.content import words
from sidelight.content.family import agent_type
from sidelight.content.names import fit_names, session_names
from sidelight.content.snapshot import Snapshot
from sidelight.content.text import cut, one_line
from sidelight.fleet.model import MAIN, Session, State
from sidelight.fleet.notices import Notice

_LONGEST_NAME = 28


class Toast(Struct, frozen=True, kw_only=True):
    state: State
    text: str
    at: float
    key: str | None = None  # of the session, if it is about one
    session: str | None = None  # its id
    project: str | None = None


def toast(snapshot: Snapshot, notices: Sequence[Notice]) -> Toast:
    """One line for notices raised together, led by the most urgent.

    A session is named as on its row, which may be by its title unless the snapshot has privacy on.
    """
    first, *rest = sorted(notices, key=lambda notice: notice.rank)
    # A session's own notice speaks for its agents.
    covered = {notice.session.key for notice in notices if notice.session and not notice.agent}
    others = [it for it in rest if not (it.agent and it.session and it.session.key in covered)]
    text = words.join(_sentence(snapshot, first), f"{len(others)} more" if others else None)
    if (session := first.session) is None:
        return Toast(state=first.state, text=text, at=snapshot.now)
    return Toast(
        state=first.state,
        text=text,
        at=snapshot.now,
        key=session.key,
        session=session.id,
        project=session.project,
    )


def is_about_request(notice: Notice) -> bool:
    return notice.state == State.NEEDS_YOU and notice.session is not None


def still_waits(snapshot: Snapshot, told: Toast) -> bool:
    """Whether a request that was open at that toast is still open, and still worth telling of."""
    session = snapshot.sessions.get(told.key or "")
    if not session or session.state != State.NEEDS_YOU or session.muted:
        return False
    return session.since <= told.at


def _sentence(snapshot: Snapshot, notice: Notice) -> str:
    if notice.limit:
        return f"{words.limit_name(notice.limit)} at {words.percent(notice.limit.used_percent)}"
    assert notice.session
    name = _name(snapshot, notice.session)
    if notice.agent:
        return f"{name}: {cut(agent_type(notice.agent), _LONGEST_NAME)} {notice.agent.state}"
    if notice.state == State.DONE:
        return _summary(name, notice.session)
    return f"{name} {'still ' * notice.reminder}{words.state(notice.state)}"


def _name(snapshot: Snapshot, session: Session) -> str:
    names = session_names(snapshot)
    if session.key not in names:
        return cut(one_line(session.project or session.client_name), _LONGEST_NAME)
    return fit_names([names[session.key]], names.values(), _LONGEST_NAME)[0]


def _summary(name: str, session: Session) -> str:
    began = session.turns[-1].started if session.turns else None
    agents = [agent for agent in session.agents.values() if agent.id != MAIN]
    states = Counter(agent.state for agent in agents if agent.last_active >= (began or 0))
    return words.join(
        f"{name} {'has a question' if session.asks else 'done'}",
        *(f"{states[state]} {state}" for state in ("refused", "failed") if states[state]),
        words.count(states.total(), "agent") if states else None,
        words.duration(session.since - began) if began else None,
    )
