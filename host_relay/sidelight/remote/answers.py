"""A feed's waiting hooks, offered to the displays as if they waited here."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from msgspec.structs import replace

from sidelight.acts import Answer
from sidelight.fleet.model import Request, Session
from sidelight.fleet.requests import fingerprint
from sidelight.remote.messages import Hold, Receipt, Verdict
from sidelight.remote.mirror import Mirror

# Session key, request id, and whether waiting holds up the agent.
Decide = Callable[[str, str, bool], Coroutine[Any, Any, Answer | None]]
# An answer that was not confirmed, and whether it is known not to have been taken.
Lost = Callable[[Session, Request, Answer, bool], None]

_RECEIPT_SECONDS = 5.0


class Answers:
    def __init__(
        self, mirror: Mirror, send: Callable[[Verdict], None], decide: Decide, lost: Lost
    ) -> None:
        self._mirror = mirror
        self._send = send
        self._decide = decide
        self._lost = lost
        self._offers: dict[Hold, asyncio.Task[None]] = {}
        self._settled: set[Hold] = set()
        self._receipts: dict[str, asyncio.Future[bool]] = {}

    def offer(self, holds: list[Hold]) -> None:
        """Offer these and no others. Withdrawing an offer decides nothing."""
        for hold in self._offers.keys() - holds - self._settled:
            self._offers[hold].cancel()
        for hold in holds:
            if hold not in self._offers and hold not in self._settled:
                self._start(hold)
        self._settled &= {*self._mirror.holds, *self._offers}

    def hear(self, receipt: Receipt) -> None:
        if (waiting := self._receipts.get(receipt.request)) and not waiting.done():
            waiting.set_result(receipt.taken)

    def _start(self, hold: Hold) -> None:
        self._offers[hold] = task = asyncio.create_task(self._put_to_displays(hold))
        task.add_done_callback(lambda _: self._offers.pop(hold))

    async def _put_to_displays(self, hold: Hold) -> None:
        session = self._mirror.sessions.get(hold.session)
        requests = session.requests if session else []
        asked = next((ask for ask in requests if ask.id == hold.request), None)
        if session is None or asked is None:
            return
        answer = await self._decide(hold.session, hold.request, hold.holds_up_agent)
        self._settled.add(hold)
        key, id = self._mirror.theirs(hold.session), self._mirror.theirs(hold.request)
        if answer is None:
            self._send(Verdict(key, id, "terminal"))
            return
        self._receipts[id] = receipt = asyncio.Future[bool]()
        # The feed checks what was shown once more, and knows the request by its own id.
        shown = answer.subject == fingerprint(asked)
        subject = fingerprint(replace(asked, id=id)) if shown else ""
        self._send(Verdict(key, id, answer.verdict, answer.choices, subject))
        await asyncio.wait([receipt], timeout=_RECEIPT_SECONDS)
        del self._receipts[id]
        if not (receipt.done() and receipt.result()):
            self._lost(session, asked, answer, receipt.done())
