"""The prompts of one session that wait on the user."""

import hashlib
import json
import math
from collections.abc import Callable, Iterable
from typing import Literal

import msgspec

from sidelight.fleet.events import RequestOpened, StatusRead
from sidelight.fleet.model import MAIN, Call, Request, ToolKind
from sidelight.fleet.thread import NEVER, Thread
from sidelight.fleet.turns import Turns

_MOST_OPEN = 200


class Requests:
    def __init__(self, key: str, turns: Turns) -> None:
        self._key = key
        self._turns = turns
        self._told: list[Request] = []
        self._dialog: StatusRead | None = None  # the process says that one is up
        self._closed_at = NEVER
        self._held_until: dict[str, float] = {}  # by request: the client shows no prompt before

    def open(self, event: RequestOpened, thread: Thread) -> None:
        if len(self._told) >= _MOST_OPEN or any(ask.id == event.id for ask in self._told):
            return
        use = event.use
        claimed = {ask.call_id for ask in self._told}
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
        self._told.append(request)

    def hold(self, id: str, held: bool, at: float) -> None:
        if any(ask.id == id for ask in self._told):
            self._held_until[id] = math.inf if held else at

    def close(self, which: Callable[[Request], bool], at: float) -> bool:
        closing = [ask for ask in self._told if which(ask)]
        if closing:
            self._told = [ask for ask in self._told if not which(ask)]
            for ask in closing:
                self._held_until.pop(ask.id, None)
            self._charge_wait(min(ask.opened for ask in closing), at)
        return bool(closing)

    def close_for_call(self, call: Call, at: float) -> bool:
        def is_for_call(ask: Request) -> bool:
            if ask.call_id:
                return ask.call_id == call.id
            return (ask.tool, ask.target) == (call.tool, call.target) and ask.opened <= at

        return self.close(is_for_call, at)

    def read_status(self, status: StatusRead) -> None:
        dialog, at = self._dialog, status.at
        if status.status == "alive":
            return
        if status.status in ("permission", "question"):
            self._dialog = dialog if dialog and dialog.at > self._closed_at else status
            return
        self._dialog = None

        def was_answered(ask: Request) -> bool:
            """No dialog is left, and until the tool has run nothing else tells of a "yes"."""
            shown_at = self._held_until.get(ask.id, ask.opened)
            return shown_at < at and (dialog is not None or ask.agent_id == MAIN)

        if not self.close(was_answered, at) and dialog and dialog.at > self._closed_at:
            self._charge_wait(dialog.at, at)

    def current(self, running: Iterable[Thread], turn_ended_at: float) -> list[Request]:
        """Those that hooks told of, or else the one that the process's status implies."""
        dialog = self._dialog
        if self._told or dialog is None or dialog.at <= max(self._closed_at, turn_ended_at):
            return list(self._told)
        id = f"{self._key}@{dialog.at}"
        calls = [
            (call, thread.agent.id)
            for thread in running
            for call in thread.pending.values()
            if call.kind != "spawn"
        ]
        if len(calls) != 1:  # naming the wrong command is worse than naming none
            kind: ToolKind = "ask" if dialog.status == "question" else "other"
            return [Request(id=id, agent_id=MAIN, kind=_kind(kind), opened=dialog.at)]
        call, agent = calls[0]
        request = Request(
            id=id,
            agent_id=agent,
            kind=_kind(call.kind),
            opened=dialog.at,
            tool=call.tool,
            tool_kind=call.kind,
            target=call.target,
            content=call.input,
            call_id=call.id,
        )
        return [request]

    def _charge_wait(self, opened: float, closed: float) -> None:
        """Requests that overlap cost the user's time once."""
        if turn := self._turns.at(opened):
            turn.waited += max(0.0, closed - max(opened, self._closed_at))
        self._closed_at = max(self._closed_at, closed)


def fingerprint(request: Request) -> str:
    """Of all that an allow would cover, so that one can never cover anything else."""
    asked = (request.id, request.tool, request.content, request.questions, request.cwd)
    return hashlib.sha256(json.dumps(msgspec.to_builtins(asked)).encode()).hexdigest()


def _kind(tool: ToolKind) -> Literal["permission", "question", "plan"]:
    return "question" if tool == "ask" else "plan" if tool == "plan" else "permission"
