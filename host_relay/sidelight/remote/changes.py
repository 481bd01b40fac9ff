"""The feed's end of replication: what has changed in a fleet since it was last told."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from sidelight.fleet.encoding import encoded
from sidelight.fleet.model import Agent, Moment, Session
from sidelight.fleet.reducer import Fleet
from sidelight.remote.messages import AgentNews, Hold, Round, SessionNews
from sidelight.usage.summary import Week

News = AgentNews | SessionNews


class _Told:
    """Hashes of a session's parts. The fleet changes them in place, so they cannot be compared."""

    def __init__(self) -> None:
        self.revision: int | None = None
        self.head = 0
        self.turns: list[int] = []
        self.agents: dict[str, int] = {}
        self.steps: dict[str, dict[int, int]] = {}


class Changes:
    def __init__(self) -> None:
        self._fleet: Fleet | None = None
        self._told: dict[str, _Told] = {}
        self._moments: set[Moment] = set()
        self._week: Week | None = None
        self._standing: object = None

    def since_last(
        self, fleet: Fleet, holds: list[Hold], week: Week | None
    ) -> Iterator[News | Round]:
        """Each shares parts with the fleet, so encode them all before it changes again."""
        any_news = False
        for key, session in fleet.sessions.items():
            told = self._told.setdefault(key, _Told())
            if fleet is not self._fleet or told.revision != fleet.revisions[key]:
                told.revision = fleet.revisions[key]
                for news in _of_session(session, told):
                    any_news = True
                    yield news
        dropped = [key for key in self._told if key not in fleet.sessions]
        for key in dropped:
            del self._told[key]
        moments, limits = set(fleet.timeline), fleet.limits
        standing = holds, limits, moments, week
        if any_news or dropped or standing != self._standing:
            new, old = list(moments - self._moments), list(self._moments - moments)
            yield Round(dropped, holds, limits, new, old, None if week == self._week else week)
        self._fleet, self._moments, self._week, self._standing = fleet, moments, week, standing


def _of_session(session: Session, told: _Told) -> Iterator[News]:
    agents = {id: _hash(agent) for id, agent in session.agents.items()}
    for id, agent in session.agents.items():
        if agents[id] != told.agents.get(id):
            yield _of_agent(session.key, agent, told)
    dropped = [id for id in told.agents if id not in agents]
    for id in dropped:
        del told.steps[id]
    head = replace(session, agents={}, turns=[])
    now = _hash(head), [_hash(turn) for turn in session.turns], agents
    if now != (told.head, told.turns, told.agents):
        pairs = list(zip(told.turns, now[1], strict=False))
        kept = next((index for index, (old, new) in enumerate(pairs) if old != new), len(pairs))
        told.head, told.turns, told.agents = now
        yield SessionNews(head, dropped, kept, session.turns[kept:])


def _of_agent(key: str, agent: Agent, told: _Told) -> AgentNews:
    before = told.steps.get(agent.id, {})
    told.steps[agent.id] = now = {step.number: _hash(step) for step in agent.steps}
    changed = [step for step in agent.steps if before.get(step.number) != now[step.number]]
    dropped = [number for number in before if number not in now]
    return AgentNews(key, replace(agent, steps=changed), dropped)


def _hash(part: msgspec.Struct) -> int:
    return hash(encoded(part))
