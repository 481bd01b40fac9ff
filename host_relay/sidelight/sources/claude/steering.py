"""Stopping and prompting Claude Code: by keys where its pane is certain, or else by its hooks."""

import asyncio
import time
from contextlib import suppress

import msgspec

from sidelight.errors import UserError
from sidelight.fleet import events as ev
from sidelight.fleet.model import Session
from sidelight.sources.claude.answers import has_terminal
from sidelight.sources.claude.prompts import SENT, STOPPED
from sidelight.sources.records import decode
from sidelight.sources.steering import Lookup, Routes, Steerer, SteeringContext

_WAITER_SECONDS = 3.0  # the hook that waits for a prompt starts just after a turn's end
_REVIEW_SECONDS = 5.0
_MOST_KNOWN = 2000


class ClaudeSteerer(Steerer):
    """Its tables are by session id."""

    def __init__(self, context: SteeringContext) -> None:
        self._context = context
        self._panes = Lookup(context.find_pane, context.changed)
        self._can_decide: dict[str, None] = {}  # hooks from release 0.1 cannot
        self._stops: dict[str, tuple[Session, asyncio.Future[None]]] = {}
        self._waiters: dict[str, asyncio.Future[bytes | None]] = {}
        self._woken: set[str] = set()  # they will have a waiter again at their turn's end

    def routes(self, session: Session) -> Routes:
        if self._panes.get(session):
            return Routes("now", prompt=True)
        can_wake = session.id in self._waiters or session.id in self._woken
        return Routes("next_tool" if session.id in self._can_decide else None, can_wake)

    async def stop(self, session: Session) -> None:
        if pane := self._panes.get(session):
            try:
                return await asyncio.to_thread(pane.send_escape)
            except UserError:
                if session.id not in self._can_decide:
                    raise
        self._stops[session.id] = entry = session, asyncio.Future[None]()
        try:
            await entry[1]
        finally:
            if self._stops.get(session.id) is entry:
                del self._stops[session.id]

    async def prompt(self, session: Session, text: str) -> None:
        """Keys make a true prompt. A hook's text counts for less, but leaves a draft alone."""
        pane = self._panes.get(session)
        if pane is not None and bool(await asyncio.to_thread(pane.can_paste, text)):
            await asyncio.to_thread(pane.paste_prompt, text)
            return
        deadline = time.monotonic() + _WAITER_SECONDS
        while session.id not in self._waiters and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
        if (waiter := self._waiters.pop(session.id, None)) and not waiter.done():
            self._woken.add(session.id)
            waiter.set_result(f"{SENT}{text}".encode())
        elif pane:
            await asyncio.to_thread(pane.paste_prompt, text)  # which says what is in the way
        else:
            raise UserError("Its hook no longer waits for one.")

    def check(self, body: bytes) -> bytes | None:
        """No hook can stop a tool that is running, or a reply that is streaming."""
        hook = decode(_NAMES, body)
        if hook.session_id not in self._can_decide:
            self._can_decide[hook.session_id] = None
            if len(self._can_decide) > _MOST_KNOWN:
                del self._can_decide[next(iter(self._can_decide))]
            self._context.changed()
        if hook.session_id not in self._stops:
            return None
        session, stopped = self._stops[hook.session_id]
        agent = session.agents.get(hook.agent_id) if hook.agent_id else session.main
        if stopped.done() or agent is None or agent.background:
            return None
        output: dict[str, object] = {"continue": False, "stopReason": STOPPED}
        if hook.hook_event_name == "PreToolUse":  # or the tool would still run
            output["hookSpecificOutput"] = {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": STOPPED,
            }
        # No hook tells of such an end.
        self._context.apply([ev.Finished(session.key, time.time(), "interrupt", agent.id)])
        if agent is session.main:
            stopped.set_result(None)
        return msgspec.json.encode(output)

    async def wait_for_prompt(self, body: bytes) -> bytes | None:
        hook = decode(_NAMES, body)
        id = hook.session_id
        self._woken.discard(id)
        if hook.agent_id or not await asyncio.to_thread(has_terminal, id, self._context.dirs):
            return None
        if (earlier := self._waiters.get(id)) and not earlier.done():
            earlier.set_result(None)
        self._waiters[id] = waiter = asyncio.Future[bytes | None]()
        self._context.changed()
        try:
            while self._context.could_be_asked():
                with suppress(TimeoutError):
                    return await asyncio.wait_for(asyncio.shield(waiter), _REVIEW_SECONDS)
            return None
        finally:
            if self._waiters.get(id) is waiter:
                del self._waiters[id]
                self._context.changed()


class _Names(msgspec.Struct):
    """Little enough to decode on the event loop, however large the body."""

    session_id: str
    hook_event_name: str | None = None
    agent_id: str | None = None


_NAMES = msgspec.json.Decoder(_Names)
