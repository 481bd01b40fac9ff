"""What any front end may do without enrolment, since it makes no agent do anything."""

import asyncio
from collections.abc import Mapping
from typing import Protocol

from sidelight.acts import Receipt, SessionAction
from sidelight.control.held import HeldRequests
from sidelight.control.steering import Steering
from sidelight.errors import UserError
from sidelight.fleet.model import Session
from sidelight.live.store import FleetStore
from sidelight.settings.store import update_settings

_DONE = {
    "read": "Read",
    "dismiss": "Dismissed",
    "undismiss": "Restored",
    "mute": "Muted",
    "unmute": "Unmuted",
}


class OtherMachine(Protocol):
    async def perform(self, action: SessionAction) -> Receipt: ...


class Actions:
    def __init__(
        self,
        store: FleetStore,
        held_requests: HeldRequests,
        steering: Steering,
        machines: Mapping[str, OtherMachine],
    ) -> None:
        self._store = store
        self._held_requests = held_requests
        self._steering = steering
        self._machines = machines

    async def perform(self, action: SessionAction) -> Receipt:
        """Going to a terminal can take seconds. The rest return at once."""
        fleet, key = self._store.fleet, action.session
        if (session := fleet.sessions.get(key)) is None:
            return Receipt(False, "The session has gone")
        receipt = Receipt(True, _DONE.get(action.kind, ""))
        if action.kind in ("dismiss", "undismiss"):
            fleet.dismiss(key, action.kind == "dismiss")
        elif action.kind in ("mute", "unmute"):
            fleet.mute(key, action.kind == "mute")
        elif action.kind != "read":
            receipt = await self._on_its_machine(session, action)
        if action.kind in ("read", "go") and receipt.taken:
            fleet.mark_read(key)
        self._store.marks_changed()
        return receipt

    async def set_away(self, away: bool) -> Receipt:
        """While away, an agent waits `away_wait_seconds` for a device that is not in use."""
        try:
            await asyncio.to_thread(update_settings, {("away",): away})
        except UserError:
            return Receipt(False, "Cannot save the settings")
        await self._store.reload_settings()
        return Receipt(True, "Away" if away else "Back")

    async def _on_its_machine(self, session: Session, action: SessionAction) -> Receipt:
        if action.kind == "go":
            self._held_requests.release(session.key)
        if session.machine:
            return await self._machines[session.machine].perform(action)
        if action.kind == "cancel_prompt":
            cancelled = self._steering.cancel(session, action.prompt)
            return Receipt(cancelled, "Cancelled" if cancelled else "It has already been sent")
        return await asyncio.to_thread(_go, session)


def _go(session: Session) -> Receipt:
    from sidelight.control.terminals import go

    visit = go(session)
    return Receipt(visit.ok, visit.text)
