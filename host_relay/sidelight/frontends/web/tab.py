"""One open page: what it watches, its place at the gate, and the events that keep it current."""

import asyncio
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

from msgspec import Meta, Raw, Struct

from sidelight.acts import Part
from sidelight.api.screen_stream import Slot
from sidelight.content import deck
from sidelight.content.notices import Toast, toast
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LOOKS
from sidelight.control.enrolment import Identity
from sidelight.fleet.encoding import encoded
from sidelight.fleet.model import State
from sidelight.fleet.notices import Notice
from sidelight.frontends.base import Services
from sidelight.frontends.web.browsers import KIND, Browser
from sidelight.frontends.web.listener import Site
from sidelight.frontends.web.sent_views import SentViews
from sidelight.frontends.web.views import Status, request_links, view_of
from sidelight.live.store import FleetView

_MOST_TOASTS = 5


class Wanted(Struct, kw_only=True):
    turn: int = 0  # rises with each change, and comes back with the views that answer it
    slots: Annotated[dict[str, Slot], Meta(max_length=6)] = {}
    visible: bool = True


def is_private(view: FleetView, site: Site) -> bool:
    return view.settings.privacy or (site.only_watches and view.settings.web.privacy_on_http)


class Tab:
    def __init__(
        self, services: Services, site: Site, browser: Browser, has_key: bool, wanted: Wanted
    ) -> None:
        """`has_key` says that the browser has just proved it holds its key."""
        self.id = secrets.token_urlsafe(16)
        self.browser = browser
        self.serial = 0  # of its last signed call that has no ticket
        self._services = services
        self._site = site
        self._wanted = wanted
        self._identity = Identity(
            kind=KIND,
            id=browser.id,
            name=f"{browser.name} ({browser.id})",
            secret=browser.key if has_key else None,
            may_answer=not site.only_watches,
            keyboard=True,
        )
        self.news = asyncio.Event()
        self._toasts: list[Toast] = []
        self._sent_status = b""
        self._sent_views = SentViews()
        self._sent_subjects: set[str] = set()
        self._unreadable: set[str] = set()  # of those, the requests that went hidden or cut
        self._is_revoked = False

    @contextmanager
    def opened(self) -> Iterator[None]:
        services = self._services
        # No agent should wait for a tab that nobody can see.
        at_gate = services.gate.connect(self._identity, lambda _: self._wanted.visible, self._fail)
        with ExitStack() as stack:
            self.device = stack.enter_context(at_gate)
            stack.enter_context(services.notices.listening(self._hear))
            yield

    def watch(self, wanted: Wanted) -> None:
        if wanted.turn > self._wanted.turn:
            self._wanted, self._sent_views = wanted, SentViews()
            self.news.set()

    def shown(self, parts: list[Part]) -> int:
        """Return the ticket. A page cannot have shown what it was not sent."""
        sent = (part for part in parts if part.subject in self._sent_subjects)
        # One page of two: enough for a deny, and never for an allow once privacy goes off.
        ticket = self.device.present(
            *(
                Part(it.subject, 0, 2, "hidden") if it.subject in self._unreadable else it
                for it in sent
            )
        )
        self.device.shown(ticket)
        return ticket

    def revoke(self) -> None:
        """Its last event tells the page to clear itself."""
        self._is_revoked = True
        self.device.close()
        self.news.set()

    def next_event(self) -> dict[str, object]:
        """The time, and whatever has changed since the last event."""
        if self._is_revoked:
            return {"revoked": True}
        snapshot, offers = self._snapshot(), self.device.offers()
        slots = self._wanted.slots if self._wanted.visible else {}
        can_act, changes = not self._site.only_watches, dict[str, object](now=snapshot.now)
        if not self._sent_status:
            changes |= {"stream": self.id, "looks": LOOKS}
        status = Status(
            headline=deck.headline(snapshot),
            requests=request_links(snapshot, offers),
            privacy=snapshot.privacy,
            away=self._services.view.settings.away,
            can_act=can_act,
            can_answer=self.device.can_answer,
            why_not=self._why_not(),
            device=self.browser.name,
        )
        if (data := encoded(status)) != self._sent_status:
            changes["status"], self._sent_status = Raw(data), data
        controls = self.device.controls() if any(it.link.session for it in slots.values()) else {}
        views = {n: view_of(snapshot, slot, offers, controls, can_act) for n, slot in slots.items()}
        self._sent_subjects = {it for view in views.values() for it in view.all_subjects()}
        self._unreadable = {offer.subject for offer in offers.values() if not offer.can_allow}
        if new := self._sent_views.changed(views):
            changes |= {"turn": self._wanted.turn, "views": new}
        if self._toasts:
            changes["toasts"], self._toasts = Raw(encoded(self._toasts)), []
        return changes

    def _why_not(self) -> str:
        if self.device.can_answer:
            return ""
        if self._site.only_watches:
            return "Plain http only watches. To answer, pair over HTTPS: sidelight web pair --help"
        if self._identity.secret and not self._services.view.settings.approvals:
            return "Answering is off. To turn it on: sidelight config set approvals true"
        return "To answer from here: sidelight web pair" + " --here" * (self._site.kind == "local")

    def _snapshot(self) -> Snapshot:
        view = self._services.view
        return view.snapshot(is_private(view, self._site))

    def _hear(self, notices: list[Notice]) -> None:
        self._tell(toast(self._snapshot(), notices))

    def _fail(self, text: str) -> None:
        if self.device.can_answer:
            self._tell(Toast(state=State.FAILED, text=text, at=time.time()))

    def _tell(self, told: Toast) -> None:
        self._toasts = [*self._toasts, told][-_MOST_TOASTS:]
        self.news.set()
