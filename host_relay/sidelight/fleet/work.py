"""A session's task list, workflows, advisor calls and compactions."""

from copy import copy

from sidelight.fleet.events import Advised, Compaction, TaskChanged, TasksListed, WorkflowSeen
from sidelight.fleet.model import Phase, Session, Workflow
from sidelight.fleet.thread import NEVER

STALLED_SECONDS = 10 * 60
ABANDONED_SECONDS = 60 * 60
_SAME_COMPACTION_SECONDS = 5.0


class Work:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._tasks: dict[str, tuple[float, str, str]] = {}  # changed at, status, title
        self._listed_at = NEVER
        self._advice: dict[str, bool] = {}
        self._compacted_at = NEVER
        self._workflow_news: dict[str, float] = {}

    def change_task(self, event: TaskChanged) -> None:
        at, status, title = self._tasks.get(event.id, (NEVER, "pending", ""))
        if event.status and event.at >= at:
            at, status = event.at, event.status
        self._tasks[event.id] = at, status, event.title or title
        self._count_tasks()

    def list_tasks(self, event: TasksListed) -> None:
        if event.at >= self._listed_at:
            self._listed_at = event.at
            self._tasks = {str(n): (event.at, *task) for n, task in enumerate(event.tasks)}
            self._count_tasks()

    def advise(self, event: Advised) -> None:
        self._advice[event.id] = event.done or self._advice.get(event.id, False)
        session = self._session
        session.advisor_calls, session.advisor_busy = len(self._advice), not self._advice[event.id]
        session.advisor_at = max(session.advisor_at or NEVER, event.at)

    def compact(self, event: Compaction) -> bool:
        """Whether one has just been completed."""
        news = event.at > self._compacted_at + (_SAME_COMPACTION_SECONDS if event.done else 0)
        self._session.compacting = news and not event.done
        if news and event.done:
            self._compacted_at = event.at
            self._session.compactions += 1
        return news and event.done

    def see_workflow(self, event: WorkflowSeen) -> Workflow:
        workflow = self._session.workflows.setdefault(
            event.id, Workflow(id=event.id, name="workflow", started=event.at)
        )
        workflow.name = event.name or workflow.name
        workflow.started = min(workflow.started, event.at)
        if event.phases is not None:  # copied, since an event may be applied again
            workflow.phases = [
                Phase(title=phase.title, agents=[copy(agent) for agent in phase.agents])
                for phase in event.phases
            ]
        if event.outcome and event.at >= self._workflow_news.get(event.id, NEVER) - 2:
            workflow.state, workflow.ended = event.outcome, event.at
        elif event.tool_use_id and workflow.ended is not None and event.at > workflow.ended:
            workflow.state, workflow.ended = "running", None  # resumed
        if event.tool_use_id:
            self._workflow_news[event.id] = max(self._workflow_news.get(event.id, NEVER), event.at)
        return workflow

    def refresh_workflows(self, now: float, exited_at: float | None) -> bool:
        """Whether any runs. `exited_at` is when the session last did, if it has."""
        running = False
        for workflow in self._session.workflows.values():
            if workflow.ended is not None:
                continue
            news = self._workflow_news.get(workflow.id, workflow.started)
            for phase in workflow.phases:
                for cell in phase.agents:
                    if agent := self._session.agents.get(cell.agent_id or "?"):
                        news = max(news, agent.last_active)
                        if cell.state in ("working", "needs_you") and agent.state != "idle":
                            cell.state = "working" if agent.state == "done" else agent.state
            if now - news > ABANDONED_SECONDS or (exited_at or NEVER) >= news:
                workflow.state = "abandoned"
            else:
                workflow.state = "stalled" if now - news > STALLED_SECONDS else "running"
                running = True
        return running

    def _count_tasks(self) -> None:
        tasks = [
            (status, title) for _, status, title in self._tasks.values() if status != "deleted"
        ]
        session = self._session
        session.tasks_total = len(tasks)
        session.tasks_done = sum(status == "completed" for status, _ in tasks)
        session.task = next((title for status, title in tasks if status == "in_progress"), None)
