"""Adding each model response, once, to its agent, turn and session."""

from collections.abc import Callable
from typing import NamedTuple

from sidelight.fleet.events import Spent
from sidelight.fleet.model import Billing, Spend, Tokens, Turn
from sidelight.fleet.tracker import Tracker

# Of a model's response at a time, if known.
Price = Callable[[str, Tokens, float, Billing | None], float | None]


class _Counted(NamedTuple):
    event: Spent
    agent: str
    turn: Turn | None
    spend: Spend


class Spending:
    def __init__(self, price: Price) -> None:
        self.price = price
        self._counted: dict[str, dict[str, _Counted]] = {}  # by session, then by response
        self._owners: dict[str, str] = {}  # the session, by response

    def count(self, tracker: Tracker, event: Spent) -> None:
        """A response belongs to the first session to report it."""
        if self._owners.setdefault(event.id, event.session) != event.session:
            return
        known = self._counted.setdefault(event.session, {}).get(event.id)
        if known is None or _detail(event) > _detail(known.event):
            self._charge(tracker, event, known)

    def reprice(self, tracker: Tracker) -> None:
        for known in list(self._counted.get(tracker.session.key, {}).values()):
            self._charge(tracker, known.event, known)

    def forget(self, session: str) -> None:
        for id in self._counted.pop(session, ()):
            del self._owners[id]

    def _charge(self, tracker: Tracker, event: Spent, known: _Counted | None) -> None:
        cost = self.price(event.model, event.tokens, event.at, event.billing)
        spend = Spend.of(event.tokens, cost)
        agent = known.agent if known else event.agent
        turn = known.turn if known else tracker.turns.at(event.at)
        self._counted[event.session][event.id] = _Counted(event, agent, turn, spend)
        tracker.charge(agent, turn, spend.plus(known.spend, -1) if known else spend, event.at)


def _detail(event: Spent) -> tuple[int, float]:
    return event.tokens.output, (event.billing and event.billing.client_usd) or 0
