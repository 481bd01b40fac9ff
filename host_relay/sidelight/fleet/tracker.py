"""One session: its events in, its state out."""

from typing import Any

from sidelight.fleet import events as ev
from sidelight.fleet.jobs import Jobs
from sidelight.fleet.model import MAIN, Agent, Moment, Problem, Session, Spend, State, Turn
from sidelight.fleet.replies import first_sentence
from sidelight.fleet.requests import Requests
from sidelight.fleet.steps import Steps
from sidelight.fleet.thread import NEVER, OUTCOMES, Thread
from sidelight.fleet.timeline import Timeline
from sidelight.fleet.turns import Turns
from sidelight.fleet.work import Work

DONE_SECONDS = 30 * 60
# With no process to ask, a turn that has been silent this long has lost its ending.
SILENT_SECONDS = 60 * 60
_UNANSWERED_SECONDS = 12 * 3600
_LAST_WORD_SECONDS = 60
_IDLE_PARENT_SECONDS = 5 * 60
_STOP_HOOK_SECONDS = 10 * 60  # the time that a hook gets by default
_WAKING_SECONDS = 2.0  # a background agent's end wakes the main thread a moment later
KILLED = "Its process was killed in mid-turn"
_MOST_AGENTS = 2000
_MAY_HAVE_FAILED = (State.FAILED, State.REFUSED, State.ENDED)
_FACTS = (
    "account",
    "cwd",
    "project",
    "branch",
    "name",
    "title",
    "client_cost_usd",
    "transcript",
    "pid",
)
_AGENT_FACTS = {
    "type": "type", "task": "task", "parent": "parent_id", "tool_use_id": "tool_use_id",
    "workflow": "workflow_id", "background": "background", "model": "model", "effort": "effort",
    "context_window": "context_window",
}  # fmt: skip


class Tracker:
    def __init__(self, first: ev.SessionSeen, number: int, timeline: Timeline) -> None:
        self.session = Session(
            key=first.session,
            number=number,
            id=first.id,
            client=first.client,
            client_name=first.client_name,
            machine=first.machine,
            started=first.at,
            last_active=first.at,
            since=first.at,
            agents={},
        )
        self.turns = Turns(self.session.turns)
        self.steps = Steps()
        self.spend = Spend()
        self._timeline = timeline
        self._requests = Requests(first.session, self.turns)
        self._work = Work(self.session)
        self._jobs = Jobs()
        self._threads: dict[str, Thread] = {}
        self._running: dict[str, Thread] = {}
        self._touched: dict[str, Thread] = {}
        self._workflow_calls: dict[str, str] = {}
        self._agents_seen = 0
        self._main = self.thread(MAIN, first.at)
        self._status: ev.StatusRead | None = None
        self._alive_at = self._exited_at = self._background_ended_at = NEVER
        self._released_at = NEVER  # when a turn that might have gone on did not
        self._understood: bool | None = None  # None until its files are read

    @property
    def has_process(self) -> bool:
        return self._status is not None

    def thread(self, id: str, at: float) -> Thread:
        if id not in self._threads:
            self._make_room()
            agent = Agent(id=id, number=self._agents_seen, started=at, last_active=at)
            self._agents_seen += 1
            self.session.agents[id] = agent
            self._threads[id] = Thread(agent)
        self._touched[id] = self._threads[id]
        return self._threads[id]

    def charge(self, agent_id: str, turn: Turn | None, spend: Spend, at: float) -> None:
        agent = self.thread(agent_id, at).agent
        agent.spend, self.spend = agent.spend.plus(spend), self.spend.plus(spend)
        if turn:
            turn.spend = turn.spend.plus(spend)

    def apply(self, event: ev.Event) -> None:
        session, at = self.session, event.at
        match event:
            case ev.SessionSeen():
                for fact in _FACTS:
                    if (value := getattr(event, fact)) is not None:
                        setattr(session, fact, value)
                session.hooks_seen |= event.via == "hook"
                session.files_seen |= event.via == "file"
            case ev.Launched():
                self._alive_at = max(self._alive_at, at)
            case ev.Exited():
                self._exit(max(at, session.last_active, self._alive_at), event.killed)
            case ev.StatusRead():
                self._read_status(event)
            case ev.FilesRead():
                self._understood = event.understood
            case ev.Inherited():
                session.forked_from = event.origin
                self.turns.drop_until(at)
                self._timeline.drop(lambda each: each.session == session.key and each.at <= at)
            case ev.AgentSeen():
                self._see_agent(event)
            case ev.Prompted():
                self._prompt(event)
            case ev.Started():
                thread = self.thread(event.agent, at)
                if thread.end is None:
                    thread.act(at)
            case ev.Active():
                self.thread(event.agent, at).act(at)
            case ev.Finished():
                self._finish(event)
            case ev.MayHaveFinished():
                self.thread(event.agent, at).spoke_at = at
            case ev.Said():
                self.steps.say(self.thread(event.agent, at), event)
            case ev.CallStarted():
                self.steps.start(self.thread(event.agent, at), event)
            case ev.CallEnded():
                self._end_call(event)
            case ev.ContextFilled():
                thread = self.thread(event.agent, at)
                if at >= thread.context_at:
                    thread.context_at, thread.agent.context_tokens = at, event.tokens
            case ev.RequestOpened():
                thread = self.thread(event.agent, at)
                thread.act(at)
                self._requests.open(event, thread)
                self._note(event.id, "request", at, event.use.target or event.use.tool, event.agent)
            case ev.RequestHeld():
                self._requests.hold(event.id, event.held, at)
            case ev.RequestClosed():
                self._requests.close(lambda ask: ask.id == event.id, at)
            case ev.TaskChanged():
                self._work.change_task(event)
            case ev.TasksListed():
                self._work.list_tasks(event)
            case ev.WorkflowSeen():
                self._see_workflow(event)
            case ev.JobStarted():
                self._jobs.start(event)
            case ev.JobEnded():
                self._jobs.end(event)
            case ev.JobsListed():
                self._jobs.list_all(event)
            case ev.Advised():
                self._work.advise(event)
            case ev.Compaction():
                if self._work.compact(event):
                    self._note(f"compacted {session.compactions}", "compacted", at)

    def tick(self, now: float) -> list[str] | None:
        """The agents that the passing of time has changed, or None if it changed nothing."""
        session = self.session
        before = session.state, session.jobs, [w.state for w in session.workflows.values()]
        self._recover(now)
        recovered = bool(self._touched)
        agents = self.refresh(now)
        after = session.state, session.jobs, [w.state for w in session.workflows.values()]
        return agents if recovered or before != after else None

    def _recover(self, now: float) -> None:
        """End what can no longer be running, though nothing said so."""
        status = self._status
        if status is None:
            patience = _UNANSWERED_SECONDS if self.session.requests else SILENT_SECONDS
            lost = now - self.session.last_active > patience
        else:
            quiet_since = max(status.at, self.session.last_active)
            lost = status.status == "idle" and now - quiet_since > _IDLE_PARENT_SECONDS
        for id, thread in list(self._running.items()):
            at = thread.agent.last_active
            spoke_last = thread.spoke_at >= at and not thread.pending
            if spoke_last and status is None and now - at > _LAST_WORD_SECONDS:
                self._finish(ev.Finished(self.session.key, at, "stop", id))
            elif lost:
                self._finish(ev.Finished(self.session.key, at, "recovered", id))

    def refresh(self, now: float) -> list[str]:
        """Bring the session up to date, and return the agents that may have changed."""
        session = self.session
        for id, thread in list(self._touched.items()):
            if thread.running and thread.active_at <= self._exited_at:  # a line that came late
                self._finish(ev.Finished(session.key, self._exited_at, "exit", id))
            session.started = min(session.started, thread.agent.started)
            session.last_active = max(session.last_active, thread.agent.last_active)
            self._alive_at = max(self._alive_at, thread.active_at)
            if thread.running:
                self._running[id] = thread
            else:
                self._running.pop(id, None)
        before = session.requests
        turn_ended_at = NEVER if self._running else self._main.ended_at
        session.requests = self._requests.current(self._running.values(), turn_ended_at)
        for ask in (*before, *session.requests):
            if ask.agent_id in self._threads:
                self._touched[ask.agent_id] = self._threads[ask.agent_id]
        waiting = {ask.agent_id for ask in session.requests} if session.requests else ()
        for id, thread in self._touched.items():
            thread.refresh(id in waiting)
        changed = list(self._touched)
        self._touched.clear()
        session.jobs = self._jobs.current(now, self._exited_at)
        self.turns.follow(self._main)
        session.spend = self.spend if self._understood else None
        session.state, session.since = self._state(now)
        session.problem = self._main.agent.problem if session.state in _MAY_HAVE_FAILED else None
        finished = session.state in (State.DONE, State.IDLE) and session.main.state == "done"
        session.asks = self._main.asks if finished else None
        return changed

    def _state(self, now: float) -> tuple[State, float]:
        session, main, status = self.session, self._main, self._status
        exited = self._exited_at if self._exited_at > NEVER else None
        workflows = self._work.refresh_workflows(now, exited)
        session.exited_at = exited if self._exited_at >= self._alive_at else None
        if exited is not None and exited >= self._alive_at:
            session.pid = None
            problem = main.agent.problem
            if problem and problem.cause == KILLED and now - exited < DONE_SECONDS:
                return State.FAILED, exited
            return State.ENDED, exited
        if self._understood is False and not session.hooks_seen:
            return State.UNKNOWN, session.last_active
        if session.requests:
            return State.NEEDS_YOU, session.requests[0].opened
        lingers = self._may_go_on() and now - main.ended_at < _STOP_HOOK_SECONDS
        busy = lingers or (status and status.status == "busy" and status.at > main.ended_at)
        woken = self._background_ended_at
        waking = woken > main.ended_at and now - woken < _WAKING_SECONDS
        if self._running or workflows or busy or waking or session.jobs:
            began = session.turns[-1].started if session.turns else session.started
            if status and busy and not lingers and not self._running and not workflows:
                began = status.at
            return State.WORKING, began
        session.compacting = session.advisor_busy = False
        if main.end is None:
            return State.IDLE, session.last_active
        state = State(OUTCOMES.get(main.end.ending, "idle"))
        if state == State.DONE:
            since = max(main.end.at, woken, self._released_at)
            return (state if now - since < DONE_SECONDS else State.IDLE), since
        return state, main.end.at

    def _may_go_on(self) -> bool:
        """A client that stays busy may go on: its user's hook objects, or another model tries."""
        status, end = self._status, self._main.end
        if status is None or end is None:
            return False
        return status.status == "busy" and status.at <= end.at and end.ending in ("stop", "refusal")

    def _prompt(self, event: ev.Prompted) -> None:
        turn, news = self.turns.start(event)
        main = self.thread(MAIN, event.at)
        if news:
            main.act(event.at)
            self._requests.close(
                lambda ask: ask.agent_id == MAIN and ask.opened < turn.started, turn.started
            )
        self.steps.say(main, ev.Said(event.session, turn.started, turn.id, "prompt", event.text))
        self._note(turn.id, "prompt", turn.started, turn.prompt)

    def _finish(self, event: ev.Finished) -> None:
        if event.agent not in self._threads:
            return
        thread = self.thread(event.agent, event.at)
        for ask in self.session.requests if event.declined else ():
            if ask.agent_id == event.agent and ask.call_id:
                denial = ev.CallEnded(event.session, event.at, ask.call_id, "denied", sure=False)
                self._end_call(denial)
        thread.finish(event)
        self._requests.close(
            lambda ask: ask.agent_id == event.agent and ask.opened <= event.at, event.at
        )
        name = f"end {event.agent}"
        if event.agent == MAIN:
            self.turns.end(event)
            turn = self.turns.at(event.at)
            name += turn.id if turn else ""
        elif thread.agent.background and not thread.running:
            self._background_ended_at = max(self._background_ended_at, thread.ended_at)
        if thread.end is event and event.ending != "exit":
            text = event.problem.cause if event.problem else first_sentence(event.answer)
            self._note(name, OUTCOMES.get(event.ending, "stopped"), event.at, text, event.agent)

    def _exit(self, at: float, killed: bool) -> None:
        if killed and self._running:
            problem = Problem(kind="error", cause=KILLED, at=at)
            self._finish(ev.Finished(self.session.key, at, "error", MAIN, problem))
        self._exited_at, self._status = max(self._exited_at, at), None
        self._requests.read_status(ev.StatusRead(self.session.key, at, "idle"))
        self._requests.close(lambda ask: True, at)
        for id in list(self._running):
            self._finish(ev.Finished(self.session.key, at, "exit", id))
        self._note("ended", "ended", at)

    def _read_status(self, event: ev.StatusRead) -> None:
        if event.status == "idle" and self._may_go_on():
            self._released_at = event.at
        self._status = event
        self._alive_at = max(self._alive_at, event.at)
        self._requests.read_status(event)
        if event.status == "idle" and self._main.running and self._main.active_at < event.at:
            self._finish(ev.Finished(event.session, event.at, "recovered"))

    def _see_agent(self, event: ev.AgentSeen) -> None:
        agent = self.thread(event.agent, event.at).agent
        for fact, attribute in _AGENT_FACTS.items():
            if (value := getattr(event, fact)) not in (None, ""):
                setattr(agent, attribute, value)
        if agent.workflow_id:
            agent.tool_use_id = self._workflow_calls.get(agent.workflow_id)
        elif agent.tool_use_id and (found := self.steps.find(agent.tool_use_id)):
            found[0].spawned = agent.id
        if agent.id != MAIN and (event.task or event.type):
            self._note(f"spawn {agent.id}", "spawned", agent.started, agent.task or "", agent.id)

    def _end_call(self, event: ev.CallEnded) -> None:
        if found := self.steps.end(event):
            call, thread = found
            self._touched[thread.agent.id] = thread
            asked = self._requests.close_for_call(call, event.at)
            if asked and call.outcome == "interrupted" and not event.sure:
                call.outcome = "denied"

    def _see_workflow(self, event: ev.WorkflowSeen) -> None:
        workflow = self._work.see_workflow(event)
        if event.tool_use_id and (found := self.steps.find(event.tool_use_id)):
            found[0].spawned = workflow.id
            self._workflow_calls[workflow.id] = event.tool_use_id
            for agent in self.session.agents.values():
                if agent.workflow_id == workflow.id:
                    agent.tool_use_id = agent.tool_use_id or event.tool_use_id
        if event.outcome:
            self._background_ended_at = max(self._background_ended_at, event.at)
            for id, thread in list(self._running.items()):
                if thread.agent.workflow_id == workflow.id:
                    self._finish(ev.Finished(event.session, event.at, "recovered", id))
        self._note(workflow.id, "workflow", workflow.started, workflow.name)

    def _note(self, name: str, kind: Any, at: float, text: str = "", agent: str = MAIN) -> None:
        moment = Moment(at=at, session=self.session.key, kind=kind, text=text, agent_id=agent)
        self._timeline.note(name, moment)

    def _make_room(self) -> None:
        if len(self._threads) < _MOST_AGENTS:
            return
        for id, thread in self._threads.items():
            if id != MAIN and not thread.running:
                for step in thread.agent.steps:
                    self.steps.forget(step, thread)
                del self._threads[id], self.session.agents[id]
                self._touched.pop(id, None)
                return
