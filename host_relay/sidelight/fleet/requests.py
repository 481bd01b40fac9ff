"""The prompts of one session that wait on the user."""

import hashlib
import json
import math
from bisect import insort
from collections.abc import Callable
from typing import Literal

import msgspec

from sidelight.fleet.events import RequestOpened, StatusRead
from sidelight.fleet.model import MAIN, Call, Request, ToolKind
from sidelight.fleet.thread import NEVER, Thread
from sidelight.fleet.threads import Threads
from sidelight.fleet.turns import Turns

_MOST_OPEN = 200
_MOST_REMEMBERED = 2000


class Requests:
    """Remembers what closes a request, so that one that is reported late does not stay open."""

    def __init__(self, key: str, turns: Turns) -> None:
        self._key = key
        self._turns = turns
        self._open: list[Request] = []  # oldest first
        self._held_until: dict[str, float] = {}  # by request: the client shows no prompt before
        self._closed: dict[str, float] = {}  # by request
        self._finished_at: dict[str, float] = {}  # by agent
        self._prompted_at = self._exited_at = NEVER
        self._first_dialog_at = math.inf  # the process's status tells of dialogs from then on
        self._no_dialog_at = NEVER
        self._dialog_at: float | None = None  # since when one has been up
        self._closed_at = NEVER  # of the last to close

    def open(self, event: RequestOpened, thread: Thread) -> None:
        known = event.id in self._closed or any(request.id == event.id for request in self._open)
        if known or len(self._open) >= _MOST_OPEN:
            return
        use = event.use
        claimed = {request.call_id for request in self._open}
        same = [
            c.id for c in thread.pending.values() if (c.tool, c.target) == (use.tool, use.target)
        ]
        request = Request(
            id=event.id,
            agent_id=event.agent,
            kind=_kind(use.kind),
            opened=event.at,
            tool=use.tool,
            tool_kind=use.kind,
            target=use.target,
            description=use.description,
            content=use.content,
            questions=use.questions,
            call_id=event.call_id or min(same, key=claimed.__contains__, default=None),
            cwd=event.cwd,
        )
        if self._is_over(request):
            _remember(self._closed, request.id, event.at)
        else:
            insort(self._open, request, key=lambda request: request.opened)

    def hold(self, id: str, held: bool, at: float) -> None:
        if any(request.id == id for request in self._open):
            self._held_until[id] = math.inf if held else at

    def close(self, id: str, at: float) -> None:
        self._close(lambda request: request.id == id, at)
        _remember(self._closed, id, at)

    def close_for_call(self, id: str, call: Call | None, at: float) -> bool:
        def is_for_call(request: Request) -> bool:
            if request.call_id or call is None:
                return request.call_id == id
            return (request.tool, request.target) == (
                call.tool,
                call.target,
            ) and request.opened <= at

        return self._close(is_for_call, at)

    def close_for_agent(self, agent: str, at: float) -> None:
        _remember(self._finished_at, agent, at)
        self._close(self._is_over, at)

    def close_before_prompt(self, at: float) -> None:
        self._prompted_at = max(self._prompted_at, at)
        self._close(self._is_over, at)

    def close_all(self, at: float) -> None:
        self._exited_at = max(self._exited_at, at)
        self._end_dialog(at)

    def read_status(self, status: StatusRead) -> None:
        if status.status in ("permission", "question"):
            self._first_dialog_at = min(self._first_dialog_at, status.at)
            is_new = self._dialog_at is None or self._dialog_at <= self._closed_at
            if is_new and status.at > self._no_dialog_at:
                self._dialog_at = status.at
            self._close(self._is_over, self._no_dialog_at)
        elif status.status != "alive":
            self._no_dialog_at = max(self._no_dialog_at, status.at)
            self._end_dialog(status.at)

    def current(self, threads: Threads, status: StatusRead | None) -> list[Request]:
        """Those that were reported, or else the one that the process's status implies."""
        if self._open or status is None or status.status not in ("permission", "question"):
            return list(self._open)
        turn_ended_at = NEVER if threads.running else threads.main.last_ended_at
        if status.at <= max(self._closed_at, turn_ended_at):
            return []
        still_up = self._dialog_at is not None and self._dialog_at > self._closed_at
        opened = self._dialog_at if self._dialog_at and still_up else status.at
        request = Request(
            id=f"{self._key}@{opened}",
            agent_id=MAIN,
            kind="question" if status.status == "question" else "permission",
            opened=opened,
            description=status.about,
        )
        # Naming the wrong command is worse than naming none.
        if not status.about and (only := _only_call(threads)):
            call, request.agent_id = only
            request.tool, request.tool_kind, request.target = call.tool, call.kind, call.target
            request.content, request.call_id = call.input, call.id
            if call.kind in ("ask", "plan"):
                request.kind = _kind(call.kind)
        return [request]

    def shift(self, seconds: float) -> None:
        for request in self._open:
            request.opened += seconds
        for times in (self._held_until, self._finished_at):
            for key in times:
                times[key] += seconds
        self._prompted_at += seconds
        self._exited_at += seconds
        self._first_dialog_at += seconds
        self._no_dialog_at += seconds
        self._dialog_at = self._dialog_at and self._dialog_at + seconds
        self._closed_at += seconds

    def _is_over(self, request: Request) -> bool:
        if request.opened <= max(self._finished_at.get(request.agent_id, NEVER), self._exited_at):
            return True
        # Until the tool has run, only the dialog's going tells of a "yes" in the terminal.
        dialog_gone = self._held_until.get(request.id, request.opened) < self._no_dialog_at
        if request.agent_id == MAIN:
            return dialog_gone or request.opened < self._prompted_at
        return dialog_gone and self._first_dialog_at < self._no_dialog_at

    def _end_dialog(self, at: float) -> None:
        closed = self._close(self._is_over, at)
        if self._dialog_at is not None and self._dialog_at <= at:
            if not closed and self._dialog_at > self._closed_at:
                self._charge_wait(self._dialog_at, at)
            self._dialog_at = None

    def _close(self, which: Callable[[Request], bool], at: float) -> bool:
        closing = [request for request in self._open if which(request)]
        for request in closing:
            self._open.remove(request)
            self._held_until.pop(request.id, None)
            _remember(self._closed, request.id, at)
        if closing:  # one that is still open may have begun the wait
            self._charge_wait(min(request.opened for request in (closing[0], *self._open[:1])), at)
        return bool(closing)

    def _charge_wait(self, opened: float, closed: float) -> None:
        """Requests that overlap cost the user's time once."""
        if turn := self._turns.at(max(opened, self._closed_at)):
            turn.waited += max(0.0, closed - max(opened, self._closed_at))
        self._closed_at = max(self._closed_at, closed)


def _only_call(threads: Threads) -> tuple[Call, str] | None:
    """With its agent, if exactly one call could be waiting for the user."""
    calls = (
        (call, id)
        for id, thread in threads.running.items()
        for call in thread.pending.values()
        if call.kind != "spawn"
    )
    first = next(calls, None)
    return None if next(calls, None) else first


def _remember(times: dict[str, float], key: str, at: float) -> None:
    times[key] = max(at, times.get(key, NEVER))
    if len(times) > _MOST_REMEMBERED:
        del times[next(iter(times))]


def fingerprint(request: Request) -> str:
    """Of all that an allow would cover, so that one can never cover anything else."""
    asked = (request.id, request.tool, request.content, request.questions, request.cwd)
    return hashlib.sha256(json.dumps(msgspec.to_builtins(asked)).encode()).hexdigest()


def _kind(tool: ToolKind) -> Literal["permission", "question", "plan"]:
    return "question" if tool == "ask" else "plan" if tool == "plan" else "permission"
