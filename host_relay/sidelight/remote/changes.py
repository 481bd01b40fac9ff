"""The feed's end of replication: what has changed in a fleet since it was last told."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from sidelight.acts import Controls
from sidelight.fleet.encoding import encoded
from sidelight.fleet.model import Agent, Moment, Session
from sidelight.fleet.reducer import Fleet
from sidelight.remote.messages import AgentNews, HeldRequest, Round, SessionNews
from sidelight.remote.records import to_record
from sidelight.usage.summary import Week

News = AgentNews | SessionNews


class _Told:
    """Hashes of a session's parts. The fleet changes them in place, so they cannot be compared."""

    def __init__(self) -> None:
        self.head = 0
        self.turns: list[int] = []
        self.agents: dict[str, int] = {}
        self.steps: dict[str, dict[int, int]] = {}


class Changes:
    def __init__(self) -> None:
        self._revision = 0
        self._told: dict[str, _Told] = {}
        self._moments: set[Moment] = set()
        self._week: Week | None = None
        self._controls: Mapping[str, Controls] = {}
        self._standing: object = None

    def since_last(
        self,
        fleet: Fleet,
        holds: list[HeldRequest],
        week: Week | None,
        controls: Mapping[str, Controls] = {},
        warnings: Sequence[str] = (),
    ) -> Iterator[News | Round]:
        changes = fleet.changes_since(self._revision)
        self._revision = changes.revision
        any_news = False
        for key, agents in reversed(changes.sessions.items()):
            told = self._told.setdefault(key, _Told())
            for news in _of_session(fleet.sessions[key], agents, told):
                any_news = True
                yield news
        dropped = [key for key in self._told if key not in fleet.sessions]
        for key in dropped:
            del self._told[key]
        moments, limits = set(fleet.timeline), fleet.limits
        standing = holds, limits, moments, week, controls, warnings
        if any_news or dropped or standing != self._standing:
            yield Round(
                dropped,
                holds,
                to_record(limits),
                to_record(list(moments - self._moments)),
                to_record(list(self._moments - moments)),
                None if week == self._week else to_record(week),
                None if controls == self._controls else to_record(dict(controls)),
                tuple(warnings),
            )
        self._moments, self._week, self._controls = moments, week, controls
        self._standing = standing


def _of_session(session: Session, changed: list[str], told: _Told) -> Iterator[News]:
    any_agent = False
    stale = {*changed, *(session.agents.keys() - told.agents.keys())}
    for id, agent in session.agents.items():
        if id in stale and (digest := _hash(agent)) != told.agents.get(id):
            told.agents[id], any_agent = digest, True
            yield _of_agent(session.key, agent, told)
    dropped = [id for id in told.agents if id not in session.agents]
    for id in dropped:
        del told.agents[id], told.steps[id]
    head = replace(session, agents={}, turns=[])
    head_hash, turns = _hash(head), [_hash(turn) for turn in session.turns]
    if any_agent or dropped or (head_hash, turns) != (told.head, told.turns):
        pairs = list(zip(told.turns, turns, strict=False))
        kept = next((index for index, (old, new) in enumerate(pairs) if old != new), len(pairs))
        told.head, told.turns = head_hash, turns
        yield SessionNews(to_record(head), dropped, kept, to_record(session.turns[kept:]))


def _of_agent(key: str, agent: Agent, told: _Told) -> AgentNews:
    before = told.steps.get(agent.id, {})
    told.steps[agent.id] = now = {step.number: _hash(step) for step in agent.steps}
    changed = [step for step in agent.steps if before.get(step.number) != now[step.number]]
    dropped = [number for number in before if number not in now]
    return AgentNews(key, to_record(replace(agent, steps=changed)), dropped)


def _hash(part: msgspec.Struct) -> int:
    return hash(encoded(part))
