"""What a Claude session leaves behind that will wake it: shells, monitors, timers and goals."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from sidelight.fleet import events as ev
from sidelight.fleet.model import Job, JobKind
from sidelight.sources.records import Millis, number_at, string_at
from sidelight.sources.session import remember

_UNBOUNDED_SECONDS = 60 * 60  # how long to wait for work that names no deadline
_SCHEDULE_SECONDS = 7 * 24 * 3600  # for a recurring job whose lifetime is not given
_LATE_SECONDS = 2 * 60  # timers fire on the minute, and a goal's check may be tried again
_JITTER_SECONDS = 30 * 60  # the client spreads recurring jobs out
_NEXT_PROMPT_SECONDS = 30
_MOST_REMEMBERED = 500
_WAKEUP, _GOAL, _QUEUE = "wakeup", "goal", "queue"  # a session has at most one of each
# Subagents and teammates are followed as agents, and an idle teammate is still listed.
_NOT_JOBS = ("subagent", "teammate", "dream")
# A server or a watcher is not meant to end, so it wakes nobody.
_ENDLESS = re.compile(
    r"\b(?:npm|pnpm|yarn|bun|deno|make|just|task|turbo|nx|next|nuxt|astro|expo|ng|wrangler|fastapi)"
    r"\s+(?:\S+\s+){0,3}?(?:dev|start|preview|storybook)\b"
    r"|(?<![\w/.-])(?:serve|server|runserver|bootRun)(?![\w/.-])|--watch\b|\b(?:cargo|dotnet) watch"
    r"|\b(?:http\.server|http-server|uvicorn|gunicorn|nodemon|ngrok|port-forward|phx\.server)\b"
    r"|\b(?:flask|streamlit) run\b|\bjupyter[ -](?:lab|notebook)\b|\bvite\b(?! build)|\brails s\b"
    r"|\bcompose (?:-\S+ \S+ )*up\b|\b(?:tail|logs|journalctl) (?:\S+ ){0,4}?-[fF]\b"
    r"|\b(?:node|python3?|bun|tsx) \S*(?:server|app)\.\w+|\bsleep infinity\b"
    r"|\b(?:[Ss]tart|[Rr]un|[Ll]aunch)\w* (?:\w+ ){0,3}(?:dev server|watcher|daemon)\b"
)
_TEAMMATE_RESTS = re.compile(
    r'<teammate-message teammate_id="([^"]+)"[^<>]*>\s*\{"type": ?"(?:idle_notification|shutdown_)'
)


class BackgroundTask(Struct):
    """As a Stop hook lists it."""

    id: str = ""
    type: str = ""
    status: str = ""
    description: str | None = None
    command: str | None = None
    agent_type: str | None = None


class Cron(Struct):
    """As a Stop hook lists it."""

    id: str = ""
    prompt: str = ""
    recurring: bool = True
    loop: bool = False
    next_fire_at: Millis | None = None


class Jobs:
    def __init__(self, key: str) -> None:
        self._key = key
        self._kinds: dict[str, JobKind] = {}  # of every job that it has had
        self._shells: list[str] = []  # started since the last prompt
        self._scheduled_prompts: dict[str, str] = {}  # the job, by its prompt
        self._goal: str | None = None
        self._queued = 0

    def call_ended(
        self, at: float, tool: str, given: dict[str, Any], result: dict[str, Any]
    ) -> Iterator[ev.Event]:
        """For a call that succeeded."""
        about = string_at(given, "description") or string_at(given, "reason") or ""
        if id := string_at(result, "backgroundTaskId"):
            yield from self._shell(at, id, about, string_at(given, "command") or "")
        elif tool == "Monitor" and (id := string_at(result, "taskId")):
            timeout = None if result.get("persistent") else number_at(result, "timeoutMs")
            expires_at = at + timeout / 1000 + _NEXT_PROMPT_SECONDS if timeout else None
            yield self._start(at, Job(id, "monitor", about), expires_at)
        elif tool == "CronCreate" and (id := string_at(result, "id")):
            recurring = result.get("recurring", given.get("recurring")) is not False
            cron = Cron(id, string_at(given, "prompt") or "", recurring)
            cron.next_fire_at = number_at(result, "nextFireAt")
            lifetime = (number_at(result, "maxAgeMs") or 0) / 1000 or _SCHEDULE_SECONDS
            yield self._timer(at, cron, at + lifetime)
        elif tool == "CronDelete":
            yield ev.JobEnded(self._key, at, str(given.get("id")))
        elif tool == "ScheduleWakeup":
            delay = number_at(given, "delaySeconds") or _UNBOUNDED_SECONDS
            due = number_at(result, "scheduledFor")
            if given.get("stop") or due == 0:
                yield ev.JobEnded(self._key, at, _WAKEUP)
            else:
                prompt = string_at(given, "prompt") or ""
                cron = Cron(_WAKEUP, prompt, False, True, due or (at + delay) * 1000)
                yield self._timer(at, cron)
        elif result.get("status") == "remote_launched" and (id := string_at(result, "taskId")):
            yield self._start(at, Job(id, "other", about), at + _UNBOUNDED_SECONDS)

    def listed(
        self, at: float, tasks: list[BackgroundTask] | None, crons: list[Cron] | None
    ) -> Iterator[ev.Event]:
        """A Stop hook says what is left. Old clients give neither list."""
        if tasks is not None:
            running = [task for task in tasks if task.status in ("running", "pending")]
            for task in running:
                about = task.description or ""
                if task.id in self._kinds or task.type in _NOT_JOBS:
                    continue
                if task.type == "shell":
                    yield from self._shell(at, task.id, about, task.command or "")
                else:
                    kind: JobKind = "monitor" if task.type == "monitor" else "other"
                    yield self._start(at, Job(task.id, kind, about), at + _UNBOUNDED_SECONDS)
            ids = tuple(task.id for task in running)
            yield ev.JobsListed(self._key, at, ("shell", "monitor", "other"), ids)
        if crons is not None:
            timers = [self._timer(at, cron) for cron in crons]
            yield from timers
            ids = tuple(timer.job.id for timer in timers)
            yield ev.JobsListed(self._key, at, ("wakeup", "schedule"), ids)

    def follow_otherwise(self, id: str) -> None:
        """A task that is followed as a workflow is no job."""
        remember(self._kinds, id, "other", _MOST_REMEMBERED)

    def is_scheduled(self, prompt: str) -> bool:
        """A hook tells of a timer's prompt as if the user had typed it."""
        return prompt in self._scheduled_prompts

    def fired(self, at: float, id: str) -> Iterator[ev.Event]:
        """A timer has. The transcript names a wake-up by an id that it never gave before."""
        if self._kinds.get(id) != "schedule":
            yield ev.JobEnded(self._key, at, id if id in self._kinds else _WAKEUP)

    def prompted(self, at: float) -> Iterator[ev.Event]:
        """A shell that outlasts the user's next prompt is not what the session is waiting for."""
        shells, self._shells = self._shells, []
        for id in shells:
            yield ev.JobEnded(self._key, at, id)

    def teammate_started(self, at: float, name: str) -> ev.Event:
        """In a pane of its own, where it is another session."""
        return self._start(at, Job(f"@{name}", "teammate", name), at + _UNBOUNDED_SECONDS)

    def heard_from_agents(self, at: float, text: str) -> Iterator[ev.Event]:
        for name in _TEAMMATE_RESTS.findall(text):
            yield ev.JobEnded(self._key, at, f"@{name}")

    def set_goal(self, at: float, condition: str | None) -> Iterator[ev.Event]:
        self._goal = condition
        if condition is None:
            yield ev.JobEnded(self._key, at, _GOAL)

    def queue_changed(self, at: float, operation: str) -> Iterator[ev.Event]:
        change = {"enqueue": 1, "dequeue": -1, "remove": -1}.get(operation, -self._queued)
        self._queued = max(0, self._queued + change)
        if operation != "enqueue":
            yield ev.JobEnded(self._key, at, _QUEUE)

    def turn_ended(self, at: float) -> Iterator[ev.Event]:
        """An open goal is checked next, or a queued prompt is taken. Either may come to nothing."""
        if self._goal is not None:
            yield self._start(at, Job(_GOAL, "goal", self._goal), at + _LATE_SECONDS)
        if self._queued:
            self._queued = 0
            yield self._start(at, Job(_QUEUE, "prompt"), at + _NEXT_PROMPT_SECONDS)

    def interrupted(self, at: float) -> Iterator[ev.Event]:
        yield ev.JobEnded(self._key, at, _GOAL)

    def restarted(self, at: float) -> ev.Event:
        """Only schedules come back when a session is resumed."""
        return ev.JobsListed(self._key, at, ("shell", "monitor", "teammate", "other"), ())

    def _shell(self, at: float, id: str, about: str, command: str) -> Iterator[ev.Event]:
        if id not in self._kinds:
            remember(self._kinds, id, "shell", _MOST_REMEMBERED)
            if not _ENDLESS.search(f"{command[:1000]}\n{about[:200]}"):
                self._shells = [*self._shells[-_MOST_REMEMBERED:], id]
                yield self._start(at, Job(id, "shell", about or command), at + _UNBOUNDED_SECONDS)

    def _timer(self, at: float, cron: Cron, lasts_until: float | None = None) -> ev.JobStarted:
        id = _WAKEUP if cron.loop else cron.id
        remember(self._scheduled_prompts, cron.prompt, id)
        due_at = cron.next_fire_at / 1000 if cron.next_fire_at else None
        expires_at = lasts_until or at + _SCHEDULE_SECONDS
        if due_at and not (cron.recurring and lasts_until):
            expires_at = max(at, due_at) + (_JITTER_SECONDS if cron.recurring else _LATE_SECONDS)
        job = Job(id, "schedule" if cron.recurring else "wakeup", cron.prompt, due_at)
        return self._start(at, job, expires_at)

    def _start(self, at: float, job: Job, expires_at: float | None) -> ev.JobStarted:
        remember(self._kinds, job.id, job.kind, _MOST_REMEMBERED)
        job = Job(job.id, job.kind, " ".join(job.description[:300].split()), job.due_at)
        return ev.JobStarted(self._key, at, job, expires_at)
