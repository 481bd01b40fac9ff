"""The one way from a front end to an agent.

    with gate.connect(identity) as device:
        offer = device.offers()[request.id]
        ticket = device.present(Part(offer.subject))  # this is going on its screen
        device.shown(ticket)  # it has been drawn
        receipt = device.press(ticket, Answer(key, request.id, "allow", subject=offer.subject))

A front end reports what it showed and what was pressed. The gate checks the device and its screen,
and has `held.py` or `steering.py` check the act itself.
"""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from sidelight.acts import (
    ENROLMENT,
    Act,
    Answer,
    Controls,
    Offer,
    Part,
    Prompt,
    Receipt,
    grant_subject,
    prompt_subject,
)
from sidelight.control import audit
from sidelight.control.checks import Refused
from sidelight.control.enrolment import Enrolments, Identity
from sidelight.control.held import HeldRequests
from sidelight.control.steering import Sender, Steering
from sidelight.fleet.model import Session
from sidelight.live.store import FleetStore

GUARD_SECONDS = 0.5  # a press this soon after a screen changed was meant for the one before
_MOST_READINGS = 64  # subjects of which a device's pages are remembered


class Gate:
    def __init__(
        self,
        store: FleetStore,
        enrolments: Enrolments,
        held_requests: HeldRequests,
        steering: Steering,
    ) -> None:
        self._store = store
        self._enrolments = enrolments
        self._held_requests = held_requests
        self._steering = steering

    @contextmanager
    def connect(
        self,
        identity: Identity,
        shows: Callable[[Session], bool] = lambda _: True,
        on_failure: Callable[[str], None] = lambda _: None,
    ) -> Iterator["Device"]:
        """For as long as a user could be looking at it.

        `shows` is its filter of sessions. `on_failure` hears, in a few words, of an act that was
        taken but did not reach its agent.
        """
        device = Device(
            identity, shows, self._store, self._enrolments, self._held_requests, self._steering
        )
        try:
            with self._held_requests.viewed_by(device), self._store.failures.listening(on_failure):
                yield device
        finally:
            device.close()


@dataclass
class _Screen:
    ticket: int
    parts: tuple[Part, ...]
    is_private: bool  # privacy was on, so that it hid the content
    shown_at: float | None = None  # monotonic
    spent: bool = False


class _Paging(NamedTuple):
    """One way of cutting a subject into pages."""

    subject: str
    layout: str
    page_count: int
    is_private: bool


class Device:
    """One screen from which a user can act: a display, a browser's tab, a Stream Deck."""

    def __init__(
        self,
        identity: Identity,
        shows: Callable[[Session], bool],
        store: FleetStore,
        enrolments: Enrolments,
        held_requests: HeldRequests,
        steering: Steering,
    ) -> None:
        self._identity = identity
        self._shows = shows
        self._store = store
        self._enrolments = enrolments
        self._held_requests = held_requests
        self._steering = steering
        self._screen: _Screen | None = None
        self._pages_seen: dict[_Paging, set[int]] = {}
        self._closed = False

    @property
    def can_answer(self) -> bool:
        return not self._closed and self._is_trusted()

    @property
    def may_enrol(self) -> bool:
        """Whether to ask "Answer from here?", as a `Part` whose subject is ENROLMENT."""
        return self._identity.enrols_itself and self._is_eligible() and not self._is_trusted()

    def offers(self) -> dict[str, Offer]:
        """By request id, most urgent first."""
        offers = self._held_requests.offers() if self.can_answer else []
        return {id: offer for session, id, offer in offers if self._shows(session)}

    def controls(self) -> dict[str, Controls]:
        """By session key, for those that can be steered or have prompts queued."""
        sessions = self._store.fleet.sessions.values() if self.can_answer else ()
        found = ((s.key, self._steering.controls(s)) for s in sessions if self._shows(s))
        return {key: controls for key, controls in found if controls}

    def present(self, *parts: Part) -> int:
        """Say what is going on the screen, and get its ticket. Every earlier ticket is void.

        Call it whenever the parts or the meaning of a button change, and after each press. With
        no parts, nothing is in front of the user.
        """
        self._screen = _Screen(1 + secrets.randbelow(2**29), parts, self._store.settings.privacy)
        return self._screen.ticket

    def shown(self, ticket: int) -> None:
        """Say that the screen has been drawn. The guard time runs from here."""
        screen = self._screen
        if not screen or screen.ticket != ticket or screen.shown_at is not None:
            return
        screen.shown_at = time.monotonic()
        for part in screen.parts:
            key = _Paging(part.subject, part.layout, part.count, screen.is_private)
            is_paging = any(paging.subject == part.subject for paging in self._pages_seen)
            pages = self._pages_seen[key] = self._pages_seen.pop(key, set())
            if 0 <= part.index < part.count and part.index not in pages:
                pages.add(part.index)
                if is_paging and self.can_answer:
                    self._held_requests.extend(part.subject)
        for key in list(self._pages_seen)[:-_MOST_READINGS]:
            del self._pages_seen[key]

    def has_seen(self, subject: str) -> bool:
        """Whether every page was shown here. One shown under privacy counts only under it."""
        return any(
            paging.subject == subject and len(pages) == paging.page_count > 0
            for paging, pages in self._pages_seen.items()
            if self._store.settings.privacy or not paging.is_private
        )

    def press(self, ticket: int, act: Act) -> Receipt:
        """Take the act, or say why not. Unless its session has gone, it is logged."""
        name, session = self._identity.name, self._store.fleet.sessions.get(act.session)
        if session is None:
            return Receipt(False, "Not taken: the session has gone")
        try:
            self._check(ticket, act, session)
            if isinstance(act, Answer):
                self._held_requests.answer(name, act)
                return Receipt(True, _sent(act))
            return Receipt(True, self._steering.take(Sender(name, self._is_trusted), act))
        except Refused as refusal:
            asked = (
                self._held_requests.find(act.session, act.request)
                if isinstance(act, Answer)
                else None
            )
            audit.record(name, session, act, taken=False, note=str(refusal), request=asked)
            return Receipt(False, f"Not taken: {refusal}")

    async def enrol(self, ticket: int) -> str | None:
        """After a hold on the question. Return the secret that the device must keep.

        None if it was not taken; UserError if it cannot be saved.
        """
        try:
            self._spend(ticket, {ENROLMENT})
        except Refused:
            return None
        if self._closed or not self.may_enrol:
            return None
        secret = await self._enrolments.add(self._identity)
        self._identity = replace(self._identity, secret=secret)
        self._store.changed()
        return secret

    def attends(self, session: Session) -> bool:
        """Whether it may answer for that session."""
        return self.can_answer and self._shows(session)

    def has_in_front(self, subject: str) -> bool:
        """Whether that request, or one of its rules, is on this screen."""
        parts = self._screen.parts if self._screen else ()
        return any(part.subject.startswith(subject) for part in parts)

    def close(self) -> None:
        self._closed = True

    def _check(self, ticket: int, act: Act, session: Session) -> None:
        subjects = {act.subject}
        if isinstance(act, Answer) and act.grant:
            subjects.add(grant_subject(act.subject, act.grant))
        if isinstance(act, Prompt) and not self._identity.keyboard:
            subjects.add(prompt_subject(act))
        self._spend(ticket, subjects)
        if not self.attends(session):
            raise Refused("this device may not answer")
        if not (self._identity.keyboard or self._uses_saved_texts(act)):
            raise Refused("that text is not a saved one")
        only_declines = isinstance(act, Answer) and act.verdict != "allow"
        if not (only_declines or all(map(self.has_seen, subjects))):
            raise Refused("not all of it was shown")

    def _spend(self, ticket: int, subjects: set[str]) -> None:
        screen = self._screen
        if not screen or screen.ticket != ticket or screen.spent:
            raise Refused("the screen changed")
        screen.spent = True
        if screen.shown_at is None or time.monotonic() - screen.shown_at < GUARD_SECONDS:
            raise Refused("too soon")
        if subjects.isdisjoint(part.subject for part in screen.parts):
            raise Refused("it is not on the screen")

    def _uses_saved_texts(self, act: Act) -> bool:
        settings = self._store.settings
        if isinstance(act, Answer):
            return not act.texts and act.reason in ("", *settings.deny_reasons)
        return not isinstance(act, Prompt) or act.text in settings.prompts

    def _is_eligible(self) -> bool:
        return self._store.settings.approvals and self._identity.may_answer

    def _is_trusted(self) -> bool:
        return self._is_eligible() and self._enrolments.has(self._identity)


def _sent(answer: Answer) -> str:
    """Only "sent", since only the client knows whether its terminal was quicker."""
    if answer.verdict == "terminal":
        return "Answer in the terminal"
    return "Answer sent" if answer.choices else f"{answer.verdict.title()} sent"
