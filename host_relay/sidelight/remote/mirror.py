"""The desk's end of replication: a feed's fleet, under its machine's name and on our clock."""

from msgspec.structs import replace

from sidelight.acts import Controls
from sidelight.fleet.model import MAIN, Agent, Call, Limit, Moment, Session
from sidelight.fleet.steps import MOST_STEPS
from sidelight.remote.clock import shifted
from sidelight.remote.lines import BrokenFeed
from sidelight.remote.messages import AgentNews, HeldRequest, Round, SessionNews
from sidelight.remote.records import from_record
from sidelight.usage.summary import Week

MOST_SESSIONS = 5000
MOST_AGENTS = 100_000  # in all of them


class Mirror:
    """For one conversation. Keys and request ids get a prefix, so none can pass for another's."""

    def __init__(self, name: str) -> None:
        self.sessions: dict[str, Session] = {}
        self.limits: list[Limit] = []
        self.holds: list[HeldRequest] = []
        self.week: Week | None = None
        self.controls: dict[str, Controls] = {}
        self.warnings: tuple[str, ...] = ()
        self.ahead = 0.0  # seconds by which its clock is
        self._name = name
        self._timeline: dict[Moment, Moment] = {}  # ours by theirs
        self._agent_news: dict[tuple[str, str], AgentNews] = {}
        self._session_news: dict[str, SessionNews] = {}

    @property
    def timeline(self) -> set[Moment]:
        return set(self._timeline.values())

    def ours(self, id: str) -> str:
        return f"{self._name}/{id}"

    def theirs(self, id: str) -> str:
        return id.removeprefix(f"{self._name}/")

    def set_clock(self, ahead: float) -> None:
        change, self.ahead = self.ahead - ahead, ahead
        self._replace_sessions(shifted(self.sessions, change))
        self.limits, self._timeline = shifted(self.limits, change), shifted(self._timeline, change)

    def expect(self, news: AgentNews | SessionNews) -> None:
        """News waits for its round, so that no screen is made of half a change."""
        if isinstance(news, AgentNews):
            self._agent_news[self.ours(news.session), news.agent.id] = news
        else:
            self._session_news[self.ours(news.session.key)] = news
        _within_limits(len(self._session_news), len(self._agent_news))

    def finish(self, round: Round) -> None:
        """Changes nothing if it raises BrokenFeed."""
        changed = {key: self._session(key, news) for key, news in self._session_news.items()}
        for (key, id), news in self._agent_news.items():
            if key not in changed:
                raise BrokenFeed("It told of an agent but not of its session.")
            agents = changed[key].agents
            agents[id] = _agent(shifted(news, -self.ahead), agents.get(id))
        if any(MAIN not in session.agents for session in changed.values()):
            raise BrokenFeed("It told of a session but not of its main thread.")
        sessions = self.sessions | changed
        for key in round.dropped:
            sessions.pop(self.ours(key), None)
        _within_limits(len(sessions), sum(len(session.agents) for session in sessions.values()))

        self._replace_sessions(sessions)
        self._session_news, self._agent_news = {}, {}
        self.limits = shifted(from_record(round.limits), -self.ahead)
        self.week = shifted(from_record(round.week), 0) or self.week
        self.warnings = round.warnings
        if round.controls is not None:
            self.controls = {self.ours(k): from_record(c) for k, c in round.controls.items()}
        self.holds = [
            replace(hold, session=self.ours(hold.session), request=self.ours(hold.request))
            for hold in round.holds
        ]
        for moment in from_record(round.dropped_moments):
            self._timeline.pop(moment, None)
        for moment in from_record(round.moments):
            named = replace(moment, session=self.ours(moment.session))
            self._timeline[moment] = shifted(named, -self.ahead)

    def _replace_sessions(self, sessions: dict[str, Session]) -> None:
        """Sessions and requests stay the same objects, as notices and offers hold them."""
        for key, session in sessions.items():
            if (before := self.sessions.get(key, session)) is session:
                continue
            known = {ask.id: ask for ask in before.requests}
            for index, ask in enumerate(session.requests):
                if (old := known.get(ask.id)) and replace(old, opened=ask.opened) == ask:
                    old.opened, session.requests[index] = ask.opened, old
            for name in session.__struct_fields__:
                setattr(before, name, getattr(session, name))
            sessions[key] = before
        self.sessions = sessions

    def _session(self, key: str, news: SessionNews) -> Session:
        news, before = shifted(news, -self.ahead), self.sessions.get(key)
        agents, turns = (before.agents, before.turns) if before else ({}, [])
        dropped = set(news.dropped)
        session: Session = from_record(news.session)
        return replace(
            session,
            key=key,
            machine=self._name,
            stale_since=None,
            requests=[replace(ask, id=self.ours(ask.id)) for ask in session.requests],
            agents={id: agent for id, agent in agents.items() if id not in dropped},
            workflows={flow.id: flow for flow in session.workflows.values() if flow.id},
            turns=turns[: news.turns_kept] + from_record(news.turns),
        )


def _agent(news: AgentNews, before: Agent | None) -> Agent:
    agent: Agent = from_record(news.agent)
    steps = {step.number: step for step in (before.steps if before else ())}
    for number in news.dropped:
        steps.pop(number, None)
    steps |= {step.number: step for step in agent.steps}
    ordered = sorted(steps.values(), key=lambda step: (step.started, step.number))
    running = agent.call and steps.get(agent.call.number)
    call = running if isinstance(running, Call) else agent.call
    return replace(agent, steps=ordered[-MOST_STEPS:], call=call)


def _within_limits(sessions: int, agents: int) -> None:
    if sessions > MOST_SESSIONS or agents > MOST_AGENTS:
        raise BrokenFeed(f"It has over {MOST_SESSIONS:,} sessions or {MOST_AGENTS:,} agents.")
