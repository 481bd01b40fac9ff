"""Writing a scene as events for the real reducer, so that no scene shows an impossible fleet."""

from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any

from msgspec import Struct

from sidelight.fleet import events as ev
from sidelight.fleet.model import (
    MAIN,
    Ending,
    Limit,
    Moment,
    Outcome,
    Problem,
    Session,
    Spend,
    Text,
    Tokens,
)
from sidelight.fleet.reducer import Fleet
from sidelight.history.model import Task
from sidelight.sources.clients import CLIENTS
from sidelight.usage.summary import Week

NOW = datetime(2026, 12, 25, 14, 32, tzinfo=UTC).timestamp()  # a Friday
MINUTE, HOUR, DAY = 60, 3600, 86400
OPUS, SONNET, HAIKU = "claude-opus-5-5", "claude-sonnet-5-5", "claude-haiku-4-5"
GPT = "gpt-5.5"
_CLIENTS = {"claude": "Claude", "codex": "Codex", "opencode": "OpenCode"}


class Scene(Struct, kw_only=True):
    sessions: dict[str, Session]
    limits: list[Limit]
    timeline: list[Moment]
    week: Week | None
    warning: str | None = None
    tasks: list[Task] = []


class Stage:
    def __init__(self) -> None:
        self.prices: dict[Tokens, float | None] = {}
        self.fleet = Fleet(lambda model, tokens, *_: self.prices[tokens])
        self.models: dict[str, Spend] = {}
        self.ids = (f"id{number}" for number in count())

    def session(
        self, project: str, ago: float, model: str = OPUS, client: str = "claude", **facts: Any
    ) -> "Actor":
        id = next(self.ids)
        facts = {"cwd": f"/home/dev/{project}", "branch": "main", "via": "hook"} | facts
        actor = Actor(self, f"{client}:{id}", MAIN, model, NOW - ago)
        actor.tell(ev.SessionSeen, id, client, _CLIENTS[client], project=project, **facts)
        actor.tell(ev.AgentSeen, MAIN, model=model)
        return actor

    def scene(
        self, earlier_days: tuple[float, ...] = (0,) * 6, warning: str | None = None
    ) -> Scene:
        """`earlier_days` are in dollars, and are shared among the models like today's."""
        fleet = self.fleet
        fleet.tick(NOW)
        today = Spend()
        for spend in self.models.values():
            today = today.plus(spend)
        spends = [*(Spend(Tokens(int(usd * 400_000)), usd) for usd in earlier_days), today]
        first = datetime.fromtimestamp(NOW, UTC).date() - timedelta(days=6)
        times = sum(earlier_days) / today.priced_usd if today.priced_usd else 0
        models = {
            model: spend.plus(Spend(Tokens(int(usd * 400_000)), usd))
            for model, spend in sorted(self.models.items(), key=lambda item: -item[1].priced_usd)
            for usd in [spend.priced_usd * times]
        }
        week = Week({first + timedelta(days=n): spend for n, spend in enumerate(spends)}, models)
        return Scene(
            sessions=fleet.sessions,
            limits=fleet.limits,
            timeline=fleet.timeline,
            week=week,
            warning=warning,
        )


class Actor:
    """One agent, with a clock of its own that its deeds move on."""

    def __init__(self, stage: Stage, key: str, id: str, model: str, at: float) -> None:
        self.id, self.at = id, at
        self._stage, self._key, self._model = stage, key, model

    @property
    def session(self) -> Session:
        return self._stage.fleet.sessions[self._key]

    def tell(self, event: Any, *fields: Any, **named: Any) -> None:
        self._stage.fleet.apply(event(self._key, self.at, *fields, **named))

    def until(self, ago: float) -> "Actor":
        self.at = NOW - ago
        return self

    def prompt(self, text: str) -> None:
        self.tell(ev.Prompted, next(self._stage.ids), Text(text), "hook")
        self.at += 2

    def say(self, text: str) -> None:
        self.tell(ev.Said, next(self._stage.ids), "reply", Text(text), self.id)
        self.at += 1

    def call(
        self, tool: str, result: str = "", outcome: Outcome = "ok", took: float = 0.4, **given: Any
    ) -> str:
        id = next(self._stage.ids)
        self.tell(
            ev.CallStarted, id, CLIENTS["claude"].describe(tool, given, self.session.cwd), self.id
        )
        if outcome != "pending":
            self.at += took
            self.tell(ev.CallEnded, id, outcome, Text(result))
        self.at += 1
        return id

    def read(self, *paths: str) -> None:
        for path in paths:
            self.call("Read", f"1  // {path}", file_path=f"{self.session.cwd}/{path}")

    def ask(self, tool: str, **given: Any) -> str:
        """Open a request, and give its id."""
        id, call = next(self._stage.ids), next(self._stage.ids)
        use = CLIENTS["claude"].describe(tool, given, self.session.cwd)
        self.tell(ev.CallStarted, call, use, self.id)
        self.tell(ev.RequestOpened, id, use, self.id, call)
        return id

    def wait_for_user(self, command: str, seconds: float) -> None:
        self.ask("Bash", command=command)
        call = self.session.requests[-1].call_id
        self.at += seconds
        self.tell(ev.CallEnded, call, "ok")

    def spawn(self, type: str, task: str, model: str, workflow: str | None = None) -> "Actor":
        call = None
        if not workflow:
            call = self.call("Agent", "Started", description=task, subagent_type=type)
        child = Actor(self._stage, self._key, next(self._stage.ids), model, self.at)
        facts = {"tool_use_id": call, "workflow": workflow, "model": model}
        child.tell(ev.AgentSeen, child.id, type, task, self.id or None, **facts)
        child.tell(ev.Started, child.id)
        child.tell(ev.Said, next(self._stage.ids), "prompt", Text(task), child.id)
        return child

    def spend(self, thousands: int, usd: float | None) -> None:
        tokens = Tokens(thousands * 20, thousands * 30, thousands * 900, thousands * 50)
        self._stage.prices[tokens] = usd
        spend = Spend(tokens, usd or 0.0, tokens.total if usd is None else 0)
        self._stage.models[self._model] = self._stage.models.get(self._model, Spend()).plus(spend)
        self.tell(ev.Spent, next(self._stage.ids), self._model, tokens, self.id)
        self.tell(ev.FilesRead)

    def context(self, percent: int, effort: str) -> None:
        self.tell(ev.AgentSeen, self.id, effort=effort, context_window=200_000)
        self.tell(ev.ContextFilled, percent * 2000, self.id)

    def finish(self, answer: str = "", ending: Ending = "stop") -> None:
        if answer:
            self.tell(ev.Said, next(self._stage.ids), "reply", Text(answer), self.id)
        self.tell(ev.Finished, ending, self.id, None, Text(answer).first_line)

    def fail(self, kind: Any, cause: str, **facts: Any) -> None:
        problem = Problem(kind=kind, cause=cause, at=self.at, model=self._model, **facts)
        self.tell(ev.Finished, "refusal" if kind == "refusal" else "error", self.id, problem)
