"""Which state a session is in, given its agents, its process and what it has left running."""

from collections.abc import Iterator

from sidelight.fleet import events as ev
from sidelight.fleet.jobs import Jobs
from sidelight.fleet.model import MAIN, Problem, Session, State
from sidelight.fleet.process import Exit, Process
from sidelight.fleet.thread import NEVER, OUTCOMES, Thread
from sidelight.fleet.threads import Threads
from sidelight.fleet.workflows import Workflows

DONE_SECONDS = 30 * 60
# With no process to ask, a turn that has been silent this long has lost its ending.
SILENT_SECONDS = 60 * 60
KILLED = "Its process was killed in mid-turn"
_UNANSWERED_SECONDS = 12 * 3600
_LAST_WORD_SECONDS = 60
_IDLE_PARENT_SECONDS = 5 * 60
_STOP_HOOK_SECONDS = 10 * 60  # the time that a hook gets by default
_WAKING_SECONDS = 2.0  # the end of background work wakes the main thread a moment later
_MAY_HAVE_FAILED = (State.FAILED, State.REFUSED, State.ENDED)


class StateRules:
    def __init__(
        self, session: Session, threads: Threads, process: Process, jobs: Jobs, workflows: Workflows
    ) -> None:
        self.understood: bool | None = None  # None until its files are read
        self._session = session
        self._threads = threads
        self._main = threads.main
        self._process = process
        self._jobs = jobs
        self._workflows = workflows
        self._cut_short: dict[str, float] = {}  # when an exit ended each agent that one did
        self._background_ended_at = NEVER
        self._released_at = NEVER  # when a turn that might have gone on did not

    def update(self, now: float) -> None:
        """Set the session's state, and the fields that follow from it."""
        session = self._session
        session.jobs = self._jobs.current(now, self._process.exited_at)
        session.state, session.since = self._state(now)
        finished = session.state in (State.DONE, State.IDLE) and session.main.state == "done"
        session.asks = self._main.asks if finished else None
        session.problem = session.main.problem if session.state in _MAY_HAVE_FAILED else None
        session.exited_at, session.pid = None, self._process.pid
        if exit := self._process.final_exit:
            session.exited_at, session.pid = exit.at, None
            if self._was_killed(exit):
                session.problem = Problem(kind="error", cause=KILLED, at=exit.at)

    def note_background_ending(self, at: float) -> None:
        self._background_ended_at = max(self._background_ended_at, at)

    def note_idle(self, at: float) -> None:
        """Call it before the process's status changes."""
        if self._may_go_on():
            self._released_at = max(self._released_at, at)

    def end_by_process(self, thread: Thread) -> None:
        """Nothing runs past an exit, nor the main thread past "idle", however late its lines."""
        key, id, active_at = self._session.key, thread.agent.id, thread.active_at
        self._process.note_alive(active_at)
        if active_at > NEVER:
            if exit := self._process.exit_after(active_at):
                thread.finish(ev.Finished(key, exit.at, "exit", id))
            if id == MAIN and self._process.idle_at > active_at:
                thread.finish(ev.Finished(key, self._process.idle_at, "recovered"))
        if thread.end and thread.end.ending == "exit":
            self._cut_short[id] = thread.end.at
        else:
            self._cut_short.pop(id, None)

    def lost_endings(self, now: float) -> Iterator[ev.Finished]:
        """Of what can no longer be running, though nothing said so."""
        status, watched = self._process.status, self._process.is_watched
        quiet = now - self._session.last_active
        if not watched:
            lost = quiet > (_UNANSWERED_SECONDS if self._session.requests else SILENT_SECONDS)
        elif status and status.status == "idle":
            lost = min(quiet, now - status.at) > _IDLE_PARENT_SECONDS
        else:
            return
        for id, thread in list(self._threads.running.items()):
            at = thread.agent.last_active
            spoke_last = thread.spoke_at >= at and not thread.pending
            if spoke_last and not watched and now - at > _LAST_WORD_SECONDS:
                yield ev.Finished(self._session.key, at, "stop", id)
            elif lost:
                yield ev.Finished(self._session.key, at, "recovered", id)

    def shift(self, seconds: float) -> None:
        self._background_ended_at += seconds
        self._released_at += seconds

    def _state(self, now: float) -> tuple[State, float]:
        session, main, status = self._session, self._main, self._process.status
        has_workflows = self._workflows.refresh(now, self._process.exited_at)
        if exit := self._process.final_exit:
            failed = self._was_killed(exit) and now - exit.at < DONE_SECONDS
            return State.FAILED if failed else State.ENDED, exit.at
        if self.understood is False and not session.hooks_seen:
            return State.UNKNOWN, session.last_active
        if session.requests:
            return State.NEEDS_YOU, session.requests[0].opened
        turn_began = session.turns[-1].started if session.turns else session.started
        lingers = self._may_go_on() and now - main.ended_at < _STOP_HOOK_SECONDS
        if self._threads.running or has_workflows or lingers:
            return State.WORKING, turn_began
        if status and status.status == "busy" and status.at > main.ended_at:
            return State.WORKING, status.at
        outcome = State(OUTCOMES.get(main.end.ending, "idle")) if main.end else State.IDLE
        woken = max(self._background_ended_at, self._jobs.ended_at)
        waking = woken > main.ended_at and now - woken < _WAKING_SECONDS
        # A timer must not hide a failure, which its next run would most likely meet too.
        if outcome in (State.DONE, State.IDLE) and (waking or session.jobs):
            return State.WORKING, turn_began
        session.compacting = session.advisor_busy = False
        if main.end is None:
            return State.IDLE, session.last_active
        if outcome == State.DONE:
            since = max(main.end.at, woken, self._released_at)
            return (outcome if now - since < DONE_SECONDS else State.IDLE), since
        return outcome, main.end.at

    def _was_killed(self, exit: Exit) -> bool:
        return exit.killed and exit.at in self._cut_short.values()

    def _may_go_on(self) -> bool:
        """A client that stays busy may go on: its user's hook objects, or another model tries."""
        status, end = self._process.status, self._main.end
        if status is None or end is None:
            return False
        return status.status == "busy" and status.at <= end.at and end.ending in ("stop", "refusal")
