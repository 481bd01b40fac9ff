"""One session: its events in, its `Session` out."""

from sidelight.fleet import events as ev
from sidelight.fleet.jobs import Jobs
from sidelight.fleet.model import (
    MAIN,
    Ending,
    Moment,
    MomentKind,
    Session,
    Spend,
    Turn,
)
from sidelight.fleet.process import Exit, Process
from sidelight.fleet.requests import Requests
from sidelight.fleet.state import StateRules
from sidelight.fleet.steps import Steps
from sidelight.fleet.thread import NEVER
from sidelight.fleet.threads import Threads
from sidelight.fleet.timeline import Timeline
from sidelight.fleet.todos import Todos
from sidelight.fleet.turns import Turns
from sidelight.fleet.upkeep import Upkeep
from sidelight.fleet.workflows import Workflows

_HOOK_DELAY_SECONDS = 1.0  # a hook may wait its turn while the clock is read
_MOMENTS: dict[Ending, MomentKind] = {"stop": "done", "error": "failed", "refusal": "refused"}
_FACTS = (
    "account", "cwd", "project", "branch", "name", "title", "client_cost_usd", "transcript",
)  # fmt: skip
_AGENT_FACTS = {
    "type": "type", "task": "task", "parent": "parent_id", "tool_use_id": "tool_use_id",
    "workflow": "workflow_id", "background": "background", "model": "model", "effort": "effort",
    "context_window": "context_window",
}  # fmt: skip


class Tracker:
    """Hands each event to the part that it concerns, and brings the session up to date."""

    def __init__(self, first: ev.SessionSeen, number: int, timeline: Timeline, now: float) -> None:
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
        self.process = Process()
        self._spend = Spend()
        self._timeline = timeline
        self._threads = Threads(self.session, self.steps)
        self._main = self._threads.main
        self._requests = Requests(first.session, self.turns)
        self._jobs = Jobs()
        self._todos = Todos(self.session)
        self._upkeep = Upkeep(self.session)
        self._workflows = Workflows(self.session)
        self._now, self._hook_at = now, NEVER
        self._rules = StateRules(
            self.session, self._threads, self.process, self._jobs, self._workflows
        )

    def charge(self, agent_id: str, turn: Turn | None, spend: Spend, at: float) -> None:
        agent = self._threads.touch(agent_id, at).agent
        agent.spend, self._spend = agent.spend.plus(spend), self._spend.plus(spend)
        if turn:
            turn.spend = turn.spend.plus(spend)

    def set_clock(self, now: float, from_hook: bool = False) -> float:
        """If the clock has been set back, move the past back too. Returns by how much."""
        if from_hook:
            stepped = now < max(self._hook_at, self._now - _HOOK_DELAY_SECONDS)
        else:
            stepped = now < self._now
        newest = max(self.session.last_active, self.process.alive_at, self.process.exited_at)
        seconds = now - max(self._now, self._hook_at, newest) - 0.001
        if stepped or not from_hook:
            self._now = now
        if stepped or from_hook:
            self._hook_at = now
        if not stepped or newest < now:
            return 0
        self._shift(seconds)
        return seconds

    def apply(self, event: ev.Event) -> None:
        session, at, touch = self.session, event.at, self._threads.touch
        match event:
            case ev.Active():
                touch(event.agent, at).act(at)
            case ev.ContextFilled():
                thread = touch(event.agent, at)
                if at >= thread.context_at:
                    thread.context_at, thread.agent.context_tokens = at, event.tokens
            case ev.CallStarted():
                self._start_call(event)
            case ev.CallEnded():
                self._end_call(event)
            case ev.Said():
                self.steps.say(touch(event.agent, at), event)
            case ev.SessionSeen():
                for fact in _FACTS:
                    if (value := getattr(event, fact)) is not None:
                        setattr(session, fact, value)
                self.process.pid = event.pid or self.process.pid
                session.hooks_seen |= event.via == "hook"
                session.files_seen |= event.via == "file"
            case ev.Launched():
                self.process.note_alive(at)
            case ev.Exited():
                self._exit(event)
            case ev.StatusRead():
                self._read_status(event)
            case ev.FilesRead():
                self._rules.understood = event.understood
            case ev.Inherited():
                session.forked_from = event.origin
                self.turns.drop_until(at)
                self._timeline.drop(session.key, until=at)
            case ev.AgentSeen():
                self._see_agent(event)
            case ev.Prompted():
                self._prompt(event)
            case ev.Started():
                touch(event.agent, at).launch(at)
                self.process.note_alive(at)
            case ev.Finished():
                self._finish(event)
            case ev.MayHaveFinished():
                thread = touch(event.agent, at)
                thread.spoke_at = max(thread.spoke_at, at)
            case ev.RequestOpened():
                self._open_request(event)
            case ev.RequestHeld():
                self._requests.hold(event.id, event.held, at)
            case ev.RequestClosed():
                self._requests.close(event.id, at)
            case ev.TodoChanged():
                self._todos.change(event)
            case ev.TodosListed():
                self._todos.replace_all(event)
            case ev.WorkflowSeen():
                self._see_workflow(event)
            case ev.WorkflowAgentSeen():
                workflow = self._workflows.see_agent(event)
                self._note(workflow.id, "workflow", workflow.started, workflow.name)
            case ev.JobStarted():
                self._jobs.start(event)
            case ev.JobEnded():
                self._jobs.end(event)
            case ev.JobsListed():
                self._jobs.list_all(event)
            case ev.Advised():
                self._upkeep.advise(event)
            case ev.Compaction():
                if self._upkeep.compact(event):
                    self._note(f"compacted {session.compactions}", "compacted", at)

    def tick(self) -> list[str] | None:
        """The agents that the passing of time has changed, or None if it changed nothing."""
        session = self.session
        before = session.state, session.jobs, [w.state for w in session.workflows.values()]
        for ending in self._rules.lost_endings(self._now):
            self._finish(ending)
        agents = self.refresh()
        after = session.state, session.jobs, [w.state for w in session.workflows.values()]
        return agents if agents or before != after else None

    def refresh(self, at: float = NEVER) -> list[str]:
        """Bring the session up to date, and return the agents that may have changed."""
        session, threads, now = self.session, self._threads, max(self._now, at)
        for thread in threads.changed.values():
            self._rules.end_by_process(thread)
            threads.classify(thread)
            session.started = min(session.started, thread.agent.started)
            session.last_active = max(session.last_active, thread.agent.last_active)
        before = session.requests
        session.requests = self._requests.current(threads, self.process.status)
        for request in (*before, *session.requests) if before != session.requests else ():
            if request.agent_id in threads.all:
                threads.touch(request.agent_id, at)
        waiting = {request.agent_id: request for request in reversed(session.requests)}
        for id, thread in threads.changed.items():
            thread.refresh(waiting.get(id))
            self._workflows.follow(thread.agent)
        changed = list(threads.changed)
        threads.changed.clear()
        self.turns.follow(self._main)
        session.spend = self._spend if self._rules.understood else None
        self._rules.update(now)
        return changed

    def _shift(self, seconds: float) -> None:
        self._threads.changed |= self._threads.all
        for thread in self._threads.all.values():
            thread.shift(seconds)
        parts = self.process, self.turns, self._requests, self._jobs, self._todos, self._workflows
        for part in parts:
            part.shift(seconds)
        self.session.last_active += seconds
        self._rules.shift(seconds)

    def _prompt(self, event: ev.Prompted) -> None:
        turn, news = self.turns.start(event)
        main = self._threads.touch(MAIN, event.at)
        if news:
            main.act(event.at)
            self._requests.close_before_prompt(turn.started)
        self.steps.say(main, ev.Said(event.session, turn.started, turn.id, "prompt", event.text))
        self._note(turn.id, "prompt", turn.started, turn.prompt)

    def _open_request(self, event: ev.RequestOpened) -> None:
        thread = self._threads.touch(event.agent, event.at)
        thread.act(event.at)
        self._requests.open(event, thread)
        if event.call_id and (ended_at := self.steps.result_at(event.call_id)) is not None:
            self._requests.close(event.id, ended_at)
        self._note(event.id, "request", event.at, event.use.target or event.use.tool, event.agent)

    def _finish(self, event: ev.Finished) -> None:
        for request in self.session.requests if event.declined else ():
            if request.agent_id == event.agent and request.call_id:
                denial = ev.CallEnded(
                    event.session, event.at, request.call_id, "denied", sure=False
                )
                self._end_call(denial)
        self._requests.close_for_agent(event.agent, event.at)
        if event.agent not in self._threads.all:
            self._threads.keep_for_later(event)
            return
        thread = self._threads.touch(event.agent, event.at)
        thread.finish(event)
        name = f"end {event.agent}"
        if event.agent == MAIN:
            self.turns.end(event)
            turn = self.turns.at(event.at)
            name += turn.id if turn else ""
        elif thread.agent.background and thread.end:
            self._rules.note_background_ending(thread.ended_at)
        if thread.end is event:
            thread.agent.last_active = max(thread.agent.last_active, event.at)
            if event.ending != "exit":
                text = event.problem.cause if event.problem else thread.last_sentence()
                kind = _MOMENTS.get(event.ending, "stopped")
                self._note(name, kind, event.at, text, event.agent)

    def _exit(self, event: ev.Exited) -> None:
        at = event.at
        if not event.exact:
            at = max(at, self.session.last_active, self.process.alive_at)
        self.process.note_exit(Exit(at, event.killed))
        self._requests.close_all(at)
        for id in list(self._threads.running):
            self._finish(ev.Finished(self.session.key, at, "exit", id))
        self._threads.changed |= self._threads.all
        self._note("ended", "ended", at)

    def _read_status(self, event: ev.StatusRead) -> None:
        if event.status == "idle":
            self._rules.note_idle(event.at)
        self.process.note_status(event)
        self._requests.read_status(event)
        main = self._threads.touch(MAIN, event.at)
        if event.status == "idle" and main.running and main.active_at < event.at:
            self._finish(ev.Finished(event.session, event.at, "recovered"))

    def _see_agent(self, event: ev.AgentSeen) -> None:
        agent = self._threads.touch(event.agent, event.at).agent
        for fact, attribute in _AGENT_FACTS.items():
            if (value := getattr(event, fact)) not in (None, ""):
                setattr(agent, attribute, value)
        if agent.workflow_id:
            agent.tool_use_id = self._workflows.call_of(agent.workflow_id)
        elif agent.tool_use_id:
            self._link_call(agent.tool_use_id, agent.id)
        if agent.id != MAIN and (event.task or event.type):
            self._note(f"spawn {agent.id}", "spawned", agent.started, agent.task or "", agent.id)

    def _link_call(self, id: str, spawned: str) -> None:
        if found := self.steps.find(id):
            call, caller = found
            call.spawned = spawned
            self._threads.touch(caller.agent.id, call.started)

    def _start_call(self, event: ev.CallStarted) -> None:
        if known := self.steps.find(event.id):  # it may move from one agent to another
            self._threads.touch(known[1].agent.id, event.at)
        if early := self.steps.start(self._threads.touch(event.agent, event.at), event):
            self._end_call(early)

    def _end_call(self, event: ev.CallEnded) -> None:
        found = self.steps.end(event)
        if found is None:
            self._requests.close_for_call(event.id, None, event.at)
            return
        call, thread = found
        self._threads.touch(thread.agent.id, event.at)
        asked = self._requests.close_for_call(call.id, call, event.at)
        if asked and call.outcome == "interrupted" and not event.sure:
            call.outcome = "denied"

    def _see_workflow(self, event: ev.WorkflowSeen) -> None:
        workflow = self._workflows.see(event)
        if event.tool_use_id:
            self._link_call(event.tool_use_id, workflow.id)
            for agent in self.session.agents.values():
                if agent.workflow_id == workflow.id and not agent.tool_use_id:
                    self._threads.touch(agent.id, event.at).agent.tool_use_id = event.tool_use_id
        if event.outcome:
            self._rules.note_background_ending(event.at)
            for id, thread in list(self._threads.running.items()):
                if thread.agent.workflow_id == workflow.id:
                    self._finish(ev.Finished(event.session, event.at, "recovered", id))
        self._note(workflow.id, "workflow", workflow.started, workflow.name)

    def _note(
        self, name: str, kind: MomentKind, at: float, text: str = "", agent: str = MAIN
    ) -> None:
        moment = Moment(at=at, session=self.session.key, kind=kind, text=text, agent_id=agent)
        self._timeline.note(name, moment)
