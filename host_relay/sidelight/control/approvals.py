"""Requests whose hooks wait on the desk. Nothing but a display's answer ever decides one."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from sidelight.acts import Answer, Offer
from sidelight.control import audit
from sidelight.fleet.events import RequestClosed, RequestHeld
from sidelight.fleet.model import Request, Session
from sidelight.fleet.requests import fingerprint
from sidelight.live.store import FleetStore

_REVIEW_SECONDS = 0.25

HandOver = Callable[[Answer], bool]  # puts an allow or a deny where the hook will get it


@dataclass
class Hold:
    session: str
    request: str
    asked: Request  # by the hook
    deadline: float | None  # monotonic
    offer: Offer
    hand_over: HandOver
    answered: "asyncio.Future[Answer]" = field(default_factory=asyncio.Future)


class Approvals:
    def __init__(self, hub: FleetStore, attended: Callable[[Session], bool]) -> None:
        """`attended` says whether a display that can answer for a session is connected."""
        self._hub = hub
        self._attended = attended
        self._holds: dict[str, Hold] = {}

    def offers(self) -> dict[str, Offer]:
        return {id: hold.offer for id, hold in self._holds.items() if self._stands(hold)}

    async def decide(
        self, session: str, request: str, holds_up_agent: bool, hand_over: HandOver = lambda _: True
    ) -> Answer | None:
        """Wait for an allow or a deny. None leaves the request to the terminal."""
        asked = self._find(session, request)
        if asked is None or request in self._holds:
            return None
        hold = Hold(session, request, asked, None, Offer(), hand_over)
        if holds_up_agent:
            wait = self._hub.settings.approval_wait_seconds
            hold.deadline, hold.offer = time.monotonic() + wait, Offer(time.time() + wait)
            self._hub.apply([RequestHeld(session, time.time(), request, held=True)])
        self._holds[request] = hold
        self._hub.changed()
        try:
            while self._stands(hold):
                await asyncio.wait([hold.answered], timeout=_REVIEW_SECONDS)
        finally:
            del self._holds[request]
            if holds_up_agent:
                self._hub.apply([RequestHeld(session, time.time(), request, held=False)])
            self._hub.changed()
        answer = hold.answered.result() if hold.answered.done() else None
        return answer if answer and answer.verdict != "terminal" else None

    def answer(self, display: str, answer: Answer) -> bool:
        """Whether the answer was handed to the hook that asked."""
        hold = self._holds.get(answer.request)
        asked = self._find(answer.session, answer.request)
        if asked is None:
            return False
        taken = (
            hold is not None
            and hold.asked is asked
            and self._stands(hold)
            and (answer.verdict != "allow" or self._can_allow(asked, answer))
            and (answer.verdict == "terminal" or hold.hand_over(answer))
        )
        audit.record(display, self._hub.fleet.sessions[answer.session], asked, answer, taken)
        if hold and taken:
            hold.answered.set_result(answer)
            self._hub.changed()
            if answer.verdict != "terminal":
                self._hub.apply([RequestClosed(answer.session, time.time(), id=answer.request)])
        return taken

    def _can_allow(self, asked: Request, answer: Answer) -> bool:
        """The screens offer nothing else; this does not rest on them."""
        if answer.subject != fingerprint(asked) or asked.content.cut or self._hub.settings.privacy:
            return False
        if asked.kind == "question" and not asked.questions:
            return False
        return len(answer.choices) == len(asked.questions) and all(
            picks
            and (question.multiple or len(picks) == 1)
            and all(0 <= pick < len(question.options) for pick in picks)
            for question, picks in zip(asked.questions, answer.choices, strict=True)
        )

    def _stands(self, hold: Hold) -> bool:
        asked = self._find(hold.session, hold.request)
        if hold.answered.done() or not self._hub.settings.approvals:
            return False
        if asked is not hold.asked:
            return False
        session = self._hub.fleet.sessions[hold.session]
        return hold.deadline is None or (
            time.monotonic() < hold.deadline and self._attended(session)
        )

    def _find(self, session: str, request: str) -> Request | None:
        known = self._hub.fleet.sessions.get(session)
        return next((ask for ask in known.requests if ask.id == request), None) if known else None
