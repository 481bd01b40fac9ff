"""A feed's waiting hooks, offered to this machine's devices as if they waited here."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from sidelight.control import audit
from sidelight.control.held import HeldRequests
from sidelight.live.store import FleetStore
from sidelight.remote import records
from sidelight.remote.messages import HeldRequest, Receipt, Verdict
from sidelight.remote.mirror import Mirror

_RECEIPT_SECONDS = 5.0


class Answers:
    def __init__(
        self,
        mirror: Mirror,
        send: Callable[[Verdict], None],
        store: FleetStore,
        held_requests: HeldRequests,
    ) -> None:
        self._mirror = mirror
        self._send = send
        self._store = store
        self._held_requests = held_requests
        self._offers: dict[HeldRequest, asyncio.Task[None]] = {}
        self._settled: set[HeldRequest] = set()
        self._receipts: dict[str, asyncio.Future[bool]] = {}

    def offer(self, requests: list[HeldRequest]) -> None:
        """Offer these and no others. Withdrawing an offer decides nothing."""
        for held in self._offers.keys() - requests - self._settled:
            self._offers[held].cancel()
        for held in requests:
            if held not in self._offers and held not in self._settled:
                self._start(held)
        self._settled &= {*self._mirror.holds, *self._offers}

    def hear(self, receipt: Receipt) -> None:
        if (waiting := self._receipts.get(receipt.request)) and not waiting.done():
            waiting.set_result(receipt.taken)

    def _start(self, held: HeldRequest) -> None:
        self._offers[held] = task = asyncio.create_task(self._pass_on(held))
        task.add_done_callback(lambda _: self._offers.pop(held))

    async def _pass_on(self, held: HeldRequest) -> None:
        session = self._store.fleet.sessions.get(held.session)
        request = self._held_requests.find(held.session, held.request)
        extras = records.from_record(held.extras)
        answer = await self._held_requests.wait(
            held.session, held.request, held.holds_up_agent, extras
        )
        self._settled.add(held)
        key, id = self._mirror.theirs(held.session), self._mirror.theirs(held.request)
        if not (session and request and answer):
            self._send(Verdict(key, id, "terminal"))
            return
        self._receipts[id] = receipt = asyncio.Future[bool]()
        # The feed checks what was shown once more, and knows the request by its own id.
        subject = records.fingerprint(replace(request, id=id))
        extra = answer.texts, records.to_record(answer.grant), answer.reason, answer.stop
        self._send(Verdict(key, id, answer.verdict, answer.choices, subject, *extra))
        await asyncio.wait([receipt], timeout=_RECEIPT_SECONDS)
        del self._receipts[id]
        if not (receipt.done() and receipt.result()):
            # The device has already said that its answer was sent.
            news = f"{'Not taken' if receipt.done() else 'Not confirmed'} by {session.machine}"
            audit.record(f"({news})", session, answer, False, news, request)
            self._store.failures.tell(news)
