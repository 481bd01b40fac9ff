"""Notices in words. They hold no prompt, command or path, so privacy hides nothing here."""

from collections import Counter
from collections.abc import Sequence

from sidelight.content import words
from sidelight.content.text import clean, cut
from sidelight.fleet.model import MAIN, Session, State
from sidelight.fleet.notices import Notice

_LONGEST_NAME = 20


def toast(notices: Sequence[Notice]) -> tuple[State, str]:
    """One line for notices raised together, led by the most urgent."""
    ranked = sorted(notices, key=lambda each: (words.state_index(each.state), bool(each.agent)))
    first = ranked[0]
    # A session's own notice speaks for its agents.
    covered = {each.session.key for each in notices if each.session and not each.agent}
    others = [n for n in ranked[1:] if not (n.agent and n.session and n.session.key in covered)]
    return first.state, words.join(_sentence(first), f"{len(others)} more" if others else None)


def _sentence(notice: Notice) -> str:
    if notice.limit:
        return f"{words.limit_name(notice.limit)} at {words.percent(notice.limit.used_percent)}"
    assert notice.session
    project = _name(notice.session.project or notice.session.client_name)
    if notice.agent:
        return f"{project}: {_name(notice.agent.type or 'agent')} {notice.agent.state}"
    if notice.state == State.DONE:
        return _summary(project, notice.session)
    return f"{project} {words.state(notice.state)}"


def _summary(project: str, session: Session) -> str:
    began = session.turns[-1].started if session.turns else None
    agents = [each for each in session.agents.values() if each.id != MAIN]
    states = Counter(each.state for each in agents if each.last_active >= (began or 0))
    total = states.total()
    return words.join(
        f"{words.count(total, 'agent')} done" if total else f"{project} done",
        words.duration(session.since - began) if began else None,
        *(f"{states[state]} {state}" for state in ("refused", "failed") if states[state]),
        project if total else None,
    )


def _name(text: str) -> str:
    return cut(clean(text), _LONGEST_NAME)
