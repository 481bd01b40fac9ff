"""Requests whose hooks are held open for an answer. Only an answer ever decides one."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from sidelight.acts import Answer, Extras, Offer
from sidelight.concurrency import BackgroundTasks
from sidelight.control import audit
from sidelight.control.checks import Refused, check_answer
from sidelight.control.enrolment import Enrolments
from sidelight.errors import UserError
from sidelight.fleet.events import RequestClosed, RequestHeld
from sidelight.fleet.model import Request, Session
from sidelight.fleet.requests import fingerprint
from sidelight.live.store import FleetStore

LONGEST_WAIT_SECONDS = 1800  # for one that holds up its agent; well inside the hooks' own timeout
UNSEEN_SECONDS = 3.0  # for which an agent waits on a request that no device has in front
_REVIEW_SECONDS = 0.25

# Puts an allow or a deny where the hook will get it, or raises Refused. It may return a follow-up
# to await, such as a call to the client's daemon.
HandOver = Callable[[Answer], Awaitable[None] | None]


class Viewer(Protocol):
    """Somewhere that a user could answer from."""

    def attends(self, session: Session) -> bool: ...

    def has_in_front(self, subject: str) -> bool: ...


@dataclass
class _Held:
    """Its times are monotonic."""

    session: str
    request: Request
    subject: str
    extras: Extras
    hand_over: HandOver
    began: float
    in_front_at: float
    wait_from: float | None  # None if the terminal shows its own prompt meanwhile
    answered: "asyncio.Future[Answer]" = field(default_factory=asyncio.Future)


class HeldRequests:
    def __init__(self, store: FleetStore, enrolments: Enrolments) -> None:
        self._store = store
        self._enrolments = enrolments
        self._by_id: dict[str, _Held] = {}
        self._viewers: list[Viewer] = []
        self._follow_ups = BackgroundTasks()

    @contextmanager
    def viewed_by(self, viewer: Viewer) -> Iterator[None]:
        self._viewers.append(viewer)
        try:
            yield
        finally:
            self._viewers.remove(viewer)

    def offers(self) -> list[tuple[Session, str, Offer]]:
        """With each request's id. Those that hold up an agent come first, then the oldest."""
        standing = [held for held in self._by_id.values() if self._stands(held)]
        standing.sort(key=lambda held: held.wait_from is None)
        sessions = self._store.fleet.sessions
        return [(sessions[held.session], held.request.id, self._offer(held)) for held in standing]

    async def wait(
        self,
        session: str,
        request_id: str,
        holds_up_agent: bool,
        extras: Extras,
        hand_over: HandOver = lambda _: None,
    ) -> Answer | None:
        """Wait for an allow or a deny. None leaves the request to the terminal."""
        request = self.find(session, request_id)
        if request is None or request_id in self._by_id:
            return None
        now = time.monotonic()
        wait_from = now if holds_up_agent else None
        held = _Held(session, request, fingerprint(request), extras, hand_over, now, now, wait_from)
        if holds_up_agent:
            self._store.apply([RequestHeld(session, time.time(), request_id, held=True)])
        self._by_id[request_id] = held
        self._store.changed()
        try:
            while self._stands(held):
                await asyncio.wait([held.answered], timeout=_REVIEW_SECONDS)
        finally:
            del self._by_id[request_id]
            if holds_up_agent:
                self._store.apply([RequestHeld(session, time.time(), request_id, held=False)])
            self._store.changed()
        answer = held.answered.result() if held.answered.done() else None
        return answer if answer and answer.verdict != "terminal" else None

    def extend(self, subject: str) -> None:
        """The user is reading it, so its wait starts again."""
        for held in self._by_id.values():
            if held.subject == subject and held.wait_from is not None and self._stands(held):
                held.wait_from = time.monotonic()
                self._store.changed()

    def answer(self, device: str, answer: Answer) -> None:
        """Hand it to the hook that asked, and log it. Raises Refused."""
        held = self._by_id.get(answer.request)
        if not (held and held.session == answer.session and self._stands(held)):
            raise Refused("the request has gone")
        check_answer(answer, held.request, self._offer(held))
        follow_up = None if answer.verdict == "terminal" else held.hand_over(answer)
        session = self._store.fleet.sessions[held.session]
        self._store.warn("audit", audit.record(device, session, answer, True, request=held.request))
        held.answered.set_result(answer)
        self._store.changed()
        if follow_up:
            self._follow_ups.start(self._follow(follow_up, device, session, held, answer))
        elif answer.verdict != "terminal":
            self._close(answer)

    def release(self, session: str) -> None:
        """The user is going to its terminal, where a held request's prompt would be missing."""
        for held in self._by_id.values():
            if held.session == session and held.wait_from is not None and self._stands(held):
                held.answered.set_result(Answer(session, held.request.id, "terminal"))

    def find(self, session: str, request_id: str) -> Request | None:
        known = self._store.fleet.sessions.get(session)
        requests = known.requests if known else []
        return next((request for request in requests if request.id == request_id), None)

    async def _follow(
        self, follow_up: Awaitable[None], device: str, session: Session, held: _Held, answer: Answer
    ) -> None:
        try:
            await follow_up
        except UserError as error:
            audit.record(device, session, answer, False, str(error), held.request)
            self._store.failures.tell(f"{error} See its terminal.")
        else:
            self._close(answer)

    def _close(self, answer: Answer) -> None:
        self._store.apply([RequestClosed(answer.session, time.time(), id=answer.request)])

    def _offer(self, held: _Held) -> Offer:
        request, settings = held.request, self._store.settings
        unanswerable = request.kind == "question" and not request.questions
        can_allow = not (request.content.cut or settings.privacy or unanswerable)
        extras = held.extras
        if not can_allow:
            extras = Extras(reason=extras.reason, stop=extras.stop)
        end = self._end_of_wait(held)
        # Rounded, so that the same wait gives the same offer.
        deadline = None if end is None else round(end + time.time() - time.monotonic(), 1)
        reasons = tuple(settings.deny_reasons) if extras.reason else ()
        return Offer(deadline, held.subject, can_allow, extras, reasons)

    def _end_of_wait(self, held: _Held) -> float | None:
        if held.wait_from is None:
            return None
        settings = self._store.settings
        wait = max(settings.approval_wait_seconds, settings.away * settings.away_wait_seconds)
        return min(held.wait_from + wait, held.began + LONGEST_WAIT_SECONDS)

    def _stands(self, held: _Held) -> bool:
        """Whether the hook should go on waiting. Also notes when it was last in front of a user."""
        settings, now = self._store.settings, time.monotonic()
        if held.answered.done() or not settings.approvals:
            return False
        if self.find(held.session, held.request.id) is not held.request:
            return False
        if (end := self._end_of_wait(held)) is None:
            return True
        if settings.away and self._enrolments.exist():
            return now < end
        session = self._store.fleet.sessions[held.session]
        viewers = [viewer for viewer in self._viewers if viewer.attends(session)]
        if any(viewer.has_in_front(held.subject) for viewer in viewers):
            held.in_front_at = now
        return bool(viewers) and now < min(end, held.in_front_at + UNSEEN_SECONDS)
