"""The prompts of one session that wait on the user."""

import hashlib
import json
import math
from bisect import bisect_right, insort
from collections import deque
from typing import Literal

import msgspec
from msgspec.structs import replace

from sidelight.fleet.bounded import trim
from sidelight.fleet.events import RequestOpened, StatusRead
from sidelight.fleet.model import MAIN, Call, Request, Text, ToolKind
from sidelight.fleet.thread import NEVER, Thread
from sidelight.fleet.threads import Threads
from sidelight.fleet.turns import Turns

_MOST_OPEN = 200
_MOST_RECENT = 16
_MOST_REMEMBERED = 2000


class Requests:
    """Remembers what closes a request, so that one that is reported late does not stay open."""

    def __init__(self, key: str, turns: Turns) -> None:
        self._key = key
        self._turns = turns
        self._open: list[Request] = []  # oldest first
        self._recent: deque[Request] = deque(maxlen=_MOST_RECENT)  # closed
        self._held_until: dict[str, float] = {}  # by request: the client shows no prompt before
        self._answered_at: dict[str, float] = {}  # by request
        self._outlasting: str | None = None  # the request that a turn's end does not close
        # The recent times of what closes requests, in order.
        self._endings: dict[str, list[float]] = {}  # by agent
        self._prompts: list[float] = []
        self._exits: list[float] = []
        self._no_dialog: list[float] = []
        self._first_dialog_at = math.inf  # the process's status tells of dialogs from then on
        self._dialog_at: float | None = None  # since when one has been up
        self._charged_until = NEVER

    def open(self, event: RequestOpened, thread: Thread) -> None:
        known = any(request.id == event.id for request in (*self._open, *self._recent))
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
        if event.outlasts_turn:
            self._outlasting = event.id
        insort(self._open, request, key=lambda request: request.opened)
        self._close_answered()

    def hold(self, id: str, held: bool, at: float) -> None:
        if any(request.id == id for request in self._open):
            self._held_until[id] = math.inf if held else at

    def close(self, id: str, at: float) -> None:
        self._answer(id, at)
        self._close_answered()

    def close_for_call(self, id: str, call: Call | None, at: float) -> bool:
        """Whether a request was waiting on it."""
        for request in (*self._open, *self._recent):
            same = call and (request.tool, request.target) == (call.tool, call.target)
            if request.call_id == id or (same and not request.call_id and request.opened <= at):
                self._answer(request.id, at)
        return self._close_answered()

    def close_for_agent(self, agent: str, at: float) -> None:
        _note(self._endings.setdefault(agent, []), at)
        trim(self._endings, _MOST_REMEMBERED)
        self._close_answered()

    def close_before_prompt(self, at: float) -> None:
        _note(self._prompts, at)
        self._close_answered()

    def close_all(self, at: float) -> None:
        _note(self._exits, at)
        self._end_dialog(at)

    def read_status(self, status: StatusRead) -> None:
        if status.status in ("permission", "question"):
            self._first_dialog_at = min(self._first_dialog_at, status.at)
            is_new = self._dialog_at is None or self._dialog_at <= self._charged_until
            if is_new and _first_after(self._no_dialog, status.at) == math.inf:
                self._dialog_at = status.at
            self._close_answered()
        elif status.status != "alive":
            _note(self._no_dialog, status.at)
            self._end_dialog(status.at)

    def current(self, threads: Threads, status: StatusRead | None) -> list[Request]:
        """Those that were reported, or else the one that the process's status implies."""
        if self._open or status is None or status.status not in ("permission", "question"):
            return list(self._open)
        turn_ended_at = NEVER if threads.running else threads.main.last_ended_at
        # The status stays for a moment after its dialog has been answered.
        closed_at = max(map(self._closed_at, self._recent), default=NEVER)
        if status.at <= max(closed_at, turn_ended_at):
            return []
        still_up = self._dialog_at is not None and self._dialog_at > closed_at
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
        for request in (*self._open, *self._recent):
            request.opened += seconds
        for by_id in (self._held_until, self._answered_at):
            for id in by_id:
                by_id[id] += seconds
        for times in (*self._endings.values(), self._prompts, self._exits, self._no_dialog):
            times[:] = [at + seconds for at in times]
        self._first_dialog_at += seconds
        self._dialog_at = self._dialog_at and self._dialog_at + seconds
        self._charged_until += seconds

    def _answer(self, id: str, at: float) -> None:
        self._answered_at[id] = min(at, self._answered_at.get(id, math.inf))
        trim(self._answered_at, _MOST_REMEMBERED)

    def _closed_at(self, request: Request) -> float:
        """The first thing that closed it; infinite while it is open."""
        is_main, just_before = request.agent_id == MAIN, math.nextafter(request.opened, NEVER)
        shown_at = self._held_until.get(request.id, request.opened)
        if not is_main:  # some clients are "idle" while a subagent asks
            shown_at = max(shown_at, self._first_dialog_at)
        endings = [] if request.id == self._outlasting else self._endings.get(request.agent_id, [])
        return min(
            self._answered_at.get(request.id, math.inf),
            _first_after(endings, just_before),
            _first_after(self._exits, just_before),
            _first_after(self._prompts, request.opened) if is_main else math.inf,
            # Until the tool has run, only the dialog's going tells of a "yes" in the terminal.
            _first_after(self._no_dialog, shown_at),
        )

    def _close_answered(self) -> bool:
        """Whether any was."""
        closing = [(at, r) for r in self._open if (at := self._closed_at(r)) < math.inf]
        for at, request in sorted(closing, key=lambda item: item[0]):
            self._charge_wait(self._open[0].opened, at)  # the oldest began the wait
            self._open.remove(request)
            self._held_until.pop(request.id, None)
            self._answer(request.id, at)
            self._recent.append(replace(request, content=Text()))
        return bool(closing)

    def _end_dialog(self, at: float) -> None:
        closed = self._close_answered()
        if self._dialog_at is not None and self._dialog_at <= at:
            if not closed and self._dialog_at > self._charged_until:
                self._charge_wait(self._dialog_at, at)
            self._dialog_at = None

    def _charge_wait(self, opened: float, closed: float) -> None:
        """Requests that overlap cost the user's time once."""
        opened = max(opened, self._charged_until)
        if turn := self._turns.at(opened):
            turn.waited += max(0.0, closed - opened)
        self._charged_until = max(self._charged_until, closed)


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


def _note(times: list[float], at: float) -> None:
    if at not in times:
        insort(times, at)
        del times[:-_MOST_RECENT]


def _first_after(times: list[float], at: float) -> float:
    index = bisect_right(times, at)
    return times[index] if index < len(times) else math.inf


def fingerprint(request: Request) -> str:
    """Of all that an allow would cover, so that one can never cover anything else."""
    asked = (request.id, request.tool, request.content, request.questions, request.cwd)
    return hashlib.sha256(json.dumps(msgspec.to_builtins(asked)).encode()).hexdigest()


def _kind(tool: ToolKind) -> Literal["permission", "question", "plan"]:
    return "question" if tool == "ask" else "plan" if tool == "plan" else "permission"
