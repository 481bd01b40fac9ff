"""A session's workflow runs, each with its phases and their agents."""

from copy import copy

from sidelight.fleet.events import WorkflowAgentSeen, WorkflowSeen
from sidelight.fleet.model import Agent, Phase, Session, Workflow, WorkflowAgent
from sidelight.fleet.thread import NEVER

STALLED_SECONDS = 10 * 60
ABANDONED_SECONDS = 60 * 60
_SAME_MOMENT_SECONDS = 2.0


class _Run:
    def __init__(self, workflow: Workflow) -> None:
        self.workflow = workflow
        self.call_id: str | None = None
        self.launched_at = NEVER  # of its last launch: a run can be resumed
        self.active_at = NEVER  # of its agents
        self.ending: WorkflowSeen | None = None
        self.slots: dict[str, WorkflowAgent] = {}  # as reported one by one
        self.live_phases: list[Phase] = []  # which hold those
        self.listed_phases: list[Phase] | None = None  # as reported whole


class Workflows:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._runs: dict[str, _Run] = {}
        self._unfinished: dict[str, _Run] = {}
        self._slots: dict[str, tuple[_Run, WorkflowAgent]] = {}  # by agent

    def call_of(self, id: str) -> str | None:
        """The tool call that launched it."""
        return self._runs[id].call_id if id in self._runs else None

    def see(self, event: WorkflowSeen) -> Workflow:
        run = self._run(event.id, event.at)
        run.workflow.name = event.name or run.workflow.name
        if event.phases is not None:  # copied, since an event may be applied again
            run.listed_phases = [
                Phase(title=phase.title, agents=[copy(slot) for slot in phase.agents])
                for phase in event.phases
            ]
            for phase in run.listed_phases:
                for slot in phase.agents:
                    self._link(run, slot)
        if event.tool_use_id:
            run.call_id, run.launched_at = event.tool_use_id, max(run.launched_at, event.at)
        if event.outcome and (run.ending is None or event.at >= run.ending.at):
            run.ending = event
        self._settle(run)
        return run.workflow

    def see_agent(self, event: WorkflowAgentSeen) -> Workflow:
        run = self._run(event.workflow, event.at)
        if (slot := run.slots.get(event.slot)) is None:
            slot = run.slots[event.slot] = WorkflowAgent(label=event.label, state=event.state)
            phase = next((p for p in reversed(run.live_phases) if p.title == event.phase), None)
            if phase is None:
                run.live_phases.append(phase := Phase(title=event.phase))
            phase.agents.append(slot)
        self._slots.pop(slot.agent_id or "", None)  # an attempt that is being tried again
        slot.state, slot.agent_id = event.state, event.agent
        self._link(run, slot)
        self._settle(run)
        return run.workflow

    def follow(self, agent: Agent) -> None:
        """An agent has changed."""
        if agent.id in self._slots:
            run, slot = self._slots[agent.id]
            run.active_at = max(run.active_at, agent.last_active)
            is_open = run.workflow.ended is None and slot.state in ("working", "needs_you")
            if is_open and agent.state != "idle":  # only the run can say that a result was taken
                slot.state = "working" if agent.state == "done" else agent.state

    def refresh(self, now: float, exited_at: float) -> bool:
        """Whether any is running."""
        running = False
        for run in self._unfinished.values():
            news = max(run.workflow.started, run.launched_at, run.active_at)
            if now - news > ABANDONED_SECONDS or exited_at >= news:
                run.workflow.state = "abandoned"
            else:
                run.workflow.state = "stalled" if now - news > STALLED_SECONDS else "running"
                running = True
        return running

    def shift(self, seconds: float) -> None:
        for run in self._unfinished.values():
            run.workflow.started += seconds
            run.launched_at += seconds
            run.active_at += seconds

    def _run(self, id: str, at: float) -> _Run:
        if id not in self._runs:
            self._session.workflows[id] = Workflow(id=id, name="workflow", started=at)
            self._runs[id] = _Run(self._session.workflows[id])
        workflow = self._runs[id].workflow
        workflow.started = min(workflow.started, at)
        return self._runs[id]

    def _link(self, run: _Run, slot: WorkflowAgent) -> None:
        if slot.agent_id:
            self._slots[slot.agent_id] = run, slot
            if agent := self._session.agents.get(slot.agent_id):
                self.follow(agent)

    def _settle(self, run: _Run) -> None:
        workflow, ending = run.workflow, run.ending
        if ending and ending.outcome and ending.at >= run.launched_at - _SAME_MOMENT_SECONDS:
            workflow.state, workflow.ended = ending.outcome, ending.at
            workflow.phases = run.listed_phases or run.live_phases
            self._unfinished.pop(workflow.id, None)
        else:
            workflow.ended = None
            workflow.phases = run.live_phases or run.listed_phases or []
            self._unfinished[workflow.id] = run
