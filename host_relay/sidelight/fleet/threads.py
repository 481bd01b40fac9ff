"""A session's agents: which of them run, and which have changed."""

from sidelight.fleet.bounded import trim
from sidelight.fleet.events import Finished
from sidelight.fleet.model import MAIN, Agent, Session
from sidelight.fleet.steps import Steps
from sidelight.fleet.thread import Thread

MOST_AGENTS = 2000


class Threads:
    def __init__(self, session: Session, steps: Steps) -> None:
        self.all: dict[str, Thread] = {}
        self.running: dict[str, Thread] = {}
        self.changed: dict[str, Thread] = {}  # since the session was last refreshed
        self._resting: dict[str, Thread] = {}  # subagents that can make room, oldest first
        self._early_endings: dict[str, list[Finished]] = {}  # of agents that are not known yet
        self._session = session
        self._steps = steps
        self._seen = 0
        self.main = self.touch(MAIN, session.started)

    def touch(self, id: str, at: float) -> Thread:
        """The thread, made if it is new, and marked as changed."""
        if id not in self.all:
            self._make_room()
            agent = Agent(id=id, number=self._seen, started=at, last_active=at)
            self._seen += 1
            self._session.agents[id] = agent
            self.all[id] = Thread(agent)
            for ending in self._early_endings.pop(id, ()):
                self.all[id].finish(ending)
        self.changed[id] = self.all[id]
        return self.all[id]

    def keep_for_later(self, ending: Finished) -> None:
        """An ending alone makes no agent: clients report some that are their own housekeeping."""
        kept = self._early_endings.setdefault(ending.agent, [])
        if ending not in kept:
            kept[:] = [*kept[-8:], ending]
        trim(self._early_endings, MOST_AGENTS)

    def classify(self, thread: Thread) -> None:
        id = thread.agent.id
        (self._resting if thread.running else self.running).pop(id, None)
        if thread.running:
            self.running[id] = thread
        elif id != MAIN:
            self._resting[id] = thread

    def _make_room(self) -> None:
        if len(self.all) >= MOST_AGENTS and self._resting:
            id = next(iter(self._resting))
            thread = self._resting.pop(id)
            for step in thread.agent.steps:
                self._steps.forget(step, thread)
            del self.all[id], self._session.agents[id]
            self.changed.pop(id, None)
